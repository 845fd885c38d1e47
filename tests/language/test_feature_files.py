import codecs
from contextlib import suppress
from textwrap import dedent

import pytest
from gherkin.dialect import DIALECTS
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from anek.errors import Refused
from tests.support.features import CHECK, PERSONAS, SAY, load, only_problem, refusal

FILE = "features/a.feature"
WHOLE = dedent('''\
    @smoke @persona:ana
    Feature: Orders
      As a customer, when I lose an order
      I want help. Examples of this are many.

      Background:
        Given the agent is available at "/health"

      Scenario: Plain
        The user is worried
        and wants an answer.
        * the user says:
          """
          Hello,
            # not a comment
          When I say
          """
        * the response should contain "x"

      @pass_rate:50
      Rule: Refunds
        Background:
          Given the user knows "A-1"

        @pass_rate:80% @slow
        Scenario Outline: Refund <id>
          When the user says "refund <id>"
          Then the response should contain "<id>"
          But the response time should be under <ms>ms

          Examples:
            | id  | ms  |
            | A-1 | 100 |
            | B-2 | 200 |

          @personas:gen_z_user
          Examples: More
            | id  | ms  |
            | C-3 | 300 |
    ''')


def meaning(scenarios):
    return [(s.id, s.personas, s.script, [(t.kind, t.args) for t in s.steps]) for s in scenarios]


def test_all_of_gherkin(project):
    project.write(FILE, WHOLE)
    plain, first, second, third = load()
    assert plain.script.actions[0].text == "Hello,\n  # not a comment\nWhen I say"
    assert [(s.kind, s.action) for s in plain.steps] == [
        ("available", -1),
        ("says", 0),
        ("contains_text", 0),
    ]
    assert (plain.personas, plain.pass_rate, plain.script.user_knows) == (["ana"], None, [])
    assert (second.title, second.line, second.row_line) == ("Refund B-2 [row 2]", 26, 34)
    assert second.steps[-1].args == {"limit_ms": 200}
    assert second.steps[-1].text == "the response time should be under 200ms"
    assert (first.pass_rate, first.script.user_knows) == (0.8, ["A-1"])
    assert (third.row, third.personas) == (3, ["ana", "gen_z_user"])


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "  \n").replace('"""  ', '"""').replace(",  \n", ",\n")
        .replace("comment  ", "comment").replace("I say  ", "I say").encode(),
        lambda text: text.replace("    Given ", "\tGiven\t").encode(),
        lambda text: text.replace("Given ", "Given\u00a0").encode(),
        lambda text: text.replace("Given", "given").replace("Then", "THEN").encode(),
        lambda text: text.replace("Scenario Outline:", "scenario outline :").encode(),
        lambda text: text.replace('"x"', "“x”").replace('"""', "“””").encode(),
        lambda text: text.replace(" |\n", "\n").encode(),
        lambda text: text.replace("| id  | ms ", "| ID  | Ms ").encode(),
        lambda text: text.replace("@smoke @persona:ana", "@smoke, @Persona:Ana").encode(),
        lambda text: b"# Language: EN\n" + text.rstrip().encode(),
    ],
)  # fmt: skip
def test_a_file_as_editors_save_it_means_the_same(project, resave):
    project.write(FILE, WHOLE)
    clean = meaning(load())
    project.write(FILE, resave(WHOLE))
    assert meaning(load()) == clean


@pytest.mark.parametrize(("rule", "rows"), [("|---|", 1), ("|:---:|", 1), ("| --- |", 2)])
def test_the_rule_of_a_markdown_table_is_no_row(project, rule, rows):
    outline = f'Scenario Outline: B\nWhen the user says "<line>"\n{CHECK}'
    project.write(FILE, f"Feature: A\n{outline}\nExamples:\n| line |\n{rule}\n| hi |")
    assert len(load()) == rows


