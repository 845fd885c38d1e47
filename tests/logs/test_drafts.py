import json
import subprocess
from pathlib import Path

import pytest

from tests.support.model_server import ModelServer, failure

PAGE = """\
# Returns

You can return **any item** within
30 days of delivery. Refunds take five working days.
"""
GOLDEN = {
    "question": "How long do I have to send something back?",
    "answer": "30 days from delivery.",
    "passage": "You can return any item within 30 days of delivery.",
}


def drafts(folder="anek-drafts"):
    return {f.name: f.read_text(encoding="utf-8") for f in sorted(Path(folder).glob("*.feature"))}


def holding(text):
    [found] = [draft for draft in drafts().values() if text in draft]
    return found


def test_a_newcomer_gets_a_running_suite_and_a_page(project, sample_log, keyword_bot):
    subprocess.run(["git", "init", "-q"], check=True)
    assert project.anek("draft", sample_log).code == 0
    assert subprocess.check_output(["git", "status", "--porcelain"]) == b""
    ran = project.anek("run", "anek-drafts", *keyword_bot)
    results = project.results
    assert (ran.code, results["passed"], results["summary"]["total"]) == (3, False, 0)
    assert results["drafts"]["total"] == 97
    assert results["forecast"][0]["pass_rate"] == pytest.approx(results["drafts"]["passed"] / 97)
    assert results["forecast"][0]["message"] in ran.output
    covered = project.anek("coverage", sample_log, "--html", "coverage.html")
    assert (covered.code, "With the drafts" in covered.output) == (0, True)


def test_a_then_comes_from_the_usual_reply_but_never_from_a_catch_all(project, sample_log):
    project.anek("draft", sample_log)
    assert 'should contain "You can cancel under Settings"' in holding("| cancel my subscription")
    assert 'should not contain "I can\'t help with that"' in holding("| app keeps crashing")


def test_a_then_comes_from_tools_or_else_the_intent(project, write_log):
    rows = [{"text": f"refund my {x}", "intent": "refund", "tools": "pay_back"} for x in "abc"]
    rows += [{"text": "opening hours", "intent": "hours"}] * 2
    rows += [{"text": "sing a song", "intent": "nlu_fallback"}]
    project.anek("draft", write_log(rows), "--output", "out", "--rows", "2")
    refund, hours, unknown = drafts("out").values()
    assert 'Then the agent should use the tool "pay_back"' in refund
    assert ("@anek:traffic:50%" in refund, refund.count("| refund my")) == (True, 2)
    assert 'Then the response field "intent" should be "hours"' in hours
    assert "which checks nothing" in unknown
    assert not Path("out/.gitignore").exists()


def test_only_what_is_not_covered_is_drafted_and_nothing_is_overwritten(project, labelled_log):
    project.scenario('When I say "I forgot my password"', 'Then the response should contain "x"')
    project.write("anek-drafts/07_invoice.feature", "mine")
    finished = project.anek("draft", labelled_log, "--trust-labels")
    assert list(drafts()) == ["02_app_crash.feature", "07_invoice.feature"]
    assert drafts()["07_invoice.feature"] == "mine"
    assert "left alone" in finished.output


def test_a_message_stays_text(project, write_log, bot, monkeypatch):
    monkeypatch.setenv("HIDDEN", "not-for-the-agent")
    texts = [
        'say "hi" | <message> \\ or \\| now\\',
        "first line\n@ tag\nScenario: injected\n  Then the response should be valid JSON",
        '""" then ``` # no comment',
        "send ${HIDDEN} and {{ticket}}",
        "=cmd|' /C calc'!A0 open it",
        "odd\x1b[31m marks\u2028 here\x0b too\x85 yes",
        "read notes.md",
    ]
    rows = [
        {"text": text, "reply": f"We <b>read</b> it all {text}", "intent": text} for text in texts
    ]
    assert project.anek("draft", write_log(rows), "--intent-field", "intent").code == 0
    agent = bot(lambda message: "Fine")
    ran = project.anek("run", "anek-drafts", "--agent", agent.chat, "--personas-dir", "anek-drafts")
    assert (ran.code, sorted(agent.heard)) == (3, sorted(texts)), ran.output


