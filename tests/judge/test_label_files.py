import json

import pytest

from anek.errors import Refused
from anek.judge.labelled import read_labelled, read_rows

TURNS = [{"role": "user", "text": "A table for two"}, {"role": "agent", "text": "Booked."}]


def read(path):
    return read_labelled(read_rows(path), path)


def test_a_json_list_reads_like_json_lines(project):
    cases = [{"goal": "Book", "success": success, "turns": TURNS} for success in (True, False)]
    labelled = read(project.write("labels.json", json.dumps(cases, indent=2)))
    assert [(case.passed, case.turns[0].reply) for case in labelled] == [
        (True, "Booked."),
        (False, "Booked."),
    ]


@pytest.mark.parametrize("role", ["user", "agent"])
def test_a_turn_whose_text_is_under_another_key_is_not_judged_as_silence(project, role):
    case = {"goal": "Book", "success": True, "turns": [*TURNS, {"role": role, "message": "Bye"}]}
    with pytest.raises(Refused, match=f'labels.jsonl:1: a turn of the {role} has no "text"'):
        read(project.write("labels.jsonl", json.dumps(case)))
