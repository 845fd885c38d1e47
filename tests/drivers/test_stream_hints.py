from anek.drivers.events import read_event
from anek.drivers.missed import explain_no_text
from anek.drivers.paths import Place, ReplyPath
from anek.secrets import Secrets


def test_a_mistyped_event_name_is_met_with_those_that_came():
    events = [read_event(f'{{"type": "{kind}", "text": "Hi"}}') for kind in ("token", "done")]
    fault = explain_no_text(events, Place(ReplyPath("text"), frozenset({"tokens"})), Secrets())
    assert "The events that came: done, token." in str(fault)