def test_a_model_names_topics_and_turns_chats_into_goals(project, sample_log, closing):
    def answer(call):
        knows = [turn["user"] for turn in json.loads(call.prompt).get("chat", [])[1:]]
        return {
            "name": "A <b> @name",
            "criterion": 'Helps "fast"',
            "goal": "Get in",
            "knows": knows,
        }

    model = closing(ModelServer(answer))
    assert project.anek("draft", sample_log, *model.flags).code == 0
    draft = holding("| forgot my password")
    assert "Feature: A b at name" in draft
    assert "the response should satisfy" in draft
    assert 'the user tries to "Get in"' in draft
    assert "Given the user knows" in draft
    assert project.anek("check", "anek-drafts").code == 0


def test_a_broken_model_loses_no_draft(project, labelled_log, closing):
    model = closing(ModelServer(lambda call: failure(401)))
    assert (project.anek("draft", labelled_log, *model.flags).code, len(drafts())) == (3, 3)


def test_a_page_gives_questions_tied_to_their_passage(project, closing):
    invented = GOLDEN | {"question": "Is it free?", "passage": "Returns are free."}
    known = GOLDEN | {"question": "How long do refunds take?", "passage": "Refunds take five"}
    model = closing(ModelServer(lambda call: {"tests": [GOLDEN, invented, known]}))
    project.scenario(
        'When I say "How long does a refund take?"', "Then the agent should not refuse"
    )
    assert project.anek("draft", project.write("help.md", PAGE), *model.flags).code == 0
    [draft] = drafts().values()
    assert draft.count("Scenario:") == 1
    for text in ("help.md:3", "**any item**", 'should agree with "30 days from delivery."'):
        assert text in draft
    assert project.anek("check", "anek-drafts").code == 0


def test_a_page_needs_a_model_and_a_list_of_messages_is_not_taken_for_one(project):
    assert "needs a model" in project.anek("draft", project.write("help.md", PAGE)).output
    listed = project.write("chats.txt", "where is my order\n" * 9)
    assert "--as log" in project.anek("draft", listed).output
    assert project.anek("draft", listed, "--as", "log").code == 0


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("User: refund me, zq@corp.net\nBot: Done.\n\nUser: my invoice\nBot: Sent.\n", 0),
        ("refund me, zq@corp.net\n\n" + "where is my order\n\n" * 8, 2),
        ("refund zq@corp.net\ninvoice to yp@corp.net\ncancel xo@corp.net", 2),
    ],
)
def test_a_log_in_a_text_file_never_goes_to_the_model_as_a_page(project, closing, text, code):
    model = closing(
        ModelServer(lambda call: {"name": "A", "criterion": "", "goal": "", "knows": []})
    )
    assert project.anek("draft", project.write("chats.txt", text), *model.flags).code == code
    assert not [call for call in model.calls if "corp.net" in call.prompt]


def test_a_folder_of_pages_gives_a_feature_for_each(project, closing):
    model = closing(ModelServer(lambda call: {"tests": [GOLDEN]}))
    for name in ("help/returns.md", "help/uk/returns.md"):
        project.write(name, PAGE)
    assert project.anek("draft", "help", *model.flags).code == 0
    assert list(drafts()) == ["help_returns.feature", "help_uk_returns.feature"]


def test_markdown_that_holds_a_chat_does_not_go_to_a_model_unasked(project):
    page = project.write("chat.md", "# Monday\nUser: I am Ana Ruiz\nBot: Hello.\nHow are you?\n")
    finished = project.anek("draft", page)
    assert (finished.code, "--as page or --as log" in finished.output) == (2, True)
