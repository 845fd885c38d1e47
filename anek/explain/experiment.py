"""Explains one case by trying it again on the live agent."""

from collections.abc import Sequence

from anek.analysis.wording import whole_step
from anek.engine.scheduler import Scheduler
from anek.engine.slots import Halted
from anek.errors import Unmeasured, counted
from anek.explain.case import FailedCase
from anek.explain.edits import Difference
from anek.explain.search import Search
from anek.judge.questions import yes_or_no
from anek.records import Change, Conclusion, Finding

_SAME_MEANING = (
    "Does the reworded text ask for the same thing as the plain text, with the same facts? "
    "Style, politeness, spelling, grammar and language do not count as differences."
)


class Experiment:
    def __init__(self, case: FailedCase, scheduler: Scheduler) -> None:
        self._case = case
        self._scheduler = scheduler
        self._tries = 0
        self._agent_calls = 0
        self._failing_replies: dict[tuple[str, ...], str] = {}

    async def explain(self, *, budget: int, ask_meaning: bool) -> Finding:
        case = self._case
        if case.scenario.once:
            return self._finding("not_tried", "the scenario is @once, so it is not sent again")
        if case.has_goal:
            return self._finding("not_reworded", "a simulated user spoke, and has no plain line")
        if case.plain == case.worded:
            return self._finding("not_reworded", "the lines were sent as written")
        difference = Difference(case.plain, case.worded)
        search = Search(difference, self._fails, tries_left=budget // len(case.plain))
        try:
            conclusion = await search.conclude()
            finding = self._finding(conclusion, _describe(conclusion, search, budget))
        except Unmeasured as fault:
            finding = self._finding("error", f"{fault.source}: {fault}")
        finding.plain, finding.worded = search.plain, search.worded
        if finding.conclusion == "cause":
            finding.confirmed, finding.smallest = search.confirmed, search.smallest
            finding.failing_lines = difference.apply(search.edits)
            finding.reply = self._failing_replies[tuple(finding.failing_lines)]
            for edit in search.edits:
                plain, worded = difference.sides(edit)
                finding.changes.append(Change(turn=edit.line + 1, plain=plain, worded=worded))
            if ask_meaning:
                await self._weigh_meaning(finding)
        return finding

    async def _fails(self, lines: Sequence[str]) -> bool:
        self._tries += 1
        try:
            attempt = await self._scheduler.attempt(self._case.task(lines, self._tries))
        except Halted as halted:
            raise self._scheduler.stop or halted from None
        transcript, grading = attempt.transcript, attempt.grading
        self._agent_calls += len(transcript.turns)
        if grading.status == "failed":
            turns = transcript.turns
            self._failing_replies[tuple(lines)] = turns[-1].reply if turns else ""
            if not turns and grading.fault:
                raise Unmeasured("setup", grading.fault.message)
        elif grading.status != "passed":
            messages = [verdict.message for verdict in grading.steps if verdict.message]
            fault = grading.fault
            raise Unmeasured(
                fault.source if fault else "judge", fault.message if fault else "; ".join(messages)
            )
        return grading.status == "failed"

    async def _weigh_meaning(self, finding: Finding) -> None:
        question = yes_or_no(
            _SAME_MEANING,
            plain="\n".join(finding.plain_lines),
            reworded="\n".join(finding.worded_lines),
        )
        try:
            (answer,), _ = await self._scheduler.project.grader.judge.ask([question])
        except Unmeasured as fault:
            finding.meaning_reason = f"the judge did not answer: {fault}"
        else:
            finding.same_meaning, finding.meaning_reason = (
                answer.choice == "yes",
                answer.explanation,
            )

    def _finding(self, conclusion: Conclusion, message: str) -> Finding:
        case = self._case
        scenario, step = case.scenario, case.scenario.steps[-1]
        return Finding(
            trial=case.trial.id,
            scenario=scenario.title,
            path=scenario.path,
            line=scenario.row_line or scenario.line,
            persona=case.trial.persona,
            agent=case.trial.agent,
            step=whole_step(step) if step.phase == "then" else step.text,
            conclusion=conclusion,
            message=message,
            plain_lines=case.plain,
            worded_lines=case.worded,
            agent_calls=self._agent_calls,
        )


def _describe(conclusion: Conclusion, search: Search, budget: int) -> str:
    plain, worded, confirmed = (
        f"{tally.failed} of {tally.tries}"
        for tally in (search.plain, search.worded, search.confirmed)
    )
    both = f"the persona's words failed {worded} tries, and the plain words {plain}"
    return {
        "cause": f"failed {confirmed} tries with the change, and {plain} without",
        "plain_fails": f"the plain words fail too ({plain} tries), so the wording is not the cause",
        "not_reproduced": f"could not be reproduced: the persona's words failed {worded} tries",
        "flaky": f"no cause stands out from the noise: {both}",
        "out_of_budget": f"the budget of {counted(budget, 'agent call')} ran out: {both}",
    }[conclusion]
