"""One agent in Agno's AgentOS."""

import shop
import uvicorn
from agno.agent import Agent
from agno.db.sqlite import SqliteDb
from agno.models.openai.like import OpenAILike
from agno.os import AgentOS
from agno.team import Team
from agno.tools import tool

settings = {
    "model": OpenAILike(id="scripted", base_url=shop.MODEL_URL, api_key="none"),
    "db": SqliteDb(db_file="agno.db"),
    "tools": [
        shop.look_up_order,
        shop.refund,
        tool(requires_confirmation=True)(shop.close_account),
    ],
    "add_history_to_context": True,
    "telemetry": False,
}
agent = Agent(id="support", **settings)
team = Team(id="desk", members=[agent], **settings)
uvicorn.run(AgentOS(agents=[agent], teams=[team], telemetry=False).get_app(), port=shop.PORT)
