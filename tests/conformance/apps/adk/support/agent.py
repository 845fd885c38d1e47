"""The agent that `adk api_server` finds."""

import shop
from google.adk.agents import LlmAgent
from google.adk.integrations.openai import OpenAILlm
from google.adk.tools import FunctionTool
from google.genai.types import Part


def add_thought(callback_context, llm_response):
    """ADK's OpenAI client drops reasoning_content, so this adds a thought as Gemini marks it."""
    parts = llm_response.content.parts if llm_response.content else []
    if parts and (parts[0].text or "").startswith("Sorry"):
        parts.insert(0, Part(text="They want a voucher.", thought=True))


root_agent = LlmAgent(
    name="support",
    model=OpenAILlm(model="scripted"),
    tools=[
        shop.look_up_order,
        shop.refund,
        FunctionTool(shop.close_account, require_confirmation=True),
    ],
    after_model_callback=add_thought,
    on_tool_error_callback=lambda tool, args, tool_context, error: {"error": str(error)},
)
