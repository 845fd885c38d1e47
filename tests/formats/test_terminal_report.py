import io
import re
import shlex
import threading

from rich.cells import cell_len
from rich.console import Console

from anek.analysis.analyse import analyse
from anek.records import BASELINE, Gates, Reply
from anek.report.terminal import progress
from anek.report.terminal.results import print_results
from tests.support.runs import make_run

SAYS = 'When the user says "I forgot my password"'
RESET = 'Then the response should contain "reset"'


def maria_fails(trial, _):
    return "failed" if trial.persona == "maria_garcia" else "passed"


def one_failure():
    run = make_run(1, [BASELINE, "maria_garcia"], outcome=maria_fails)
    trial = run.header.plan.trials[1].id
    return run, run.transcripts[trial], run.gradings[trial]


def squeezed(text):
    return re.sub(" +", " ", text)


def test_a_failure_is_told_step_by_step(project, saved):
    run, transcript, _ = one_failure()
    for turn in transcript.turns:
        turn.latency_ms = 412
    saved(run)
    done = project.anek("report")
    assert done.code == 1
    assert """
✗ Forgotten password as maria_garcia  features/password_reset.feature:4
  ✓ When the user says "I forgot my password"
      typed  Hola, I forgot my contraseña por favor
      agent  Sorry, I can only help with passwords, accounts and billing.  (412 ms)
  ✗ Then the response should contain "reset link"
      why    the reply does not contain "reset link"
  ✓ When the user says "How long will that take?"
      typed  Hola, How long will that take? por favor
      agent  It takes about five minutes.  (412 ms)
  ✗ Then the goal should be achieved with "a clear next step"
      judge  It offers no help.  (90% confident)
      quote  "Sorry, I can only help with passwords, accounts and billing."  (turn 1)
  rerun: anek run features/password_reset.feature:4 --personas maria_garcia --agent bot
""" in done.stdout  # fmt: skip
    for line in (
        "✓ Forgotten password as neutral_baseline",
        "maria_garcia ✗ failed 0 of 1 0% 2 2",
        "2 turns reworded from anek.lock",
        "4 model calls, 2,400 tokens in, 360 out",
        "Cost $0.0044",
        f"Report anek-results/{run.header.id}/report.html",
        f"anek explain {run.header.id}",
    ):
        assert line in squeezed(done.stdout)
    assert "1 of 2 trials passed" in done.stdout.splitlines()[-1]
    assert "\x1b" not in done.output and " \n" not in done.output


def test_an_invented_quote_a_hint_and_a_hidden_plain_line_are_shown(project, saved):
    run, transcript, grading = one_failure()
    grading.steps[3].quote, grading.steps[3].quote_found = "We never said this", False
    grading.steps[1].hint = "Try the word."
    transcript.turns[0].intent = "A line from a doc string"
    saved(run)
    output = squeezed(project.anek("report").output)
    assert '"We never said this" (not in the transcript)' in output
    assert "hint Try the word." in output
    assert "plain A line from a doc string" in output


def test_a_reply_that_was_cut_short_stands_under_its_step(project, saved):
    run = make_run(1, [BASELINE], outcome=lambda *_: "crashed")
    [transcript] = run.transcripts.values()
    transcript.turns[0].messages = Reply("Let me").messages
    saved(run)
    output = project.anek("report").output
    assert re.search(r"✗ When .*\n +agent  Let me  \(cut short at .*\n +why .*HTTP 500", output)


def test_both_attempts_are_shown_even_for_a_pass_in_a_large_run(project, saved):
    run = make_run(6, outcome=lambda *_: "passed")
    transcript = next(iter(run.transcripts.values()))
    transcript.under_load = [transcript.turns[0].model_copy(update={"latency_ms": 7300})]
    saved(run)
    output = project.anek("report").output
    assert "First attempt" in output and "(7.3 s)" in output
    assert output.count("✓ Forgotten password") == 1


def test_passing_trials_of_a_larger_run_need_verbose(project, saved):
    saved(make_run(6, outcome=lambda *_: "passed"))
    assert "When the user says" not in project.anek("report").output
    assert project.anek("report", "--verbose").output.count("✓ Then the goal") == 30


def test_many_failures_are_grouped_and_capped(project, saved):
    run = make_run(120, outcome=lambda *_: "failed")
    for number, grading in enumerate(run.gradings.values()):
        words = "".join(chr(97 + int(digit)) for digit in str(number % 50))
        update = {"text": f"it is {words}", "kind": words}
        grading.steps = [step.model_copy(update=update) for step in grading.steps]
    saved(run)
    output = project.anek("report").output
    assert output.count("rerun: ") == 5
    assert "456 more trials, in 38 other ways" in output
    assert "0 of 600 trials passed" in output
    assert len(output.splitlines()) < 80