def test_no_gherkin_language_swallows_a_step_or_a_scenario(project):
    def write(code, scenario, when):
        words = DIALECTS[code]
        lines = [f"# language: {code}", f"{words['feature'][0]}: F", scenario, f'{when}I say "hi"']
        lines.append(f'{words["then"][-1]}the response should contain "x"')
        project.write(f"features/{code}.feature", "\n".join(lines))

    for code, words in DIALECTS.items():
        write(code, f"{words['scenario'][-1]}: S", words["when"][-1])
    assert [len(scenario.steps) for scenario in load()] == [2] * len(DIALECTS)
    for code, words in DIALECTS.items():
        write(code, f"{words['scenario'][-1]}: S", f"zz{words['when'][-1][1:]} ")
    assert [problem.line for problem in refusal().problems] == [4] * len(DIALECTS)
    for code, words in DIALECTS.items():
        write(code, f"{words['scenario'][-1]} S", words["when"][-1])
    assert [problem.line for problem in refusal().problems] == [3] * len(DIALECTS)


STEPS = f"{SAY}\n{CHECK}"
OUTLINE = f'Feature: F\nScenario Outline: S\nWhen I say "<q>"\n{CHECK}'


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        (f'Feature: F\nScenario: S\nWehn I say "hi"\n{CHECK}', 3, 'Did you mean "When"?'),
        (f'Feature: F\nScenario: S\nWhen: I say "hi"\n{CHECK}', 3, 'Did you mean "When"?'),
        (f'Feature: F\nScenario: S\nWhenI say "hi"\n{CHECK}', 3, 'Did you mean "When"?'),
        (f'Feature: F\nScenario: S\n- When I say "hi"\n{STEPS}', 3, "starts with no keyword"),
        (f'Feature: F\nScenario: S\nthe user says "hi"\n{STEPS}', 3, "Start it with Given"),
        (f"Feature: F\nScenario: S\nGivne a new account\n{STEPS}", 3, 'Did you mean "Given"?'),
        (f"Feature: F\nScenario: S\ngiven a new account\n{STEPS}", 3, "no step matches"),
        (f"# language: es\nCaracterística: F\nEscenario: S\n{SAY}\n* it is JSON", 4, "Cuando"),
        (f"Feature: F\nScenario S\n{STEPS}", 2, "Did you mean: Scenario: S"),
        (f"Feature: F\nSenario: S\n{STEPS}", 2, "Did you mean: Scenario: S"),
        (f"Feature: F\nBackground\n{SAY}\nScenario: S\n{STEPS}", 2, "needs a colon"),
        (f"Feature: F\nScenario: A\n{STEPS}\nScenario B\n{STEPS}", 5, "needs a colon"),
        (f"Feature F\nScenario: S\n{STEPS}", 1, "Did you mean: Feature: F"),
        (f"Feature: F\n{SAY}\nScenario: S\n{STEPS}", 2, "in no scenario"),
        (
            f"Feature: F\nBut the response time should be under <ms>ms\nScenario: S\n{STEPS}",
            2,
            "in no scenario",
        ),
        (f"Scenario: S\n{STEPS}", 1, 'no "Feature:" line'),
        ("Característica: F\nEscenario: S", 1, '"# language: es"'),
        ("# language: spanish\nCaracterística: F", 1, 'Did you mean "es"?'),
        (f"Feature: F\nScenario: S\n{STEPS}\nand so it ends", 5, "no step matches"),
        (f"Feature: F\nScenario: S\n{STEPS}\nThat is all", 5, "start it with #"),
        (f"Feature: F\nScenario: S\n{STEPS}\nFeature: G", 5, "one feature"),
        (f"Feature: F\nScenario: S\n{STEPS}\n@all_personas", 5, "apply to nothing"),
        (f"Feature: F\nScenario: S @all_personas\n{STEPS}", 2, "its own line"),
        (f"Feature: F\nall_personas\nScenario: S\n{STEPS}", 2, "Write: @all_personas"),
        (f'Feature: F\nScenario: S\nWhen I say\n"""\nhi\n{CHECK}', 4, "never closed"),
        (f'Feature: F\nScenario: S\nWhen I say\n"""hi\nyou\n"""\n{CHECK}', 4, "would be lost"),
        (f'Feature: F\nScenario: S\nWhen I say\n"""hi"""\n{CHECK}', 4, "would be lost"),
        ("", 1, "no scenario"),
        ("Feature: F\n  Only words.", 1, "no scenario"),
        (f"Feature: F\nRule: R\nRule: Q\nScenario: S\n{STEPS}", 2, "holds no scenario"),
        ("Feature: F\nScenario: S", 2, "no steps"),
        (f"Feature: F\nScenario: S\n{SAY}", 2, "no Then step"),
        (f"Feature: F\nScenario: S\n{CHECK}\n{SAY}", 3, "no response to check yet"),
        (f'Feature: F\nScenario: S\nWhen I say "<q>"\n{CHECK}', 3, "nothing fills in <q>"),
        (OUTLINE, 2, "no rows"),
        (f"{OUTLINE}\nExamples:\n| q |", 5, "no rows"),
        (f"{OUTLINE}\nExamples\n| q |\n| a |", 5, "needs a colon"),
        (f"{OUTLINE}\nExamples:\nq | a\n| q |\n| a |", 6, "starts and ends with |"),
        (f"{OUTLINE}\nExamples:\n| qq |\n| a |", 3, "no column for <q>"),
        (f"{OUTLINE}\nExamples:\n| q | Q |\n| a | b |", 6, "two columns"),
        (f"{OUTLINE}\nExamples:\n| q |\n| a | b |\n| a |", 7, "this one has 2"),
        (f"{OUTLINE}\nExamples:\n| q | n |\n| a | 1 |\n| | 2 |", 8, "is empty"),
        (f'Feature: F\nScenario: S\n{STEPS}\nGiven the header "a" is "b"', 5, "before the first"),
        (f'Feature: F\nScenario: S\nGiven the header "a b" is "c"\n{STEPS}', 3, "legal header"),
        (f'Feature: F\nScenario: S\n* the header "a" is\n"""\nb\nc: d\n"""\n{STEPS}', 3, "legal"),
        (f'Feature: F\nScenario: S\n* the bot is up at "localhost:1/x"\n{STEPS}', 3, "not a URL"),
        (f'Feature: F\nScenario: S\n* the knowledge in "no.md"\n{STEPS}', 3, "is not a file"),
        (f'Feature: F\nScenario: S\n* the knowledge "faq.md"\n{STEPS}', 3, "looks like a file"),
        (f"Feature: F\nScenario: S\nGiven the user knows:\n{STEPS}", 3, "no facts"),
        (f'Feature: F\nScenario: S\n* I try to "x" within 0 turns\n{CHECK}', 3, "from 1 to 100"),
        (f'Feature: F\nScenario: S\n* I remember "a" as "b"\n{STEPS}', 3, "no response"),
        (
            f'Feature: F\nScenario: S\n{STEPS}\n* I note "a" as "order"\n* I say "{{{{ordr}}}}"',
            6,
            "Did you mean {{order}}?",
        ),
    ],
)
def test_nothing_is_dropped_silently(project, text, line, says):
    project.write(FILE, text.encode())
    problem = refusal().problems[0]
    assert (problem.path, problem.line) == (FILE, line)
    assert says in str(problem)
    assert {each.line for each in refusal().problems} == {line}


