"""The graph that `langgraph dev` serves."""

import shop
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.tools import ToolException, tool
from langchain_deepseek import ChatDeepSeek
from langgraph.types import interrupt


@tool
def look_up_order(order_id: str) -> dict:
    """Finds an order."""
    try:
        return shop.look_up_order(order_id)
    except LookupError as error:
        raise ToolException(str(error)) from error


def book_pickup() -> str:
    """Books a pickup on the day that the user names."""
    return f"Booked for {interrupt('Which day?')}."


look_up_order.handle_tool_error = True
# ChatOpenAI drops reasoning_content, and this subclass of it keeps it.
model = ChatDeepSeek(model="scripted", api_base=shop.MODEL_URL, api_key="none")
graph = create_agent(
    model,
    [look_up_order, shop.refund, shop.close_account, book_pickup],
    middleware=[HumanInTheLoopMiddleware({"close_account": True})],
)
