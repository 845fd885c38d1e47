"""--reference, --confirm and --min-overall-rate, through the CLI."""

import json
import re
import threading
from collections import Counter
from xml.etree import ElementTree

import pytest

from anek.analysis.regression.one_scenario import MOST_TRIES
from tests.support.servers import Response

REFERENCE = ("--reference", "reference.json")
LINES = [f"case {letter}" for letter in "ABCDEFGHIJ"]


def suite(project, lines=LINES, tags=""):
    checks = 'Then the response should contain "ok"\nAnd the response should not contain "secret"'
    checks += '\nAnd the response should contain "bye"'
    scenarios = (f'{tags}\nScenario: {line}\nWhen I say "{line}"\n{checks}\n' for line in lines)
    project.write("features/cases.feature", "Feature: Cases\n" + "\n".join(scenarios))


class Shop:
    """Passes every line, but for those in `script`, whose replies it gives in turn."""

    def __init__(self, project, bot):
        self.script, self._lock, self._times = {}, threading.Lock(), Counter()
        self._project, self._bot = project, bot(self._reply)

    def _reply(self, line):
        with self._lock:
            self._times[line] += 1
            replies = self.script.get(line, ["ok bye"])
            return replies[min(self._times[line], len(replies)) - 1]

    def run(self, *flags, script=None):
        self.script = script or {}
        self._times.clear()
        return self._project.anek("run", "--agent", self._bot.chat, "--offline", *flags)

    def record(self, *flags, repeat=5, script=None):
        return self.run(*REFERENCE, "--update-reference", "--repeat", repeat, *flags, script=script)

    @property
    def extra(self):
        return {line: times - 1 for line, times in self._times.items() if times > 1}


@pytest.fixture
def shop(project, bot):
    suite(project)
    return Shop(project, bot)


def kinds(project):
    return {each["title"]: each["kind"] for each in project.results["reference"]}


def entries(project):
    return json.loads((project.root / "reference.json").read_text())[1:]


def test_known_failures_pass_and_are_shown_as_known(project, shop):
    broken = {"case B": ["no bye"]}
    assert shop.record(script=broken).code == 0
    assert [(e["scenario"], e["passed"]) for e in entries(project)[:2]] == [
        ("case A", {"as written": "5/5"}),
        ("case B", {"as written": "0/5"}),
    ]
    done = shop.run(*REFERENCE, "--junit", "junit.xml", script=broken)
    assert (done.code, shop.extra, kinds(project)) == (0, {}, {"case B": "known"})
    assert "could have caught an outright break in any scenario" in " ".join(done.output.split())
    [skipped] = ElementTree.parse("junit.xml").findall(".//skipped")
    assert skipped.get("message").startswith("Known failure")


def test_a_fixed_scenario_is_announced(project, shop):
    shop.record(script={"case B": ["no bye"]})
    done = shop.run(*REFERENCE)
    assert (done.code, 'Fixed: "case B"' in " ".join(done.output.split())) == (0, True)


@pytest.mark.parametrize("repeat", [1, 5])
def test_a_break_is_confirmed_by_repeating_it_alone(project, shop, repeat):
    shop.record(repeat=repeat)
    assert shop.run(*REFERENCE, script={"case C": ["no bye"]}).code == 1
    assert (list(shop.extra), kinds(project)) == (["case C"], {"case C": "worse"})
    tries = [trial for trial in project.results["trials"] if trial["of"]]
    assert (len(tries), project.results["summary"]["total"]) == (shop.extra["case C"], 10)


def test_a_flake_passes_and_its_verdict_stands(project, shop):
    shop.record()
    done = shop.run(*REFERENCE, "--junit", "junit.xml", script={"case C": ["no bye", "ok bye"]})
    assert (done.code, shop.extra, kinds(project)) == (0, {"case C": 6}, {"case C": "noise"})
    assert project.results["summary"]["failed"] == 1
    assert len(ElementTree.parse("junit.xml").findall(".//testcase")) == 10 + 1
    assert project.anek("report").code == 0
    assert project.anek("judge").code == 0


