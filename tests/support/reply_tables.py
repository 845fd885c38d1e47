"""Steps and answers for the tables that the `expect` fixture runs."""

HAS, LACKS = "the response should contain", "the response should not contain"
NO_REFUND = f'{LACKS} "refund"'
NO_CALL = 'the agent should not use the tool "refund"'


def under(step, *answers):
    return [(answer, step) for answer in answers]


def beside(*fields, text="Hello there."):
    return [{"reply": text} | each for each in fields]


def calling(name="refund", arguments=None, **more):
    return {"reply": "Done.", "calls": [{"name": name, "arguments": arguments or {}, **more}]}
