import pytest

from tests.support.features import CHECK, SAY, load, only_problem

TOKEN = "s3cret-t0ken-value"


def test_headers_fields_and_remembered_values_reach_the_agent(project, bot, monkeypatch):
    monkeypatch.setenv("TENANT", "acme")
    agent = bot(lambda message: f"Ticket T-42 for {message}, with {TOKEN}")
    project.scenario(
        f'Given the header "Authorization" is "Bearer {TOKEN}"',
        'And the header "X-Tenant" is "${TENANT}"',
        'And the body field "user.level" is 3',
        SAY,
        r'And I remember "Ticket (T-\d+)" from the response as "ticket"',
        'And I say "close {{ticket}} {{other}}"',
        'Then the response should contain "close {{ticket}}"',
    )
    finished = project.anek("run", "--agent", agent.chat, "--verbose")
    assert finished.code == 0, finished.output
    assert agent.heard == ["hi", "close T-42 {{other}}"]
    request = agent.requests[-1]
    assert request.headers["Authorization"] == f"Bearer {TOKEN}"
    assert (request.headers["X-Tenant"], request.json["user"]) == ("acme", {"level": 3})
    assert TOKEN not in finished.output + project.everything_saved()


@pytest.mark.parametrize(
    "step",
    [
        f'Given the header "X-Api-Key" iss "{TOKEN}"',
        f'Given the heder "X-Api-Key" is "{TOKEN}"',
        f'Gven the header "X-Api-Key" is "{TOKEN}"',
        f'Given the header "Authorization: Bearer {TOKEN}"',
        f'Given the header "X-Api-Key: {TOKEN}"',
        f'Given the header "X-Api-Key" is "{TOKEN}',
        f"Given the header X-Api-Key is {TOKEN}",
        f'Given the header "X Api Key" is "{TOKEN}"',
        f'Given the agent is availble at "http://127.0.0.1/health?key={TOKEN}"',
    ],
)
def test_a_mistyped_set_up_step_does_not_print_its_secret(project, step):
    project.scenario(step, SAY, CHECK)
    finished = project.anek("check")
    assert finished.code == 2
    assert TOKEN not in finished.output


def test_an_unset_variable_matters_only_when_its_scenario_is_selected(project, monkeypatch):
    monkeypatch.delenv("ADMIN_TOKEN", raising=False)
    project.scenario('Given the header "X-Token" is "${ADMIN_TOKEN}"', SAY, CHECK, tags="@admin")
    project.scenario(SAY, CHECK, name="features/other.feature")
    assert "ADMIN_TOKEN is not set" in str(only_problem())
    assert len(load(tags="not @admin")) == 1


def test_a_variable_in_a_step_takes_a_default_and_an_escape(project, monkeypatch):
    monkeypatch.delenv("TENANT", raising=False)
    project.scenario('Given the body field "tenant" is "${TENANT:-acme} $${TENANT}"', SAY, CHECK)
    assert load()[0].script.fields == {"tenant": "acme ${TENANT}"}


def test_what_each_side_knows(project):
    project.write("features/docs/policy.md", "Refunds take 5 days.\n")
    project.scenario(
        "Given the user knows:",
        "| order | A-1 |",
        "And the knowledge:",
        "| plan | price | seats |",
        "| Pro  | $29   | 5     |",
        'And the knowledge in the file "docs/policy.md"',
        'When the user tries to "get a refund"',
        'And the user tries to "complain" within 2 turns',
        CHECK,
    )
    script = load()[0].script
    assert script.user_knows == ["order: A-1"]
    assert script.knowledge == ["plan: Pro, price: $29, seats: 5", "Refunds take 5 days."]
    assert [(a.kind, a.max_turns) for a in script.actions] == [("pursue", 5), ("pursue", 2)]
