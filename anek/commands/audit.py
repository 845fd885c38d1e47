"""What `anek audit` does: a run like any other, against bad agents, that is never saved."""

from collections.abc import Mapping
from dataclasses import replace

from anek.analysis.audit import Audit, audit_of
from anek.commands.prepare import Job
from anek.config.settings import Settings, Thresholds
from anek.engine.bad_agents import (
    APOLOGISER,
    BORROWER,
    PARROT,
    BadAgent,
    borrow_replies,
    lent_turns,
)
from anek.engine.needs import count_needs
from anek.engine.pace import WIDTHS
from anek.engine.plan import make_plan, narrow
from anek.engine.project import Project
from anek.engine.task import Task, planned_tasks
from anek.errors import counted
from anek.inputs.text import shown
from anek.llm.protocol import Role
from anek.records import Transcript
from anek.store import find_run, list_runs, load_run


class Auditing:
    """Execute `scheduler`, then conclude. No driver of the user's is ever built."""

    def __init__(self, settings: Settings, borrow_from: str | None = None) -> None:
        # Scores and repeats decide no scenario's verdict, so an audit does not pay for them.
        unscored = {
            "metrics": [],
            "thresholds": Thresholds(),
            "repeat": 1,
            "save": False,
            "reference": None,
        }
        # A bad agent answers at once, so there is no pace to find.
        settings = settings.model_copy(update=unscored | {"concurrency": WIDTHS[-1]})
        self._project = project = Project(settings)
        self._notes: list[str] = []
        self._no_judge = None if settings.skip_judged else self._lack("judge")
        settings.skip_judged |= bool(self._no_judge)

        self._scenarios = project.scenarios(project.personas)
        for scenario in self._scenarios:
            scenario.personas = []  # So it runs once, and its lines are sent as written.
        no_user = self._lack("voice")
        self._left_out = {
            scenario.id: f"a user with a goal needs a model, and {no_user}"
            for scenario in self._scenarios
            if no_user and any(action.kind == "pursue" for action in scenario.script.actions)
        }
        lender, borrowed = self._borrow(borrow_from)
        agents = {a.name: a for a in (PARROT, APOLOGISER, BORROWER) if borrowed or a != BORROWER}
        plan = narrow(
            make_plan(settings, self._scenarios, project.personas, list(agents.values())),
            lambda trial: (
                trial.scenario_id not in self._left_out
                and (trial.agent != BORROWER.name or trial.scenario_id in borrowed)
            ),
        )

        def against_its_bad_agent(task: Task) -> Task:
            agent, trial = agents[task.trial.agent], borrowed.get(task.scenario.id, "")
            turns = lent_turns(lender, trial) if agent == BORROWER else []
            return replace(task, driver=BadAgent(agent, turns))

        stage = project.stage({}, ())
        needs = count_needs(plan, stage, project.grader, offline=settings.offline)
        job = Job(project, plan, None, stage, needs)
        tasks = map(against_its_bad_agent, planned_tasks(plan))
        self.scheduler = job.schedule(job.new_run(), lambda scheduler: scheduler.attempt_all(tasks))

    def conclude(self) -> Audit:
        scrub = self._project.settings.secrets.scrub
        return audit_of(
            self.scheduler.run,
            scrub(self._scenarios),
            left_out=scrub(self._left_out),
            no_judge=scrub(self._no_judge),
            notes=self._notes,
        )

    def _lack(self, role: Role) -> str | None:
        models = self._project.models
        model = models.model(role)
        if self._project.settings.offline:
            return "this audit is offline"
        problem = models.unavailable(model)
        return f"{problem.message} (or pass --model)" if problem else None

    def _borrow(self, reference: str | None) -> tuple[Mapping[str, Transcript], dict[str, str]]:
        """The saved conversations, and which of them each scenario borrows."""
        folder = self._project.settings.results_dir
        if not reference and not list_runs(folder):
            self._notes.append(
                f"The borrower was not tried: {shown(folder)} has no saved reply to borrow. "
                "Run `anek run` first."
            )
            return {}, {}
        saved = load_run(find_run(folder, reference))
        borrowed = borrow_replies(self._scenarios, saved)
        if without := len(self._scenarios) - len(borrowed):
            self._notes.append(
                f"The borrower was not tried on {counted(without, 'scenario')}: run "
                f"{saved.header.id} has no saved reply to borrow that answers something else."
            )
        return saved.transcripts, borrowed