@pytest.mark.parametrize(
    ("tags", "says"),
    [
        ("@personas:ana, gen_z_user", "Write: @personas:ana,gen_z_user"),
        ("@persona: ana", "Write: @persona:ana"),
        ("@persona:anna", 'Did you mean "ana"?'),
        ("@persona:all", "@all_personas"),
        ("@all_persona", "Did you mean @all_personas?"),
        ("@persona=ana", "Did you mean @persona:ana?"),
        ("@persnoa:ana", "Did you mean @persona:ana?"),
        ("@persona_ana", "Did you mean @persona:ana?"),
        ("@gen_z_user", "Did you mean @persona:gen_z_user?"),
        ("@persona:", "@persona:NAME"),
        ("@pass_rate=80", "Did you mean @pass_rate:80?"),
        ("@pass_rate:high", "percentage"),
        ("@pass_rate:0", "could never fail"),
        ("@pass_rate:50 @pass_rate:60", "disagree"),
        ("@datset:q.csv", "Did you mean @dataset:q.csv?"),
    ],
)
def test_a_mistyped_tag_is_refused_with_the_fix(project, tags, says):
    project.scenario(SAY, CHECK, tags=tags)
    problem = only_problem()
    assert problem.line == 2
    assert says in str(problem)


def test_other_tags_are_only_labels(project):
    project.scenario(SAY, CHECK, tags="@personal @ana @database:pg @jira:A-1 @all_personas")
    assert load()[0].personas == PERSONAS