@pytest.mark.parametrize(
    "replies", [["ok secret bye", "ok bye"], ["no bye", "ok secret bye", "ok bye"]]
)
def test_an_unknown_failure_of_a_negative_check_stands(project, shop, replies):
    shop.record(script={"case C": ["no bye", "ok bye"]})
    assert shop.run(*REFERENCE, script={"case C": replies}).code == 1


@pytest.mark.parametrize("before", [["no bye"], ["ok bye", "no bye"]])
def test_a_known_failure_that_fails_another_check_is_worse(project, shop, before):
    shop.record(script={"case B": before})
    assert shop.run(*REFERENCE, script={"case B": ["no"]}).code == 1
    assert kinds(project) == {"case B": "worse"}


def test_a_new_or_edited_scenario_must_pass_and_a_renamed_one_is_known(project, shop):
    broken = {"case B": ["no bye"], "case Z": ["no bye", "ok bye"]}
    shop.record(script=broken)
    feature = project.root / "features/cases.feature"
    feature.write_text(feature.read_text().replace("Scenario: case B", "Scenario: renamed"))
    assert shop.run(*REFERENCE, script=broken).code == 0
    suite(project, [*LINES, "case Z"])
    assert shop.run(*REFERENCE, "--min-pass-rate", 0, script=broken).code == 1
    assert (kinds(project)["case Z"], shop.extra) == ("new", {})


def test_a_once_scenario_is_undecided_and_not_repeated(project, shop):
    suite(project, tags="@once")
    shop.record()
    assert shop.run(*REFERENCE, "--confirm", script={"case C": ["no bye"]}).code == 3
    assert (shop.extra, kinds(project)) == ({}, {"case C": "undecided"})


def test_what_a_thin_reference_cannot_decide_exits_3_at_the_cap(project, shop):
    suite(project, lines := [f"line {number}" for number in range(120)])
    shop.record(repeat=1, script={line: ["no bye"] for line in lines[60:]})
    done = shop.run(*REFERENCE, script={line: ["no bye"] for line in [lines[0], *lines[68:]]})
    assert (done.code, shop.extra) == (3, {"line 0": MOST_TRIES - 1})


def test_a_reference_that_could_catch_nothing_does_not_pass(project, shop):
    suite(project, ["case A"])
    coin = {"case A": ["no bye", "no bye", "no bye", "no bye", "ok bye"]}
    shop.record(script=coin)
    done = shop.run(*REFERENCE, script=coin)
    assert (done.code, "too thin" in " ".join(done.output.split())) == (3, True)


def test_a_drop_of_the_whole_suite_is_caught_by_more_rounds(project, shop):
    wobbly = ["no bye", *["ok bye"] * 4]
    shop.record(script=dict.fromkeys(LINES[:5], wobbly))
    # Each of the first four clears itself in two tries. From then on, everything fails.
    later = {line: ["no bye", "ok bye", "ok bye", "no bye"] for line in LINES[:4]}
    later |= {line: ["ok bye", "no bye"] for line in LINES[4:]}
    done = shop.run(*REFERENCE, script=later)
    assert (done.code, "Worse overall" in done.output) == (1, True)
    assert "round" in {trial["purpose"] for trial in project.results["trials"]}


def test_a_steady_failure_of_one_wording_is_known_and_not_a_regression(project, bot):
    project.scenario(
        'When I say "I forgot my password, please help"',
        'Then the response should contain "ok"',
        tags="@all_personas",
    )
    first = {}
    agent = bot(lambda line: first.setdefault(line, "no" if len(first) % 3 == 1 else "ok"))
    flags = ("run", "--agent", agent.chat, "--offline", *REFERENCE)
    assert project.anek(*flags, "--update-reference", "--repeat", 5).code == 0
    for repeat in (1, 3):
        assert project.anek(*flags, "--repeat", repeat).code == 0
        assert not any(trial["of"] for trial in project.results["trials"])


def reworded(project, lines=8):
    rows = "".join(f"| {number} |\n" for number in range(10, 10 + lines))
    steps = 'When I say "Can you please show me item <n>?"\nThen the response should contain "ok"'
    outline = f"@persona:gen_z_user\nScenario Outline: Item\n{steps}\nExamples:\n| n |\n{rows}"
    project.write("features/cases.feature", f"Feature: Cases\n{outline}")


