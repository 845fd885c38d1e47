"""What `anek compare` does: compares the agents of one saved run, or two saved runs."""

from collections.abc import Sequence

from anek import store
from anek.analysis.comparing.compare import compare_entrants, compare_runs, entrants_of
from anek.analysis.comparing.comparison import Comparison
from anek.commands.run_header import refuse_a_hunt
from anek.config.settings import Settings
from anek.errors import Problem, Refused
from anek.records import Gates

_GATES = ("min_win_rate", "fail_on_regression")


def compare_saved(settings: Settings, references: Sequence[str]) -> Comparison:
    """With no reference, the latest run."""
    if len(references) > 2:
        hint = "To compare more agents, give `anek run` an --agent for each."
        raise Refused(Problem(f"compare takes one run or two, not {len(references)}", hint))
    folders = [store.find_run(settings.results_dir, name) for name in references or ["latest"]]
    if len({folder.resolve() for folder in folders}) < len(folders):
        message = f"both names are the run {folders[0].name}"
        raise Refused(Problem(message, "Name the earlier run, then the later one."))
    for folder in folders:
        refuse_a_hunt(store.load_header(folder), "a comparison")
    # One run at a time, since a large plan takes more room than its facts.
    sides = [entrants_of(store.load_run(folder)) for folder in folders]
    gates = _gates(settings, sides[-1][0].header.gates if sides[-1] else Gates())
    if len(sides) == 2:
        return compare_runs(sides[0], sides[1], gates)
    if len(sides[0]) < 2:
        message = f"run {folders[0].name} has one agent, so there is nothing to compare"
        others = [f.name for f in store.list_runs(settings.results_dir) if f != folders[0]]
        both = f"{others[-1] if others else 'EARLIER_RUN'} {folders[0].name}"
        hint = f"Compare two runs: anek compare {both}\nOr two agents: anek run --agent A --agent B"
        raise Refused(Problem(message, hint))
    return compare_entrants(sides[0], gates)


def _gates(settings: Settings, saved: Gates) -> Gates:
    """Those of the flags or the config, and else the ones that the run was made with."""
    asked = {name: getattr(settings, name) for name in _GATES if name in settings.model_fields_set}
    return saved.model_copy(update=asked)
