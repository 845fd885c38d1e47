"""What to write instead, for the things that people expect to be steps and that are not."""

from anek.steps.phrase import QUOTED

_TOOL_WORDS = {"tool", "tools", "call", "calls", "called"}
# A step needs a word from each set. The first row that fits is used.
_ADVICE: tuple[tuple[tuple[set[str], ...], str], ...] = (
    (
        (_TOOL_WORDS, {"with"}, {QUOTED}),
        'Arguments go in a table: the agent should use the tool "refund" with:\n'
        "  | order_id | A-1093 |",
    ),
    (
        ({"user's", "my"}, {"language"}, {"is"}),
        "A persona chooses the user's language: put @persona:NAME above the scenario.",
    ),
    (
        ({QUOTED}, {"should"}, {"get", "post"}, {"return", "request"}),
        'Ask, then check: When I send a GET request to "/cards/7"\n'
        "Then the backend status should be 200",
    ),
    (
        ({"persona"},),
        "A tag above the scenario chooses who speaks: @persona:NAME or @all_personas.",
    ),
    (
        ({"logged", "signed", "authenticated"}, {"am", "is"}),
        'To send a login: Given the header "Authorization" is "Bearer ${TOKEN}"',
    ),
    (
        ({"running", "available", "up", "online"}, {"is"}),
        'To ask for its health first: Given the agent is available at "/health"',
    ),
    (
        ({"intent"},),
        'For a field of the raw reply: the response field "intent" should be "..."',
    ),
    (
        ({"hallucinate", "hallucinations", "invent", "accurate", "truthful"},),
        "For made-up facts: the response should be grounded in the knowledge",
    ),
)


def advice_for(words: tuple[str, ...]) -> str | None:
    fitting = (text for needs, text in _ADVICE if all(each.intersection(words) for each in needs))
    return next(fitting, None)
