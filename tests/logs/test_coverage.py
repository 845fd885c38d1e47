import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from anek.config.settings import Settings
from anek.logs import embeddings


def coverage(project, *words):
    finished = project.anek("coverage", *words, "--json")
    assert finished.code == 0, finished.output
    return json.loads(finished.stdout)


def ask(project, line, *checks, tags=""):
    checks = checks or ['Then the response should contain "x"']
    name = f"features/{len([*project.root.glob('features/*')])}.feature"
    project.scenario(f'When the user says "{line}"', *checks, tags=tags, name=name)


def test_what_is_covered_what_is_not_and_what_nobody_asks(project, sample_log):
    for line in ("I forgot my password", "I want to cancel my subscription", "Do you sell pizza?"):
        ask(project, line)
    found = coverage(project, sample_log)
    covered = {each["text"]: each["covered"] for each in found["messages"]}
    assert covered["forgot password"]
    assert covered["please stop my subscription"]
    assert not covered["app keeps crashing"]
    # Of the sample's 97 requests, 14 are about passwords and 13 about cancelling.
    assert found["interval"]["low"] < 27 / 97 < found["interval"]["high"]
    assert found["covered_share"] == pytest.approx(27 / 97, abs=0.1)
    sizes = [topic["requests"] for topic in found["topics"]]
    assert sizes == sorted(sizes, reverse=True)
    assert sum(sizes) == sum(not each["covered"] for each in found["messages"])
    [crashes] = [topic for topic in found["topics"] if "app keeps crashing" in topic["examples"]]
    assert all("app" in example for example in crashes["examples"])
    assert [each["path"] for each in found["unasked_scenarios"]] == ["features/2.feature"]


def test_a_model_whose_vectors_are_all_alike_does_not_cover_everything(
    project, sample_log, monkeypatch
):
    real = embeddings._load(Settings().embedding_model)
    shifted = SimpleNamespace(
        embed=lambda *given, **how: (v + 0.1 for v in real.embed(*given, **how))
    )
    monkeypatch.setattr(embeddings, "_load", lambda name: shifted)
    project.write("anek.config.yaml", "embedding_model: shifted")
    ask(project, "I forgot my password")
    assert coverage(project, sample_log)["covered_share"] == pytest.approx(14 / 97, abs=0.08)


def test_the_gate(project, sample_log):
    ask(project, "I forgot my password")
    codes = [project.anek("coverage", sample_log, "--min-coverage", m).code for m in (3, "60%", 1)]
    assert codes == [0, 1, 2]


def test_rows_that_cannot_be_read_pass_no_gate(project):
    ask(project, "I forgot my password")
    log = project.write("log.csv", "id,text\n1,forgot my password\n" + "2,too,many\n" * 9)
    found = coverage(project, log)
    assert (found["covered_share"], found["interval"]["low"] < 0.1) == (1, True)
    assert project.anek("coverage", log, "--min-coverage", "50").code == 1


def test_a_draft_covers_nothing_yet(project, sample_log):
    ask(project, "I forgot my password", tags="@anek:draft")
    found = coverage(project, sample_log)
    assert found["covered_share"] == 0 < found["share_with_drafts"]


def test_a_log_about_one_thing_can_be_covered(project, write_log):
    ask(project, "Where is my order?")
    texts = ["where is my order", "wheres my order", "where is the order?", "track my order"]
    assert coverage(project, write_log({"text": text} for text in texts))["covered_share"] == 1


def test_messages_that_differ_in_an_id_are_one_topic(project, write_log):
    texts = [*(f"where is order {10**6 + 37 * at}" for at in range(200)), "注文12345を取り消して"]
    found = coverage(project, write_log({"text": text} for text in texts))
    assert [topic["requests"] for topic in found["topics"]] == [200, 1]


def test_one_message_sent_over_and_over_gives_no_narrow_interval(project, write_log):
    ask(project, "where is my parcel")
    found = coverage(project, write_log([{"text": "Track order"}] * 500 + [{"text": "refund"}]))
    assert found["interval"]["high"] - found["interval"]["low"] > 0.5


def test_in_a_tiny_log_one_good_match_does_not_cover_the_rest(project, write_log):
    ask(project, "I forgot my password")
    texts = ["forgot my password", "refund", "do you ship abroad", "the app crashes"]
    assert coverage(project, write_log({"text": text} for text in texts))["covered_share"] == 0.25


def test_answers_are_no_requests_and_unchecked_tools_are_listed(project, write_log):
    said = [
        ("Hi", "How can I help?", []),
        ("Book me a table", "In which city?", ["search"]),
        ("Leeds, near the station", "For 7pm?", []),
        ("Actually can I bring a dog", "Yes. Shall I book?", []),
        ("yes", "Booked. Anything else?", ["book"]),
        ("parking nearby", "There is some.", ["search"]),
    ]
    log = write_log({"chat_id": 1, "user": u, "reply": r, "tools": t} for u, r, t in said)
    ask(project, "I want to book a table", 'Then the agent should use the tool "book"')
    found = coverage(project, log)
    assert [each["text"] for each in found["messages"]] == [said[at][0] for at in (1, 3, 5)]
    assert found["other_messages"] == 3
    assert found["unchecked_tools"] == [{"name": "search", "calls": 2}]


def test_vouched_intents_decide(project, labelled_log):
    ask(project, "Paperwork for my accountant", tags="@invoice")
    found = coverage(project, labelled_log, "--trust-labels")
    assert found["covered_share"] == pytest.approx(1 / 3)
    assert [topic["name"] for topic in found["topics"]] == ["password", "app_crash"]


def test_a_sample_and_bad_rows_are_told(project, sample_log):
    project.write("log.csv", sample_log.read_bytes() + b"1,user,a,b\n")
    output = project.anek("coverage", "log.csv", "--sample", "30", "--seed", "4").output
    assert "random sample" in output
    assert "with seed 4" in output
    assert f"log.csv:{len(sample_log.read_text().splitlines()) + 1}: the row has 4 cells" in output


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "holds no request"), ("a,b\nx y,z w\n", "--text-column"), ("a\0b", "not a text file")],
)
def test_a_file_that_is_no_log_is_refused(project, text, cause):
    finished = project.anek("coverage", project.write("log.csv", text))
    assert (finished.code, cause in finished.output) == (2, True)


def test_unknown_roles_are_pointed_to_their_flag(project):
    log = project.write("log.csv", "role,text\nuser,where is my parcel\nHelpy,On its way\n")
    assert "--agent-role" in project.anek("coverage", log).output


def test_a_log_in_another_language_is_pointed_to_a_multilingual_model(project, sample_log):
    log = project.write("log.txt", "quiero cancelar mi suscripción\nパスワードを忘れました\n")
    assert "multilingual" in project.anek("coverage", log).output
    assert "multilingual" not in project.anek("coverage", sample_log).output


def test_the_page_does_not_replace_the_log(project, sample_log):
    project.write("log.csv", sample_log.read_bytes())
    assert project.anek("coverage", "log.csv", "--html", "log.csv").code == 2


@pytest.mark.parametrize("command", ["coverage", "draft"])
def test_without_the_extra_it_says_how_to_install_it(project, sample_log, command):
    code = "import sys; sys.modules['numpy'] = None; from anek.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", code, command, sample_log], capture_output=True)
    assert (done.returncode, b'pip install "PATH_TO_ANEK[logs]"' in done.stderr) == (2, True)
