"""Clicks, greetings, waits, new conversations, given history, and requests to the backend."""

import pytest

from tests.support.features import CHECK, SAY, load, only_problem
from tests.support.judges import document, judge_answer
from tests.support.model_server import ModelServer
from tests.support.servers import Response

MENU = {"reply": "Which?", "buttons": [{"title": "Refund", "payload": "/refund"}, {"title": "No"}]}


@pytest.mark.parametrize(
    ("click", "heard"),
    [('I click "refund"', "/refund"), ("the user picks the second option", "No")],
)
def test_a_click_sends_the_payload_and_is_not_reworded(project, bot, click, heard):
    agent = bot(lambda _: MENU)
    project.scenario(SAY, f"And {click}", 'Then I should see "Which"', tags="@persona:gen_z_user")
    assert project.anek("run", "--agent", agent.chat, "--offline").code == 0
    assert agent.heard[-1] == heard
    assert project.results["trials"][0]["turns"][1]["how"] == "clicked"
    assert project.anek("judge").code == 0


def test_a_click_on_nothing_fails_and_sends_nothing(project, bot):
    agent = bot(lambda _: MENU)
    project.scenario(SAY, 'And I click "Cancel"', 'Then I should see "Which"')
    done = project.anek("run", "--agent", agent.chat)
    assert (done.code, agent.heard) == (1, ["hi"])
    assert 'offers "Refund", "No"' in done.output


def test_a_new_conversation_has_a_new_session(project, bot):
    agent = bot(lambda line: line)
    project.write(
        "steps.py",
        """
        import anek

        @anek.step("it is another session")
        def other(context):
            assert context.session_id and context.session_id != context.turns[0].session_id
        """,
    )
    project.write("anek.config.yaml", "plugins: [steps.py]")
    steps = [
        "And I wait 10 ms",
        "And I start a new conversation",
        SAY,
        'And I say "{{session_id}}"',
    ]
    project.scenario(SAY, *steps, "Then it is another session", 'And I see "{{session_id}}"')
    assert project.anek("run", "--agent", agent.chat).code == 0
    first, second, third = (request.json["session_id"] for request in agent.requests)
    assert first != second == third == agent.heard[-1]
    assert [turn["restarted"] for turn in project.results["trials"][0]["turns"]] == [0, 1, 0]


@pytest.mark.parametrize(
    "given",
    [
        ["| user | I lost my card. |", "| Bot | Freeze it? |"],
        ["| role | text |", "| Customer | I lost my card. |", "| assistant | Freeze it? |"],
        ["| user | agent |", "| I lost my card. | Freeze it? |"],
        ['"""', "User: I lost my card.", "Agent: Freeze it?", '"""'],
    ],
)
def test_given_history_reaches_the_agent_and_the_judge_but_no_check(project, serve, closing, given):
    answer = {"choices": [{"message": {"content": "Done."}, "finish_reason": "stop"}]}
    agent, judge = serve(lambda _: answer), closing(ModelServer(judge_answer))
    entry = f"{{type: openai, url: '{agent.url}/v1', model: m}}"
    project.write("anek.config.yaml", f"agents: {{bot: {entry}}}")
    checks = 'Then no response should contain "freeze"', "And the bot should be polite"
    project.scenario("Given the conversation so far:", *given, 'When I say "Yes"', *checks)
    assert project.anek("run", *judge.flags).code == 0
    said = [(each["role"], each["content"]) for each in agent.requests[0].json["messages"]]
    assert said == [("user", "I lost my card."), ("assistant", "Freeze it?"), ("user", "Yes")]
    assert document(judge.calls[0])["earlier_messages"][1] == {"assistant": "Freeze it?"}


@pytest.mark.parametrize(
    "steps", [["When I open the chat"], ["Given the conversation so far:", "| user | a |", SAY]]
)
def test_what_the_protocol_cannot_do_is_refused(project, bot, steps):
    agent = bot(lambda _: "x")
    project.scenario(*steps, CHECK)
    done = project.anek("run", "--agent", agent.chat)
    assert (done.code, agent.heard, "anek cannot" in done.output) == (2, [], True)


def test_each_of_several_lines_is_sent(project, bot):
    agent = bot(lambda line: "x" if line != "c" else "no")
    project.scenario('When I say one of "a", "b", "c"', CHECK, 'When I say one of "1", "2"')
    assert project.anek("run", "--agent", agent.chat, "--concurrency", "1").code == 1
    assert agent.heard == ["a", "1", "b", "2", "c", "1"]
    assert len({scenario.id for scenario in load()}) == 3


class Bank:
    """An agent that says that the card is frozen, and a backend that knows whether it is."""

    def __init__(self, project, bot, serve):
        self.project, self.freezes, self.frozen, self.card = project, True, False, "7"
        self.answer = lambda: {"card": {"frozen": self.frozen, "id": 7}}
        self.agent, self.backend = bot(self._reply), serve(lambda _: self.answer())
        entry = f"{{url: '{self.backend.url}/api', headers: {{X-Api-Key: b4ckend-s3cret}}}}"
        project.write("anek.config.yaml", f"headers: {{X-Agent: own}}\nbackends: {{bank: {entry}}}")

    def _reply(self, line):
        self.frozen = self.freezes and "freeze" in line.lower()
        return f"Card {self.card} is frozen."

    def run(self, *checks, tags=""):
        self.project.scenario(
            'Given the header "X-Scenario" is "own"',
            'When I say "Please freeze my card"',
            r'And I remember "Card (\S+)" as "card"',
            'And I ask the backend for "/cards/{{card}}?session={{session_id}}"',
            *(checks or ['Then the backend field "card.frozen" should be true']),
            tags=tags,
        )
        return self.project.anek("run", "--agent", self.agent.chat, "--offline")


