"""Body templates and stream decoding, for any text and any chunking."""

import json
import re
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

from hypothesis import example, given
from hypothesis import strategies as st

from anek.drivers.streams import LineSplitter, SseSplitter
from anek.drivers.templates import fill_body, fill_url, with_fields

awkward = st.sampled_from(
    ['"', "\\", "{{message}}", "{{session_id}}", "${HOME}", "\\1", "🙂", "\u2028", "\x85"]
)
texts = st.lists(st.text(max_size=5) | awkward, max_size=5).map("".join)
plain = st.text(st.characters(exclude_characters="{", codec="utf-8"), max_size=5)
data = st.recursive(
    st.none() | st.booleans() | st.integers() | plain,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(plain, inner, max_size=3),
    max_leaves=8,
)
cuts = st.lists(st.integers(0, 200), max_size=40)


def decode(splitter, stream, cuts):
    """Each event, with whether the stream closed it."""
    edges = sorted({0, len(stream), *(cut for cut in cuts if cut < len(stream))})
    closed = [event for start, end in pairwise(edges) for event in splitter.feed(stream[start:end])]
    return [(event, True) for event in closed] + [(event, False) for event in splitter.close()]


@given(texts, texts, data)
def test_values_are_filled_as_data_and_the_rest_is_untouched(line, session, rest):
    template = {"a": "{{message}}", "b": ["<{{ message }}|{{session_id}}>"], "rest": rest}
    filled = fill_body(template, {"message": line, "session_id": session})
    assert filled == {"a": line, "b": [f"<{line}|{session}>"], "rest": rest}


@given(texts.filter(bool))
def test_a_value_cannot_change_the_shape_of_a_url(text):
    parts = urlsplit(fill_url("http://host/a/{{message}}?q={{message}}&n=1", {"message": text}))
    assert (parts.netloc, parts.path.count("/"), parts.fragment) == ("host", 2, "")
    assert parse_qs(parts.query) == {"q": [text], "n": ["1"]}


@given(data, data)
def test_a_scenarios_field_leaves_the_shared_template_alone(old, new):
    template = {"user": {"tier": old, "id": 1}}
    assert with_fields(template, {"user.tier": new}) == {"user": {"tier": new, "id": 1}}
    assert template == {"user": {"tier": old, "id": 1}}


def whatwg_events(stream):
    """The standard's "interpreting an event stream", on the whole stream at once."""
    events, name, lines = [], "", []
    for line in re.split("\r\n|\r|\n", stream.removeprefix("\ufeff"))[:-1]:
        field, _, value = line.partition(":")
        value = value.removeprefix(" ")
        if not line:
            events += [(name, "\n".join(lines))] if lines else []
            name, lines = "", []
        elif field == "data":
            lines.append(value)
        elif field == "event":
            name = value
    return events


fields = st.sampled_from(
    ["data: ", "data:", "data:  ", "data", "event: ", "id: ", "retry: ", ": ", "", " data: "]
)
line_ends = st.sampled_from(["\n", "\r", "\r\n", "\n\n", "\r\r", "\r\n\r\n"])
sse_lines = st.lists(st.tuples(fields, texts, line_ends).map("".join), max_size=8).map("".join)


@given(st.sampled_from(["", "\ufeff"]), sse_lines, cuts)
@example("\ufeff", "data: a\r\ndata: 🙂\r\n\r\ndata: b\r\r", range(200))
def test_sse_is_read_as_the_standard_says_however_it_is_cut(bom, lines, cuts):
    events = decode(SseSplitter(), (bom + lines).encode(), cuts)
    events = [(event, closed) for event, closed in events if not event.is_stray]
    read = [(event.name, event.text) for event, closed in events if closed and event.text]
    assert read == [pair for pair in whatwg_events(bom + lines) if pair[1]]


@given(st.lists(texts, max_size=5), st.sampled_from(["\n", "\r\n", "\n\n"]), st.booleans(), cuts)
def test_ndjson_is_read_exactly_however_it_is_cut(pieces, newline, ends_its_line, cuts):
    stream = newline.join(json.dumps({"t": piece}, ensure_ascii=False) for piece in pieces)
    events = decode(LineSplitter(), (stream + newline * ends_its_line).encode(), cuts)
    assert [event.data["t"] for event, _ in events] == pieces
