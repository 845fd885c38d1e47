"""Every metric and rubric that a run can name: built in, from YAML and from Python."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from types import ModuleType

from anek.config.settings import Settings
from anek.errors import Problem, Problems, Refused, did_you_mean
from anek.inputs.validation import fold_name
from anek.judge.custom import python_metrics
from anek.judge.metrics import Metric, Total, WeightedMetric, judged_metric
from anek.rubrics import Criterion, RubricFile, load_builtin_rubrics, load_rubrics

GOLDEN_RUBRIC = "golden_answer"
# This file only holds metrics: their sum is not a rubric on offer.
_REPLY_METRICS = "replies"


@dataclass
class Catalogue:
    metrics: dict[str, Metric]
    rubrics: dict[str, Total]
    builtin: list[Metric | Total]
    """What `all` stands for."""

    def find(self, name: str) -> Metric | Total:
        if found := self.metrics.get(fold_name(name)) or self.rubrics.get(fold_name(name)):
            return found
        for metric in self.metrics.values():
            if metric.rubric and fold_name(name) == f"{metric.rubric}.{metric.name}":
                return metric
        shared = [known for known in self.metrics if known.endswith(f".{fold_name(name)}")]
        if shared:
            hint = f"Write one of: {', '.join(shared)}"
            raise Refused(Problem(f'"{name}" could be more than one metric', hint))
        hint = did_you_mean(fold_name(name), [*self.metrics, *self.rubrics])
        raise Refused(Problem(f'unknown metric "{name}"', hint))

    def rubric(self, name: str) -> Total:
        if found := self.rubrics.get(fold_name(name)):
            return found
        hint = did_you_mean(fold_name(name), self.rubrics) + "\nRubrics are YAML files in rubrics/."
        if fold_name(name) in self.metrics:
            hint = f'It is one metric. Write: the "{name}" score should be at least ...'
        raise Refused(Problem(f'unknown rubric "{name}"', hint))


def load_catalogue(settings: Settings, plugins: Iterable[ModuleType]) -> Catalogue:
    problems = Problems()
    files: list[RubricFile] = []
    python: list[Metric] = []
    with problems.gather():
        files = load_rubrics(settings)
    for metric in python_metrics(plugins):
        if any(metric.name == other.name for other in python):
            message = f'two Python metrics are named "{metric.name}"'
            problems.append(settings.problem(("plugins",), message, "Rename one."))
        python.append(metric)
    problems.refuse_if_any()
    return build_catalogue(files, python)


def build_catalogue(files: Iterable[RubricFile] = (), python: Sequence[Metric] = ()) -> Catalogue:
    problems = Problems()
    builtin = {file.name: _total(file, {}, problems) for file in load_builtin_rubrics()}
    standard = [part.metric for total in builtin.values() for part in total.parts]
    reusable = {metric.name: metric for metric in (*standard, *python)}
    own = {file.name: _total(file, reusable, problems) for file in files}
    problems.refuse_if_any()

    owners = dict.fromkeys(python, "python") | {
        part.metric: total.name
        for total in own.values()
        for part in total.parts
        if part.metric not in standard and part.metric not in python
    }
    reply_metrics = [part.metric for part in builtin.pop(_REPLY_METRICS).parts]
    rubrics = builtin | own
    for total in (*builtin.values(), *own.values()):
        for metric, *_ in () if total.is_one_metric else total.parts:
            if total.name in builtin or owners.get(metric) == total.name:
                metric.rubric = metric.rubric or total.name
    _name_apart(owners, standard, rubrics.values())
    metrics = {metric.name: metric for metric in (*standard, *owners)}
    return Catalogue(metrics, rubrics, [*reply_metrics, rubrics["overall_score"]])


def _total(file: RubricFile, reusable: dict[str, Metric], problems: Problems) -> Total:
    parts = []
    for index, criterion in enumerate(file.rubric.criteria):
        metric = judged_metric(criterion) if criterion.description else reusable.get(criterion.name)
        at = ("criteria", index)
        if metric is None:
            message = f'"{criterion.name}" has no description, and is no built-in or Python metric'
            hint = f'Add a line "description: ...". {did_you_mean(criterion.name, reusable)}'
            problems.append(file.document.problem(at, message, hint))
        elif mistake := _mistake_in_part(criterion, metric):
            problems.append(file.document.problem(at, f'"{criterion.name}" {mistake}'))
        else:
            parts.append(WeightedMetric(metric, criterion.weight, criterion.minimum))
    return Total(file.name, parts)


def _mistake_in_part(criterion: Criterion, metric: Metric) -> str | None:
    weighted = "weight" in criterion.model_fields_set and criterion.weight
    if not metric.numeric and (weighted or criterion.minimum is not None):
        return 'cannot count towards the total until each label has a value, as in "warm: 1"'
    if criterion.minimum is not None and not metric.low <= criterion.minimum <= metric.high:
        return f"has a minimum outside its scale of {metric.low:g} to {metric.high:g}"
    return None


def _name_apart(owners: dict[Metric, str], standard: list[Metric], totals: Iterable[Total]) -> None:
    """Gives each metric one name of its own. The user's keeps a name that a built-in also has."""
    taken = {total.name for total in totals if not total.is_one_metric}
    uses = Counter(metric.name for metric in owners)
    for metric in standard:
        if metric.name in taken or metric.name in uses:
            metric.name = f"builtin.{metric.name}"
    for metric, owner in owners.items():
        if metric.name in taken or uses[metric.name] > 1:
            metric.name = f"{owner}.{metric.name}"
