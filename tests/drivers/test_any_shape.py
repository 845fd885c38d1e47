"""Replies of any shape, built from the keys that the reader gives a meaning to."""

import json
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from anek.drivers.bubbles import read_bubble
from anek.drivers.earlier_turns import EarlierCalls
from anek.drivers.events import read_event
from anek.drivers.layout import ReplyLayout
from anek.drivers.paths import Place, ReplyPath
from anek.drivers.reading import PathReader
from anek.drivers.reply_builder import ReplyBuilder
from anek.errors import AgentFault, Unmeasured
from anek.secrets import Secrets

SHOWN = [
    "text",
    "content",
    "title",
    "buttons",
    "options",
    "cards",
    "elements",
    "image",
    "odd",
    "本文",
]
KEYS = [
    *SHOWN,
    "type",
    "role",
    "id",
    "name",
    "arguments",
    "tool_calls",
    "function",
    "error",
    "status",
]
WORDS = ["", "user", "tool", "error", "thinking", "button", "done", "{", "<think>", "a b."]
values = st.recursive(
    st.none() | st.booleans() | st.integers(0, 500) | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=12,
)
paths = st.sampled_from(["$", "text", "content.text", "content.0", "$..text", "$.content[*].text"])


@settings(max_examples=400)
@given(st.lists(values, min_size=1, max_size=3), paths, paths, st.booleans())
def test_no_shape_breaks_the_reader(bodies, text, calls, streamed):
    reply = ReplyBuilder(Secrets())
    reply.sees_tools = True
    reader = PathReader(ReplyLayout(Place(ReplyPath(text)), Place(ReplyPath(calls))), reply)
    with suppress(AgentFault, Unmeasured):
        for body in bodies:
            reader.take(read_event(json.dumps(body), streamed=streamed))
        reader.finish(EarlierCalls())
        assert json.loads(reply.finish().model_dump_json())["messages"]


@settings(max_examples=400)
@given(
    st.lists(st.tuples(st.sampled_from(SHOWN), st.sampled_from(SHOWN), st.booleans()), max_size=4)
)
def test_no_text_in_a_bubble_is_lost(layers):
    value = "the marker"
    for key, beside, in_a_list in layers:
        value = {beside: "other words", key: [value] if in_a_list else value}
    reply = ReplyBuilder(Secrets())
    read_bubble(value, reply, "reply")
    assert "the marker" in reply.build().model_dump_json()
