"""An agent of the OpenAI Agents SDK. It needs a key, so anek's tests do not run it."""

from agents import Agent, Runner

agent = Agent(name="Support", instructions="Help with orders.")


class Conversation:
    def __init__(self):
        self.items = []

    async def reply(self, message):
        run = await Runner.run(agent, [*self.items, {"role": "user", "content": message}])
        self.items = run.to_input_list()
        calls = [item.to_input_item() for item in run.new_items if item.type == "tool_call_item"]
        named = [{"name": call["type"]} | call for call in calls]  # a hosted tool has only a type
        return {"text": str(run.final_output), "tool_calls": named}