def test_every_mistake_in_every_file_is_reported_before_any_request(project, bot):
    agent = bot(lambda _: "x")
    many = "".join(f'Scenario: S\nWehn I say "a"\n{CHECK} now\nstray words\n' for _ in range(8))
    project.write(FILE, f"Feature: F\n{many}")
    project.write("features/b.feature", "Feature: é".encode("cp1252"))
    project.scenario(SAY, CHECK)
    finished = project.anek("run", "--agent", agent.chat)
    assert (finished.code, agent.requests) == (2, [])
    for first in (3, 4, 5):
        others = ", ".join(map(str, range(first + 4, 35, 4)))
        assert f"{FILE}:{first}:" in finished.output
        assert f"The same on lines {others}." in finished.output
    assert "features/b.feature:1: is not UTF-8" in finished.output


def test_scenarios_with_one_name_have_distinct_ids_that_edits_leave_alone(project):
    twice = f"Scenario: Same\n{STEPS}\n" * 2
    project.write(FILE, f"Feature: F\n{twice}")
    ids = [scenario.id for scenario in load()]
    assert len(set(ids)) == 2
    project.write(FILE, f"# note\nFeature: G\nScenario: New\n{STEPS}\n{twice.replace('hi', 'yo')}")
    assert [scenario.id for scenario in load(project.root / FILE)][1:] == ids


@pytest.mark.parametrize(
    ("paths", "flags", "chosen"),
    [
        ([FILE, "features", f"./{FILE}:9"], {}, "0123"),
        ([f"{FILE}:9"], {}, "0"),
        ([f"{FILE}:15"], {}, "0"),
        ([f"{FILE}:2"], {}, "0123"),
        ([f"{FILE}:21"], {}, "123"),
        ([f"{FILE}:25"], {}, "123"),
        ([f"{FILE}:28"], {}, "123"),
        ([f"{FILE}:32"], {}, "12"),
        ([f"{FILE}:34"], {}, "2"),
        ([f"{FILE}:39:9", f"{FILE}:33"], {}, "013"),
        ([], {"tags": "@smoke and not @slow"}, "0"),
        ([], {"tags": "SLOW AND NOT (@personas:gen_z_user)"}, "12"),
        ([], {"name": ["plain", "b-2"]}, "02"),
    ],
)
def test_selection(project, paths, flags, chosen):
    project.write(FILE, WHOLE)
    project.write("features/._a.feature", b"\0")
    ids = [scenario.id for scenario in load()]
    assert [scenario.id for scenario in load(*paths, **flags)] == [ids[int(n)] for n in chosen]


@pytest.mark.parametrize(
    ("paths", "flags", "says"),
    [
        ([f"{FILE}:400"], {}, "Scenarios start on line 9, 26."),
        (["features/b.feature"], {}, f'Did you mean "{FILE}"?'),
        (["empty"], {}, "holds no .feature file"),
        ([], {"tags": "@smok"}, "@smoke"),
        ([], {"tags": "@a and"}, "not a tag expression"),
        ([], {"tags": "~@slow"}, "not a tag expression"),
        ([], {"name": ["Plain", "Plian"]}, 'Did you mean "Plain"?'),
    ],
)
def test_a_selection_of_nothing_is_refused(project, paths, flags, says):
    project.write(FILE, WHOLE)
    project.write("empty/notes.txt", "")
    assert says in str(only_problem(*paths, **flags))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(st.randoms(use_true_random=True))
def test_a_damaged_file_is_refused_or_loses_no_check(project, random):
    lines = WHOLE.split("\n")
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(lines))
        cut = random.randrange(len(lines[at]) + 1)
        damage = [lines[at][:cut] + lines[at][cut + 1 :], random.choice(lines), ""]
        lines[at] = random.choice(damage)
    project.write(FILE, "\n".join(lines).encode())
    with suppress(Refused):
        scenarios = load()
        kept = {step.line for scenario in scenarios for step in scenario.steps}
        texts = "".join(step.attachment or "" for s in scenarios for step in s.steps)
        for number, line in enumerate(lines, 1):
            assert "should" not in line or number in kept or line.strip() in texts