def test_a_noisy_agent_is_recorded_often_enough_in_the_words_that_ci_sends(project, bot):
    reworded(project)
    heard, broken = set(), set()

    def reply(line):
        # Item 10 fails by chance when it is first asked, which is in its first wording.
        item = re.search(r"\d+", line)[0]
        is_unlucky = item == "10" and item not in heard
        heard.add(item)
        return "no" if is_unlucky or item in broken else "ok"

    flags = ("run", "--agent", bot(reply).chat, "--offline", "--concurrency", 1, *REFERENCE)
    assert project.anek(*flags, "--update-reference", "--repeat", 5).code == 0
    firsts = sorted(next(iter(entry["passed"].values())) for entry in entries(project))
    assert firsts == ["4/5", *["5/5"] * 7]
    assert (project.anek(*flags).code, kinds(project)) == (0, {})
    broken.add("10")
    assert (project.anek(*flags).code, kinds(project)) == (1, {"Item [row 1]": "worse"})


def test_a_steady_agent_is_recorded_with_no_more_calls(project, bot):
    reworded(project)
    flags = ("--agent", bot(lambda line: "ok").chat, "--offline", *REFERENCE, "--repeat", 5)
    assert project.anek("run", *flags, "--update-reference").code == 0
    assert len(project.results["trials"]) == 40


def test_a_failure_in_words_that_the_reference_lacks_is_not_called_known(project, bot):
    reworded(project)
    broken = set()
    agent = bot(lambda line: "no" if re.search(r"\d+", line)[0] in broken else "ok")
    flags = ("run", "--agent", agent.chat, "--offline", *REFERENCE)
    project.anek(*flags, "--update-reference", "--repeat", 5)
    known = [{**entry, "passed": {"1:000000": "5/5"}} for entry in entries(project)]
    known[0]["passed"]["2:000000"] = "0/1"
    project.write("reference.json", json.dumps([{"anek_reference": 2}, *known]))
    broken.add("10")
    done = project.anek(*flags)
    assert (done.code, kinds(project)) == (3, {"Item [row 1]": "undecided"})
    assert "Its words are new" in " ".join(done.output.split())


def test_an_update_keeps_what_it_did_not_select_and_drops_what_was_edited(project, shop):
    shop.record()
    suite(project, [*LINES[:9], "case K"])
    shop.record("--name", "case K", repeat=2)
    assert len(entries(project)) == 11
    shop.record(repeat=2)
    assert [entry["scenario"] for entry in entries(project)] == [*LINES[:9], "case K"]


def test_an_update_refuses_a_dead_agent_errors_and_other_peoples_files(project, shop):
    shop.record()
    before = entries(project)
    assert shop.record(script={line: [Response({}, 503)] for line in LINES}).code == 1
    project.write("steps.py", "import anek\n@anek.step('it breaks')\ndef breaks(context): 1 / 0\n")
    project.write("anek.config.yaml", "plugins: [steps.py]")
    project.scenario('When I say "x"', "Then it breaks")
    assert shop.record().code == 3
    assert entries(project) == before
    for flags in (["--shard", "1/2"], ["--fail-fast"], ["--reference", "steps.py"]):
        assert shop.record(*flags).code == 2


@pytest.mark.parametrize(
    ("old", "new"),
    [('"5/5"', '"6/5"'), ('"5/5"', '"5"'), ('"key"', '"kee"'), ('{"file"', "<<<<<<< ")],
)
def test_a_damaged_reference_is_refused_at_its_line(project, shop, old, new):
    assert "--update-reference" in shop.run(*REFERENCE).output
    shop.record()
    file = project.root / "reference.json"
    file.write_text(file.read_text().replace(old, new, 1))
    done = shop.run(*REFERENCE)
    assert (done.code, "reference.json:3" in done.output) == (2, True)
    assert ("merge conflict" in done.output) == new.startswith("<")


@pytest.mark.parametrize(("replies", "code"), [(["no bye"], 1), (["no bye", "ok bye"], 0)])
def test_shards_follow_up_their_own_and_the_merge_decides(project, shop, replies, code):
    for part in (1, 2):
        shop.run("--repeat", 5, "--shard", f"{part}/2", "--results-dir", "first")
    assert project.anek("report", "first", *REFERENCE, "--update-reference").code == 0
    assert {entry["passed"]["as written"] for entry in entries(project)} == {"5/5"}
    for part in (1, 2):
        flags = ("--shard", f"{part}/2", "--results-dir", "second")
        assert shop.run(*REFERENCE, *flags, script={"case C": replies}).code == 0
    assert project.anek("report", "second").code == code