def test_the_example_of_a_cause_is_a_failure_that_counts(project, saved):
    def outcome(trial, _):
        return "passed" if trial.persona == BASELINE and trial.repetition > 1 else "failed"

    saved(make_run(1, repeat=6, outcome=outcome, gates=Gates(min_pass_rate=0.5)))
    assert re.findall("--personas (\\S+)", project.anek("report").output) == ["maria_garcia"]


def test_a_huge_reply_is_cut_and_says_so(project, saved):
    run, transcript, _ = one_failure()
    transcript.turns[0].messages = Reply("a\n" * 500_000).messages
    saved(run)
    output = project.anek("report").output
    assert "more characters]" in output and len(output) < 5000


def test_an_unknown_price_is_not_shown_as_free(project, saved):
    run = make_run(1)
    for spend in run.endings[0].spend:
        spend.cost_usd = None
    saved(run)
    assert "Cost unknown" in squeezed(project.anek("report").output)


def test_each_kind_of_figure_appears_and_fits_80_columns():
    gates = Gates(max_persona_gap=0.1, thresholds={"helpfulness": 3})
    run = make_run(12, agents=("old", "new"), repeat=3, scores=True, errors=0.02, gates=gates)
    screen = io.StringIO()
    console = Console(file=screen, force_terminal=True, color_system=None, width=80)
    results = analyse(run)
    print_results(console, results, verbose=True)
    lines = screen.getvalue().splitlines()
    titles = {"Comparison", "Personas", "  How sure this is on new", "Scores", "Failure labels"}
    assert {*titles, "  Who it hits", "Gates"} <= set(lines)
    assert results.comparison.conclusion in " ".join(screen.getvalue().split())
    assert max(cell_len(line) for line in lines if "rerun: " not in line) <= 80


def test_the_rerun_command_runs_just_that_trial(project, bot):
    agent = bot(lambda message: "no" if "two" in message else "reset")
    project.write("features/rows.jsonl", '{"q": "one"}\n{"q": "two"}\n')
    project.write(
        "features/it's here.feature",
        f"""\
        Feature: Rows
          @dataset:rows.jsonl
          Scenario Outline: Ask
            When the user says "<q>"
            {RESET}
        """,
    )
    first = project.anek("run", "--agent", agent.chat, "--repeat", 2)
    failed = [trial["id"] for trial in project.results["trials"] if trial["status"] == "failed"]
    command = re.findall("rerun: (.*)", first.output)[-1]
    assert project.anek(*shlex.split(command)[1:]).code == 1
    assert [trial["id"] for trial in project.results["trials"]] == failed[-1:]


def test_good_bad_good_is_two_of_three_and_flaky(project, bot):
    replies = iter(["reset", "no", "reset"])
    project.scenario(SAYS, RESET)
    done = project.anek("run", "--agent", bot(lambda _: next(replies)).chat, "--repeat", 3)
    assert "2 of 3" in done.output and "flaky" in done.output.lower()


def test_a_log_gets_plain_progress_lines_while_nothing_finishes(monkeypatch):
    monkeypatch.setattr(progress, "LOG_EVERY_SECONDS", 0.01)
    written = threading.Event()

    class Log(io.StringIO):
        def flush(self):
            if "4/10 trials  1 passed  1 failed" in self.getvalue():
                written.set()

    log = Log()
    with progress.Progress(Console(file=log)) as shown:
        shown.start(10, done=2)
        for result in analyse(one_failure()[0]).trials:
            shown.advance(result.status)
        assert written.wait(120)
    assert re.fullmatch(r"4/10 trials  1 passed  1 failed  \d+ s", log.getvalue().splitlines()[-1])
    assert "\x1b" not in log.getvalue() and "\r" not in log.getvalue()


def test_the_answer_on_personas_admits_what_was_not_measured(project, saved):
    saved(make_run(9, outcome=lambda _, index: "passed" if index < 2 else "error"))
    assert "That leaves out 35 trials that could not be measured." in project.anek("report").stdout


def test_a_comparison_stands_before_the_failures(project, saved):
    saved(make_run(6, agents=("old", "new"), outcome=maria_fails))
    output = project.anek("report").stdout
    assert output.lstrip().startswith("Comparison") and "rerun: " in output


def test_an_agent_that_fails_everyone_is_not_called_even_handed(project, saved):
    saved(make_run(6, outcome=lambda *_: "crashed"))
    assert "Personas\n  No trial passed, whoever asked." in project.anek("report").stdout
