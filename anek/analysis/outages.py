"""An agent that is down. Its failures are equal for all, so it would pass any relative gate."""

from collections.abc import Sequence

from anek.analysis.figures import Gate
from anek.analysis.trials import TrialFacts, grouped
from anek.analysis.wording import listed
from anek.errors import counted


def outage(trials: Sequence[TrialFacts]) -> str | None:
    """Of one agent: a sentence, if it left most of the trials of some persona unanswered."""
    by_persona = grouped((t for t in trials if t.held is not None), lambda trial: trial.persona)
    silent = {
        persona: own
        for persona, own in by_persona.items()
        if sum(trial.unanswered for trial in own) * 2 > len(own)
    }
    if not silent:
        return None
    hit = [trial.unanswered for own in silent.values() for trial in own]
    whom = "" if len(silent) == len(by_persona) else f" as {listed(list(silent))}"
    return f"It gave no answer in {sum(hit):,} of {counted(len(hit), 'trial')}{whom}."


def outage_gate(agent: str, what_happened: str) -> Gate:
    message = f"{what_happened} No allowance covers that."
    return Gate("answered", "The agent answers", agent, "failed", message)
