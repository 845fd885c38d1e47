"""A LangGraph agent. It runs on a scripted model, so it needs no key."""

import re
from uuid import uuid4

from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

import anek


@tool
def look_up_order(order_id: str) -> str:
    """Where an order is."""
    return f"Order {order_id} has shipped."


def scripted_answer(last):
    if isinstance(last, ToolMessage):
        return AIMessage(last.content)
    if order := re.search(r"[A-Z]-\d+", last.text):
        call = {"name": "look_up_order", "args": {"order_id": order[0]}, "id": str(uuid4())}
        return AIMessage("", tool_calls=[call])
    return AIMessage("What is your order number?")


async def call_model(state):
    # For a real one: init_chat_model("anthropic:claude-haiku-5-5").bind_tools([look_up_order])
    model = GenericFakeChatModel(messages=iter([scripted_answer(state["messages"][-1])]))
    return {"messages": [await model.ainvoke(state["messages"])]}


builder = StateGraph(MessagesState)
builder.add_node("model", call_model).add_node("tools", ToolNode([look_up_order]))
builder.add_edge(START, "model").add_conditional_edges("model", tools_condition)
graph = builder.add_edge("tools", "model").compile(checkpointer=InMemorySaver())


async def reply(message, session_id):
    """All that anek needs. Each trial has its own session id, and so its own thread."""
    state = await graph.ainvoke(
        {"messages": [message]}, {"configurable": {"thread_id": session_id}}
    )
    messages = state["messages"]
    turn = messages[max(i for i, m in enumerate(messages) if m.type == "human") :]
    results = {m.tool_call_id: m.content for m in turn if m.type == "tool"}
    calls = [
        anek.ToolCall(name=call["name"], arguments=call["args"], result=results.get(call["id"]))
        for m in turn
        if m.type == "ai"
        for call in m.tool_calls
    ]
    return anek.Reply(turn[-1].text, tool_calls=calls)
