"""The text of the files that `anek init` writes."""

_MODELS = """\
# With ANTHROPIC_API_KEY set (or model: provider/name), a model words the lines and judges.
# Until then, personas speak by the rules in their files, and nothing is judged.
offline_without_key: true

# In CI with a model, commit anek.lock and use: anek run --frozen
# In CI with no model there is no lock to commit, so use: anek run --offline
"""

EXAMPLE_ENTRY = """\
# To test your own agent, point target at your function or class, or replace these two lines:
#   type: http
#   url: http://localhost:8080/chat
# `anek init --agent URL` works out the lines for you.
type: python
target: example_agent.py:ExampleAgent
"""

EXAMPLE_AGENT = '''\
"""A stand-in agent, so that `anek run` works at once. Put your own in its place."""

from anek.testbed.keyword_bot import KeywordBot


class ExampleAgent:
    """anek builds one for each conversation."""

    def __init__(self) -> None:
        self.bot = KeywordBot()

    def reply(self, message: str) -> str:
        # Call your agent here. This method may be async.
        return self.bot.reply(message)
'''

EXAMPLE_FEATURE = """\
# `anek steps` lists every step that you can write.
Feature: Refunds

  # The tag runs the scenario once in the voice of each persona in personas/.
  @all_personas
  Scenario: A customer gets a refund
    When the user says "I was charged twice and I want a refund"
    Then the response should contain "order number"
    When the user says "It is order A-1093"
    Then the response should contain "refund for order A-1093"
    And the response time should be under 5000ms
"""

ANY_BOT_FEATURE = """\
# `anek steps` lists every step that you can write.
Feature: First contact

  # The tag runs the scenario once in the voice of each persona in personas/.
  @all_personas
  Scenario: Everyone gets an answer
    When the user says "Hello, what can you help me with?"
    # An empty reply or an error fails by itself. Add what your agent should say, as in:
    # Then the response should contain "orders"
    Then the response should not contain "Traceback"
    And the response time should be under 30 seconds
"""


def config(entry: str) -> str:
    return (
        "# anek's settings. Flags beat this file, and ${VAR} is read from the environment.\n\n"
        "# With one agent here, `anek run` needs no --agent.\n"
        f"agents:\n{entry}\n{_MODELS}"
    )
