"""Trials of scenarios that are tagged as drafts: they are counted apart, and decide nothing."""

from collections.abc import Sequence

from anek.analysis.figures import Summary
from anek.analysis.trials import TrialFacts
from anek.errors import counted
from anek.records import DRAFT_TAG, Plan


def accepted(trials: Sequence[TrialFacts]) -> list[TrialFacts]:
    return [trial for trial in trials if not trial.scenario.draft]


def drafts_headline(drafts: Summary) -> str:
    """For a run that holds nothing else."""
    return f"Only drafts ran, so this is no pass: {_passes(drafts)}."


def draft_and_pool_notes(drafts: Summary | None, plan: Plan) -> list[str]:
    notes = []
    if drafts:
        notes.append(f"{_passes(drafts)}. A draft decides nothing until you remove {DRAFT_TAG}.")
    if plan.unmatched:
        scenarios, personas = counted(len(plan.unmatched), "scenario"), ", ".join(plan.pooled)
        notes.append(f"{scenarios} had no trial as {personas}, since no real message matches.")
    return notes


def _passes(drafts: Summary) -> str:
    return f"{drafts.passed:,} of {counted(drafts.total, 'draft trial')} passed"
