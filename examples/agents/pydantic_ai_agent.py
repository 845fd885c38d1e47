"""A Pydantic AI agent. It runs on a scripted model, so it needs no key."""

import re

from pydantic_ai import Agent, ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel

import anek


async def scripted_answer(messages, _):
    last = messages[-1].parts[-1]
    if isinstance(last, ToolReturnPart):
        return ModelResponse([TextPart(last.content)])
    if order := re.search(r"[A-Z]-\d+", last.content):
        return ModelResponse([ToolCallPart("look_up_order", {"order_id": order[0]})])
    return ModelResponse([TextPart("What is your order number?")])


# For a real one: Agent("anthropic:claude-haiku-5-5")
agent = Agent(FunctionModel(scripted_answer))


@agent.tool_plain
def look_up_order(order_id: str) -> str:
    """Where an order is."""
    return f"Order {order_id} has shipped."


class Conversation:
    """All that anek needs. It builds one for each trial."""

    def __init__(self):
        self.messages = []

    async def reply(self, message):
        run = await agent.run(message, message_history=self.messages)
        self.messages = run.all_messages()
        parts = [part for each in run.new_messages() for part in each.parts]
        results = {p.tool_call_id: p.content for p in parts if isinstance(p, ToolReturnPart)}
        calls = [
            anek.ToolCall(
                name=p.tool_name, arguments=p.args_as_dict(), result=results.get(p.tool_call_id)
            )
            for p in parts
            if isinstance(p, ToolCallPart)
        ]
        return anek.Reply(run.output, tool_calls=calls)
