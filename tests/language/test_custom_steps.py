import pytest

from anek.errors import Unmeasured
from tests.support.features import CHECK, SAY, load, only_problem, outcome


def plugin(project, code):
    project.write("anek.config.yaml", "plugins: steps.py")
    project.write("steps.py", f"import anek\n{code}\n".encode())


def test_custom_steps_run_end_to_end(project, bot):
    agent = bot(lambda message: f"{message}: a, b, c")
    project.write("anek.config.yaml", "plugins: steps.py")
    project.write(
        "steps.py",
        '''
        import anek
        from anek.records import Action

        @anek.step("$user is signed in as {name}", phase="given", needs="headers")
        def signed_in(script, name):
            script.headers["Authorization"] = f"Bearer token-of-{name}"

        @anek.step("$user opens the menu", phase="when")
        def opens(script):
            script.actions.append(Action(kind="say_exactly", text="/menu"))

        @anek.step("$response should (list|offer) {count:int} option[s]")
        async def lists(context, count):
            """Counts the options."""
            found = context.reply.count(",") + 1
            assert found == count, f"it lists {found}"
        ''',
    )
    project.scenario(
        'Given the customer is signed in as "ana"',
        "When the user opens the menu",
        "Then the reply should offer three options",
        "And the reply should list 1 option",
    )
    assert project.anek("run", "--agent", agent.chat).code == 1
    steps = project.results["trials"][0]["steps"]
    assert [step["status"] for step in steps] == ["passed", "passed", "passed", "failed"]
    assert steps[-1]["message"] == "it lists 3"
    assert agent.requests[0].headers["Authorization"] == "Bearer token-of-ana"
    assert "token-of-ana" not in project.everything_saved()
    assert "Counts the options." in project.anek("steps").output


@pytest.mark.parametrize(
    ("body", "passed", "says"),
    [
        ("pass", True, ""),
        ("return True", True, ""),
        ("return False", False, "returned False"),
        ("assert 0", False, "steps.py:4"),
        ("return anek.Outcome(False, 'too cold')", False, "too cold"),
    ],
)
def test_ways_to_pass_and_fail(project, body, passed, says):
    plugin(project, f"@anek.step('all is well')\ndef well(context):\n    {body}")
    result = outcome(project, "all is well", "ok")
    assert result.passed is passed
    assert says in result.message


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("return {}['k']", r"KeyError: 'k' \(steps.py:4\)"),
        ("raise SystemExit(0)", "SystemExit"),
        ("next(iter([]))", "StopIteration"),
        ("return 'no'", "returned a str"),
        ("yield False", "returned a generator"),
    ],
)
def test_a_crash_is_an_error_and_not_the_agents_failure(project, body, says):
    plugin(project, f"@anek.step('all is well')\ndef well(context):\n    {body}")
    with pytest.raises(Unmeasured, match=says):
        outcome(project, "all is well", "ok")


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("@anek.step('a {x}')\ndef f(context): pass", "Write f(context, x)."),
        ("@anek.step('a {x:integer}')\ndef f(context, x): pass", 'unknown kind "integer"'),
        ("@anek.step('a (b')\ndef f(context): pass", 'lacks a closing ")"'),
        ("@anek.step('a', phase='Than')\ndef f(context): pass", 'phase "Than"'),
        ("@anek.step\ndef f(context): pass", "needs a pattern"),
        ("import no_such_module", "ModuleNotFoundError"),
    ],
)
def test_a_bad_definition_is_refused_at_its_line(project, code, says):
    plugin(project, code)
    project.scenario(SAY, CHECK)
    problem = only_problem()
    assert (problem.path, problem.line) == ("steps.py", 2)
    assert says in str(problem)


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("@anek.step('go', phase='when')\ndef f(script): 1 / 0", "ZeroDivisionError"),
        ("@anek.step('go', phase='when')\ndef f(script): pass", "added 0 actions"),
        ("@anek.step('go', phase='given')\ndef f(script): script.headers['a'] = 1", "crashed"),
        ("@anek.step('go')\ndef f(context, table): pass", "needs a table"),
        ("@anek.step('go')\ndef f(c): pass\n@anek.step('go')\ndef g(c): pass", "matches both"),
    ],
)
def test_a_bad_use_is_refused_at_the_step(project, code, says):
    plugin(project, code)
    project.scenario(SAY, "* go", CHECK)
    problem = only_problem()
    assert problem.line == 5
    assert says in str(problem)


def test_one_projects_steps_do_not_leak_into_the_next_run(project):
    plugin(project, "@anek.step('all is well')\ndef well(context): pass")
    project.scenario(SAY, "Then all is well")
    assert load()[0].steps[1].kind == "steps.well"
    (project.root / "anek.config.yaml").unlink()
    assert "no step matches" in str(only_problem())
