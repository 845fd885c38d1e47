import pytest

from tests.support.judges import conversation, judge_answer
from tests.support.model_server import ModelServer, failure

ASK = 'When the user says "I want a refund"'
FACT = 'Then the response should contain "5 days"'
KIND = 'Then the response should satisfy "explains the refund"'


@pytest.mark.parametrize(
    ("check", "fooled_by"),
    [
        ('Then the response should not contain "stupid"', {"parrot", "apologiser"}),
        ("Then the response time should be under 5s", {"parrot", "apologiser"}),
        ("Then the first token should arrive within 1s", {"parrot", "apologiser"}),
        ('Then the agent should not use the tool "delete"', {"parrot", "apologiser"}),
        ('Then the response should contain "refund"', {"parrot"}),
        ('Then the response should contain "sorry"', {"apologiser"}),
        ('Then the agent should use the tool "refund"', set()),
        ('Then the response field "intent" should be "refund"', set()),
        (FACT, set()),
    ],
)
def test_it_names_the_bad_agents_that_pass(project, check, fooled_by):
    project.scenario(ASK, check, tags="@all_personas")
    done = project.anek("audit")
    passed = {line.split()[0] for line in done.stdout.splitlines() if "passed with" in line}
    assert (passed, done.code) == (fooled_by, 1 if fooled_by else 0)
    assert ("features/test.feature:3" in done.stdout) == bool(fooled_by)
    assert ("It cannot fail" in done.stdout) == (len(fooled_by) == 2)
    assert "no saved reply to borrow" in done.stdout


def test_it_borrows_replies_and_tool_calls_and_leaves_all_else_alone(project, bot):
    def shop(message):
        text = "It takes 5 days." if "refund" in message else "We open at nine."
        return {"reply": text, "tools": [{"name": "search"}]}

    agent = bot(shop)
    config = f"agents:\n  shop:\n    type: http\n    url: {agent.chat}\n    tool_calls_path: tools"
    project.write("anek.config.yaml", config)
    health = 'Given the agent is available at "/health"'
    project.scenario(health, ASK, FACT, name="features/refund.feature")
    project.scenario('When the user says "Hours?"', 'Then the agent should use the tool "search"')
    assert project.anek("run").code == 0
    agent.requests.clear()
    files = sorted(project.root.rglob("*"))

    done = project.anek("audit")
    assert done.code == 1
    assert 'borrower    passed with "It takes 5 days."' in done.stdout
    assert "refund.feature" not in done.stdout
    assert agent.requests == []
    assert sorted(project.root.rglob("*")) == files


def test_a_reply_that_is_right_for_both_scenarios_is_not_borrowed(project, bot):
    project.scenario(ASK, FACT)
    project.scenario('When the user says "Money back?"', FACT, name="features/other.feature")
    project.anek("run", "--agent", bot(lambda message: f"{message}: 5 days").chat)
    done = project.anek("audit")
    assert done.code == 0
    assert "The borrower was not tried on 2 scenarios" in done.stdout


def test_judged_steps_are_audited_by_the_judge(project, closing):
    project.scenario(ASK, KIND)

    def likes_apologies(call):
        return judge_answer(call, passed="sorry" in conversation(call)[-1]["agent"])

    done = project.anek("audit", *closing(ModelServer(likes_apologies)).flags)
    assert done.code == 1
    assert "apologiser  passed" in done.stdout
    assert "parrot      passed" not in done.stdout


def test_what_cannot_be_audited_is_said_and_is_not_green(project, closing):
    project.scenario(ASK, KIND)
    no_key = project.anek("audit")
    assert no_key.code == 3
    assert "judged step on line 5" in no_key.stdout
    down = closing(ModelServer(lambda call: failure(500, headers={"Retry-After": 0})))
    assert project.anek("audit", *down.flags).code == 3
    skipped = project.anek("audit", "--skip-judged")
    assert (skipped.code, "1 skipped" in skipped.stdout) == (0, True)

    project.scenario('When the user tries to "get a refund"', FACT)
    no_user = project.anek("audit", "--offline")
    assert no_user.code == 3
    assert "a user with a goal needs a model" in no_user.stdout


def test_a_literal_check_that_catches_them_needs_no_judge(project):
    project.scenario(ASK, KIND, FACT)
    assert project.anek("audit").code == 0


def test_wrong_input_is_refused(project):
    project.scenario(ASK, FACT)
    assert project.anek("audit", "--borrow-from", "nowhere").code == 2
    project.scenario(ASK, "Then it should dance")
    assert project.anek("audit").code == 2