@pytest.fixture
def bank(project, bot, serve):
    return Bank(project, bot, serve)


def test_the_backend_tells_what_is_done_from_what_is_said(bank):
    assert bank.run().code == 0
    [asked], [said] = bank.backend.requests, bank.agent.requests
    assert asked.path == f"/api/cards/7?session={said.json['session_id']}"
    sent = {name.lower() for name in asked.headers}
    assert sent & {"x-api-key", "x-agent", "x-scenario"} == {"x-api-key"}
    bank.freezes = False
    done = bank.run()
    assert (done.code, "card.frozen is false" in done.output) == (1, True)
    assert "b4ckend-s3cret" not in bank.project.everything_saved()


def test_the_saved_answer_serves_a_new_check_and_an_audit_sends_nothing(bank):
    bank.run()
    file = bank.project.root / "features/test.feature"
    file.write_text(file.read_text().replace('frozen" should be true', 'id" should be 8'))
    assert bank.project.anek("judge").code == 1
    audit = bank.project.anek("audit", "--offline")
    assert len(bank.backend.requests) == 1
    assert audit.code == 0, audit.output


@pytest.mark.parametrize(
    ("status", "check", "code"),
    [
        (404, 'the backend field "x" should be absent', 1),
        (404, "the backend status should be 404", 0),
        (200, "the backend status should be 404", 1),
        (500, 'the backend should not contain "frozen"', 3),
        (500, "the backend status should not be 404", 3),
        (302, 'the backend field "x" should be absent', 3),
    ],
)
def test_a_backend_that_does_not_answer_well_passes_nothing(bank, status, check, code):
    bank.answer = lambda: Response({}, status, {"Location": "/other"})
    assert (bank.run(f"Then {check}").code, len(bank.backend.requests)) == (code, 1)


def test_a_backend_that_is_down_is_not_the_agents_fault(bank, take_down):
    take_down(bank.backend)
    done = bank.run()
    assert (done.code, 'the backend "bank" could not be asked' in done.output) == (3, True)


def test_a_value_from_the_agent_stays_inside_its_path(bank):
    bank.card = "a/b?c#d"
    bank.run()
    assert bank.backend.requests[0].path.startswith("/api/cards/a%2Fb%3Fc%23d?session=")
    bank.card = ".."
    assert (bank.run().code, len(bank.backend.requests)) == (3, 1)


def test_a_request_can_set_up_what_the_user_then_names(bank):
    setup = ['Given I POST to "/cards" on "bank" with:', '"""', '{"owner": "ana"}', '"""']
    keep = 'And I remember the backend field "card.id" as "id"'
    bank.project.scenario(*setup, keep, 'When I say "Freeze {{id}}"', 'Then I see "frozen"')
    assert bank.project.anek("run", "--agent", bank.agent.chat).code == 0
    assert (bank.backend.requests[0].json, bank.agent.heard) == ({"owner": "ana"}, ["Freeze 7"])


@pytest.mark.parametrize(
    ("step", "says"),
    [
        ('I GET "http://localhost:9/cards"', "not a path"),
        ('I GET "//localhost/cards"', "not a path"),
        ('I GET "/a/../b"', "not a path"),
        ('I GET "/a" from "shop"', 'no backend "shop"'),
        ('I GET "/a/{{card}}"', "nothing is remembered"),
        ('I GET "/a?key=${HOME}"', "not filled in"),
        ('the backend field "a" should be 1', "has not been asked"),
        ("I open the chat", "already open"),
        ("I wait 2 hours", "limit"),
    ],
)
def test_mistakes_are_refused(bank, step, says):
    bank.project.scenario(SAY, f"And {step}", CHECK)
    assert says in only_problem().message


def test_the_greeting_is_a_reply(project, bot):
    agent = bot(lambda line: MENU if line == "/start" else "Done")
    entry = f"{{type: http, url: '{agent.chat}', greeting_line: /start}}"
    project.write("anek.config.yaml", f"agents: {{bot: {entry}}}")
    greeted = "Given a new conversation", "When I open the chat", 'Then I see "Which?"'
    project.scenario(*greeted, 'When I click "No"', 'Then I see "Done"')
    assert (project.anek("run").code, agent.heard) == (0, ["/start", "No"])
    turns = project.results["trials"][0]["turns"]
    assert [(turn["how"], turn["restarted"]) for turn in turns] == [("opened", 0), ("clicked", 0)]


def test_explain_and_its_pinned_scenario_keep_the_actions(project, bot):
    agent = bot(lambda line: "Refunded" if line == "/refund" else MENU if "!" not in line else "?")
    persona = "name: loud\ndescription: Shouts.\nrules: {swaps: {money: 'money!'}, swap_rate: 100%}"
    project.write("personas/loud.yaml", persona.encode())
    steps = 'When I say "I want my money back"', "And I wait 1 ms", 'And I click "Refund"'
    project.scenario(*steps, 'Then I see "Refunded"', tags="@persona:loud")
    assert project.anek("run", "--agent", agent.chat, "--offline").code == 1
    done = project.anek("explain", "--pin", "features/pinned.feature")
    assert "money!" in done.output
    [pinned] = load("features/pinned.feature")
    assert [action.kind for action in pinned.script.actions] == ["say_exactly", "wait", "choose"]
