import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from anek.config.loading import load_settings
from anek.features.loading import load_scenarios
from anek.features.writing import step_lines, table_lines
from anek.personas import load_personas
from anek.steps.registry import load_registry
from tests.support.features import CHECK, load
from tests.support.judges import is_judge_call, judge_answer
from tests.support.model_server import ModelServer
from tests.support.voices import user_move

HOSTILE = (
    'a "b"\n"""\n  Then it is JSON\n@all_personas\n| x | \\n <goal> {{x}}\n```\n# end: \u2028é'
)


def scenario(**more):
    return {
        "scenario_id": "refund-1",
        "user_id": "user-001",
        "goal": "Get a refund for order A-1093",
        "agent_context": "A shop's support bot.",
        "user_profile": "You are Sam, who is brief.",
    } | more


def import_(project, *scenarios, flags=()):
    data = {"schema_version": "v1", "scenarios": scenarios}
    project.write("scenarios.json", json.dumps(data, indent=1).encode())
    return project.anek("import", "scenarios.json", *flags)


def imported():
    settings = load_settings()
    personas = load_personas(settings)
    return load_scenarios(settings, load_registry(settings), list(personas)), personas


def test_an_imported_file_passes_check_and_runs(project, bot, closing):
    def calls(mode, *expected):
        return [{"type": "tool_calls", "match_mode": mode, "expected": expected}]

    lookup, refund = {"name": "lookup"}, {"name": "refund"}
    exact = lookup | {"arguments": {}, "arg_match_mode": "exact"}
    partial = lookup | {"arguments": {"id": "A-1093"}, "arg_match_mode": "partial"}
    cases = [
        (calls("strict", partial, refund), "passed"),
        (calls("strict", refund, lookup), "failed"),
        ([{"type": "tool_calls", "expected": [refund, lookup]}], "passed"),
        (calls("unordered", lookup), "failed"),
        (calls("contains", refund), "passed"),
        (calls("contains", exact), "failed"),
        (calls("within", lookup, refund, {"name": "other"}), "passed"),
        (calls("within", lookup), "failed"),
    ]
    facts = [{"content": "Refunds take 5 days."}]
    done = import_(project, *(scenario(assertions=each, knowledge=facts) for each, _ in cases))
    assert done.code == 0, done.output
    assert project.anek("check").code == 0

    tools = [{"name": "lookup", "arguments": {"id": "A-1093"}}, {"name": "refund"}]
    agent = bot(lambda _: {"reply": "It is refunded.", "tools": tools})
    project.write(
        "anek.config.yaml",
        f"agents:\n  shop:\n    type: http\n    url: {agent.chat}\n    tool_calls_path: tools",
    )

    def answer(call):
        if is_judge_call(call):
            return judge_answer(call)
        return user_move(None, "done") if "refunded" in call.prompt else user_move("Refund A-1093")

    finished = project.anek("run", *closing(ModelServer(answer)).flags)
    assert finished.code == 1, finished.output
    trials = project.results["trials"]
    assert [trial["status"] for trial in trials] == [status for _, status in cases]
    assert {trial["persona"] for trial in trials} == {"user-001"}


def test_hostile_text_stays_text(project):
    call = {"name": "a|b", "arguments": {"k|": HOSTILE}, "arg_match_mode": "exact"}
    fields = dict.fromkeys(["goal", "user_profile", "agent_context"], HOSTILE)
    done = import_(
        project,
        scenario(
            **fields,
            scenario_id=HOSTILE,
            user_id="../../evil, @x",
            knowledge=[{"content": HOSTILE}, {"content": "notes.md"}],
            assertions=[{"type": "tool_calls", "expected": [call]}],
            **{HOSTILE: HOSTILE},
        ),
        scenario(goal="<goal>", user_id="neutral_baseline"),
        flags=["--max-turns", 8],
    )
    assert done.code == 0, done.output
    (first, second), personas = imported()
    assert [(a.text, a.max_turns) for a in first.script.actions] == [(HOSTILE, 8)]
    assert first.script.knowledge == [HOSTILE, "notes.md"]
    assert first.steps[-1].args["table"][0]["arguments"] == {"k|": HOSTILE}
    assert first.personas == ["evil_x"]
    assert personas["evil_x"].description == HOSTILE
    assert (second.script.actions[0].text, second.personas) == ("<goal>", ["neutral_baseline_2"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([*"\"`\\\n|#@ \t“'<>\x85é", '"""', "```", "When "]), max_size=12))
def test_any_text_is_written_so_that_it_reads_back(project, pieces):
    text = f"{''.join(pieces)}x{''.join(reversed(pieces))}"
    lines = ["Given the user knows", *table_lines([[f"a{text}b"]])]
    lines = ["Feature: F", "Scenario: S", *lines, *step_lines("When", "I say", text), CHECK]
    project.write("features/test.feature", "\n".join(lines).encode())
    script = load()[0].script
    assert (script.user_knows, script.actions[0].text) == ([f"a{text}b"], text)


def test_what_has_no_step_is_kept_and_reported(project):
    ignored = {"name": "lookup", "arguments": {"id": "B-7"}}
    assertions = [
        {"type": "latency", "expected": 250},
        {"type": "tool_calls", "expected": []},
        {"type": "tool_calls", "expected": [ignored]},
    ]
    done = import_(project, scenario(origin={"by": "builder"}, assertions=assertions))
    for what in ("field origin", "type latency", "no expected calls", "that ArkSim ignores"):
        assert what in done.output
    written = (project.root / "features/scenarios.feature").read_text()
    assert all(value in written for value in ("builder", "250", "B-7", "support bot"))


def test_nothing_is_overwritten(project):
    mine = project.write("personas/user-001.yaml", "name: mine\ndescription: Mine.")
    assert import_(project, scenario(), scenario(user_profile="Another.")).code == 0
    assert mine.read_text() == "name: mine\ndescription: Mine."
    assert [each.personas for each in imported()[0]] == [["user-001_2"], ["user-001_3"]]

    before = {path: path.read_bytes() for path in project.root.glob("*/*")}
    again = import_(project, scenario(user_id="new"))
    assert (again.code, "--output" in again.output) == (2, True)
    assert {path: path.read_bytes() for path in project.root.glob("*/*")} == before


def test_features_that_name_a_bundled_persona_still_load(project):
    project.scenario('When I say "hi"', CHECK, tags="@persona:maria_garcia")
    assert import_(project, scenario()).code == 0
    assert project.anek("check").code == 0


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ('{"scenarios": [\n{"scenario_id": "a"}]}', "json:2: scenarios[0].goal is missing"),
        ('{"scenarios": [{"scenario_id": "a", "goal": " "}]}', "goal is empty"),
        ('{"scenarios": []}', "scenarios is empty"),
        ('{"scenarios": [\n,]}', "scenarios.json:2: is not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        (
            json.dumps([scenario(assertions=[{"type": "tool_calls", "match_mode": "loose"}])]),
            "match_mode should be 'strict'",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_and_nothing_is_written(project, content, says):
    project.write("scenarios.json", content.encode())
    finished = project.anek("import", "scenarios.json")
    assert (finished.code, says in finished.output) == (2, True), finished.output
    assert [path.name for path in project.root.iterdir()] == ["scenarios.json"]