def test_a_shard_killed_before_its_follow_up_is_not_merged(project, shop):
    shop.record()
    shop.run(*REFERENCE, "--shard", "1/1")
    records = project.run_folder / "records.jsonl"
    records.write_text("".join(records.read_text().splitlines(keepends=True)[:-1]))
    done = project.anek("report")
    assert (done.code, "--resume" in done.output) == (2, True)
    assert project.anek("run", "--resume").code == project.anek("report").code == 0


def test_a_merge_claims_only_what_one_round_could_catch(project, shop):
    def smallest_drop():
        return int(re.search(r"a drop of (\d+) points", project.results["gates"][0]["message"])[1])

    shop.record(script=dict.fromkeys(LINES, ("no bye", "ok bye")))
    shop.run(*REFERENCE)
    whole = smallest_drop()
    for part in (1, 2):
        shop.run(*REFERENCE, "--shard", f"{part}/2", "--results-dir", "parts")
    project.anek("report", "parts")
    assert smallest_drop() > whole


def test_a_rerun_of_failures_is_not_recorded_by_report(project, shop):
    shop.record()
    before = entries(project)
    shop.run("--repeat", 5, script={"case B": ["no bye", "ok bye"]})
    shop.run("--failed", script={"case B": ["no bye"]})
    done = project.anek("report", *REFERENCE, "--update-reference")
    assert (done.code, entries(project)) == (2, before)


def test_resume_finishes_the_follow_up(project, shop):
    shop.record()
    shop.run(*REFERENCE, script={"case C": ["no bye"]})
    records = project.run_folder / "records.jsonl"
    lines = records.read_text().splitlines(keepends=True)
    second_try = [n for n, line in enumerate(lines) if '"addition"' in line][1]
    records.write_text("".join(lines[:second_try]))
    assert project.anek("report").code == 3
    assert project.anek("run", "--resume").code == 1
    ids = [trial["id"] for trial in project.results["trials"]]
    assert len(ids) == len(set(ids))


@pytest.mark.parametrize(("least", "code"), [(80, 0), (81, 1)])
def test_the_overall_rate_allows_failures_up_to_it(shop, least, code):
    broken = dict.fromkeys(LINES[:2], ("no",))
    assert shop.run("--min-overall-rate", least, script=broken).code == code


def test_the_overall_rate_does_not_cover_a_dead_agent(shop):
    dead = {line: [Response({}, 503)] for line in LINES}
    assert shop.run("--min-overall-rate", 0, script=dead).code == 1


@pytest.mark.parametrize(("fails", "label"), [(99, "personas"), (1, "flaky")])
def test_confirm_turns_too_little_evidence_into_an_answer(project, bot, fails, label):
    plain = "Hello, I forgot my password, please help me"
    agent = bot(lambda line: "no" if line != plain and agent.heard.count(line) <= fails else "ok")
    tags = "@personas:neutral_baseline,gen_z_user"
    project.scenario(f'When I say "{plain}"', 'Then the response should contain "ok"', tags=tags)
    done = project.anek("run", "--agent", agent.chat, "--offline", "--confirm")
    assert (done.code, project.results["scenarios"][0]["blame"]["kind"]) == (1, label)
    assert len(set(agent.heard)) == 2


@pytest.mark.parametrize(
    ("replies", "flags", "code"),
    [(["no"], [], 3), (["no"], ["--confirm"], 1), (["no", "ok bye"], ["--confirm"], 0)],
)
def test_a_flip_between_agents_is_a_regression_only_once_confirmed(
    project, bot, shop, replies, flags, code
):
    old = bot(lambda _: "ok bye")
    gates = ("--fail-on-regression", "--min-pass-rate", 0, *flags)
    shop.script = {"case C": replies}
    done = project.anek("run", "--agent", old.chat, "--agent", shop._bot.chat, *gates)
    assert done.code == code, done.output
    assert flags or (len(old.heard) == 10 and "--confirm" in done.output)
