"""Explains one case by trying it again on the live agent."""

from collections.abc import Sequence

from anek.analysis.wording import whole_step
from anek.errors import Unmeasured, counted
from anek.explain.case import FailedCase
from anek.explain.difference import Difference
from anek.explain.search import Search
from anek.explain.trying import NoAnswer, Tries
from anek.records import Conclusion, Finding
from anek.voice.meaning import MeaningCheck, Rewording


class Experiment:
    """`vouched`: the whole wordings are known to be fair, by other terms than the usual check's."""

    def __init__(
        self,
        case: FailedCase,
        difference: Difference,
        tries: Tries,
        meaning: MeaningCheck | None,
        *,
        vouched: bool = False,
    ) -> None:
        self._case, self._tries, self._meaning, self._vouched = case, tries, meaning, vouched
        self._search = Search(difference, tries, self._is_faithful if meaning else None)
        self._differences: dict[Rewording, str | None] = {}
        self._judge_fault = ""
        self.never_answered = False
        """No line of this scenario has had a reply, in the run or since."""

    async def explain(self, budget: int) -> Finding:
        case, search = self._case, self._search
        if case.scenario.once:
            return self._finding("not_tried", "the scenario is @once, so it is not sent again")
        if case.has_goal:
            return self._finding("not_reworded", "a simulated user spoke, and has no plain line")
        if not case.is_reworded:
            return self._finding("not_reworded", "the lines were sent as written")
        try:
            conclusion = await search.conclude()
            await self._tries.require_an_answer()
        except Unmeasured as fault:
            self.never_answered = isinstance(fault, NoAnswer) and not self._tries.once_answered
            return self._finding("error", str(fault))
        finding = self._finding(conclusion, _describe(conclusion, search, budget))
        if conclusion == "cause":
            await self._name_the_cause(finding)
        return finding

    async def _name_the_cause(self, finding: Finding) -> None:
        search, lines = self._search, self._search.failing_lines
        finding.confirmed, finding.smallest = search.confirmed, search.smallest
        finding.failing_lines = lines
        finding.reply = self._tries.failing_replies[tuple(lines)]
        for edit in search.edits:
            part = search.difference.lines[edit.line].parts[edit.part]
            finding.changes.append(part.change(self._case.lines[edit.line].turn))
        if self._meaning and (pairs := self._pairs(lines)):
            found = await self._check(pairs)
            finding.same_meaning = None if found is None else not found
            finding.meaning_reason = self._judge_fault if found is None else "; ".join(found)

    async def _is_faithful(self, lines: Sequence[str]) -> bool:
        found = await self._check(self._pairs(lines))
        if found is None:
            # A rule voice's edits keep the meaning by design. An alignment relied on the check.
            changed = (line for line in self._case.lines if line.plain != line.worded)
            return all(line.voice == "rules" for line in changed)
        return not found

    def _pairs(self, lines: Sequence[str]) -> list[Rewording]:
        typed = self._case.lines
        return [
            Rewording(line.plain, text, tuple(earlier.plain for earlier in typed[:at]))
            for at, (line, text) in enumerate(zip(typed, lines, strict=True))
            if text != line.plain
            and not (text == line.worded and (self._vouched or line.voice == "real"))
        ]

    async def _check(self, pairs: Sequence[Rewording]) -> list[str] | None:
        """How those wordings change the meaning. None if the judge does not say."""
        assert self._meaning
        if (new := [pair for pair in pairs if pair not in self._differences]) and self._judge_fault:
            return None
        try:
            self._differences |= zip(new, await self._meaning.differences(new), strict=True)
        except Unmeasured as fault:
            self._judge_fault = f"the judge did not answer: {fault}"
            return None
        return [found for pair in pairs if (found := self._differences[pair])]

    def _finding(self, conclusion: Conclusion, message: str) -> Finding:
        case, search = self._case, self._search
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
            plain_lines=search.difference.plain,
            worded_lines=search.difference.worded,
            plain=search.plain,
            worded=search.worded,
            agent_calls=self._tries.agent_calls,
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
