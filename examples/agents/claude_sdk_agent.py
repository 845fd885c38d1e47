"""An agent of the Claude Agent SDK. It needs a key, so anek's tests do not run it."""

from claude_agent_sdk import (
    AssistantMessage,
    ClaudeAgentOptions,
    ResultMessage,
    ToolUseBlock,
    query,
)

import anek


class Conversation:
    session = None

    async def reply(self, message):
        # The empty lists keep your own settings, hooks and built-in tools out of the test.
        options = ClaudeAgentOptions(resume=self.session, setting_sources=[], tools=[])
        calls, result = [], None
        async for event in query(prompt=message, options=options):
            if isinstance(event, AssistantMessage):
                uses = [block for block in event.content if isinstance(block, ToolUseBlock)]
                calls += [anek.ToolCall(name=use.name, arguments=use.input) for use in uses]
            elif isinstance(event, ResultMessage):
                result = event
        if result.is_error:
            raise RuntimeError(result.result or result.subtype)
        self.session = result.session_id
        return anek.Reply(result.result, tool_calls=calls)
