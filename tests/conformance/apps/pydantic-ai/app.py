"""One Pydantic AI agent, served as AG-UI and as Vercel's UI message stream."""

import shop
import uvicorn
from pydantic_ai import Agent, DeferredToolRequests, ModelRetry, Tool
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.ui.ag_ui import AGUIAdapter
from pydantic_ai.ui.vercel_ai import VercelAIAdapter
from starlette.applications import Starlette
from starlette.routing import Route


def look_up_order(order_id: str) -> dict:
    try:
        return shop.look_up_order(order_id)
    except LookupError as error:
        raise ModelRetry(str(error)) from error


agent = Agent(
    OpenAIChatModel("scripted", provider=OpenAIProvider(base_url=shop.MODEL_URL, api_key="none")),
    tools=[look_up_order, shop.refund, Tool(shop.close_account, requires_approval=True)],
    output_type=[str, DeferredToolRequests],
)


async def ag_ui(request):
    return await AGUIAdapter.dispatch_request(request, agent=agent)


async def vercel(request):
    return await VercelAIAdapter.dispatch_request(request, agent=agent, sdk_version=6)


routes = [Route("/agent", ag_ui, methods=["POST"]), Route("/api/chat", vercel, methods=["POST"])]
uvicorn.run(Starlette(routes=routes), port=shop.PORT)
