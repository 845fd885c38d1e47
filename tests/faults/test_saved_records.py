"""What is saved comes back: any record, from any point of a crash, and from an earlier release."""

import json
import shutil
from contextlib import closing
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from anek import store
from anek.drivers.events import MAX_NESTING
from anek.records import (
    Ending,
    Fault,
    Grading,
    Message,
    Score,
    TextPart,
    ToolCall,
    Transcript,
    Turn,
    UnreadPart,
    Verdict,
)
from anek.secrets import Secrets
from tests.support.report_data import unpacked
from tests.support.runs import make_run

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1" / "run"
FORMATS = ["json", "html", "junit", "markdown", "csv", "sqlite", "eee"]

# A model has no signature for Hypothesis to read until it is built.
for model in (Transcript, Turn, Message, ToolCall, Grading, Verdict, Score, Ending, Fault):
    model.model_rebuild(force=True)

TEXT = st.text(st.characters(exclude_categories=()) | st.sampled_from('\n\r\0\u2028"\\\ud83d'))
NUMBER = st.floats(allow_nan=False, allow_infinity=False)
DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | NUMBER | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)
DEEPEST = json.loads("[" * MAX_NESTING + "]" * MAX_NESTING)
FAULT = st.none() | st.builds(Fault, message=TEXT)
PART = (
    st.builds(TextPart, text=TEXT)
    | st.builds(ToolCall, arguments=DATA, result=DATA)
    | st.builds(UnreadPart, data=DATA)
)
TURN = st.builds(
    Turn,
    sent=TEXT,
    messages=st.lists(st.builds(Message, parts=st.lists(PART, max_size=2)), max_size=2),
    latency_ms=NUMBER,
    raw=DATA | st.just(DEEPEST),
    context=st.none() | st.lists(TEXT, max_size=2),
)
RECORDS = st.lists(
    st.builds(
        Transcript,
        turns=st.lists(TURN, max_size=2),
        fault=FAULT,
        remembered=st.dictionaries(TEXT, TEXT, max_size=2),
        goal_endings=st.dictionaries(st.integers(0, 9), st.just("done"), max_size=2),
    )
    | st.builds(
        Grading,
        steps=st.lists(st.builds(Verdict, message=TEXT, quote=st.none() | TEXT), max_size=2),
        scores=st.lists(st.builds(Score, value=st.none() | NUMBER, reason=TEXT), max_size=2),
        fault=FAULT,
    )
    | st.builds(Ending, seconds=NUMBER, fault=FAULT),
    min_size=1,
    max_size=3,
)


@given(RECORDS, st.lists(TEXT, max_size=3), DATA, st.floats(0, 1))
def test_records_come_back_whole_up_to_any_cut(records, knowledge, field, share):
    header = make_run(scenarios=2).header
    script = header.plan.scenarios[0].script
    script.knowledge, script.fields = knowledge, {"field": field}
    header, records = Secrets().scrub([header, records])
    with TemporaryDirectory() as results:
        with closing(store.RunWriter.create(Path(results), header)) as writer:
            for record in records:
                writer.append(record)
        folder, file = writer.folder, writer.folder / store.RECORDS_FILE
        assert store.load_header(folder) == header
        assert [record for record, _ in store.read_records(folder)] == records

        saved = file.read_bytes()
        cut = int(len(saved) * share)
        file.write_bytes(saved[:cut])
        ends = accumulate(len(line) + 1 for line in saved.split(b"\n")[:-1])
        whole = [record for record, end in zip(records, ends, strict=True) if end <= cut]
        assert [record for record, _ in store.read_records(folder)] == whole
        with closing(store.RunWriter.reopen(folder)) as writer:
            writer.append(records[0])
        assert [record for record, _ in store.read_records(folder)] == [*whole, records[0]]


def lost(saved, loaded, at=()):
    """The places at which a saved value is not in what was loaded."""
    if isinstance(saved, dict) and isinstance(loaded, dict):
        return [p for key in saved for p in lost(saved[key], loaded.get(key), (*at, key))]
    if isinstance(saved, list) and isinstance(loaded, list):
        return lost(dict(enumerate(saved)), dict(enumerate(loaded)), at)
    return [] if saved == loaded else [at]


def test_a_run_of_format_1_opens_whole():
    """The files were written by a real run. They stay as they are, whatever changes in anek."""
    for name, loaded in (
        (store.RECORDS_FILE, [record for record, _ in store.read_records(FORMAT_1)]),
        (store.LABELS_FILE, store.load_labels(FORMAT_1)),
    ):
        saved = list(map(json.loads, (FORMAT_1 / name).read_bytes().splitlines()))
        assert saved and not lost(saved, [record.model_dump(mode="json") for record in loaded])

    saved = json.loads((FORMAT_1 / store.HEADER_FILE).read_bytes())
    texts = saved.pop("knowledge")
    for script in (scenario["script"] for scenario in saved["plan"]["scenarios"]):
        script["knowledge"] = [texts[place] for place in script["knowledge"]]
    assert texts and not lost(saved, store.load_header(FORMAT_1).model_dump(mode="json"))


def test_a_word_count_of_format_1_is_not_taken_for_an_edit(project, bot):
    project.scenario('When I say "hi"', "Then the response should be under 2 words")
    assert project.anek("run", "--agent", bot(lambda _: "far too long").chat).code == 1
    file = project.run_folder / store.HEADER_FILE
    header = json.loads(file.read_bytes()) | {"format": 1}
    header["plan"]["scenarios"][0]["steps"][1]["args"] = {"bound": "under", "count": 2}
    file.write_text(json.dumps(header))
    assert project.anek("run", "--resume").code == project.anek("judge", "--saved-steps").code == 1


def test_a_run_of_format_1_gives_every_report(project):
    shutil.copytree(FORMAT_1, project.root / "anek-results" / "format-1")
    done = project.anek("report", *(f"--{name}=out/{name}" for name in FORMATS))
    assert done.code == 1
    results = project.results
    assert [(trial["scenario"], trial["status"]) for trial in results["trials"]] == [
        *[("A refund", "passed")] * 2,
        ("A goal", "passed"),
        ("A rude answer", "failed"),
        ("A crash", "failed"),
        ("A silent judge", "error"),
    ]
    refund, _, goal, _, crash, _ = results["trials"]
    assert refund["turns"][0]["tool_calls"][0]["arguments"] == {"order": "A-1093"}
    assert {score["metric"]: score["value"] for score in refund["scores"]} == {"helpfulness": 5}
    assert (goal["goal_endings"], crash["fault"]["source"]) == ({"0": "done"}, "agent")
    assert [gate["kind"] for gate in results["gates"]] == ["threshold"]

    reports = {n: (project.root / "out" / n).read_bytes().decode(errors="replace") for n in FORMATS}
    reports["html"] = unpacked(reports["html"])
    assert "format-1" in reports.pop("eee")
    for text in (done.output, *reports.values()):
        assert "Go away." in text
    assert len(ElementTree.parse("out/junit").findall(".//failure")) == 2


def test_a_damaged_latest_run_is_not_passed_over_for_an_older_one(project, bot):
    project.scenario('When the user says exactly "hi"', 'Then the response should contain "ok"')
    for name in ("older", "newer"):
        project.anek("run", "--agent", bot(lambda _: "ok").chat, "--run-id", name)
    project.write("anek-results/newer/run.json", "")
    done = project.anek("report")
    assert (done.code, "damaged" in done.output) == (2, True), done.output
