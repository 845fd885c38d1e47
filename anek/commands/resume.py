"""Goes on from a saved run: --resume finishes it, and --failed tries its failures anew."""

from collections.abc import Mapping
from typing import Any

from anek.commands.prepare import prepare, refuse_if_all_skipped
from anek.commands.run_header import locate_run, reopen
from anek.engine.plan import narrow, without_agent
from anek.engine.project import Project
from anek.engine.scheduler import Scheduler
from anek.errors import Problem, Refused, counted
from anek.flags import FLAGS
from anek.records import Plan, Trial
from anek.store import RunWriter, load_run


def resume(reference: str | None, flags: Mapping[str, Any]) -> Scheduler:
    folder = locate_run(reference, flags)
    writer = RunWriter.reopen(folder)
    try:
        run = writer.run
        settings = reopen(run.header, flags)
        writer.secrets = settings.secrets
        _refuse_changed_flags(run.header.flags, flags)

        def unsettled(plan: Plan) -> Plan:
            saved = run.header.plan
            planned = {trial.id for trial in saved.trials}
            same = narrow(plan, lambda trial: trial.id in planned)
            if (
                same.trials != saved.trials
                or settings.secrets.scrub(same.scenarios) != saved.scenarios
            ):
                message = f"the features, personas or agents have changed since run {run.header.id}"
                hint = "Undo the change, or start a new run. `anek judge` applies edited checks."
                raise Refused(Problem(message, hint))
            return narrow(same, lambda trial: not run.is_settled(trial.id))

        return prepare(Project(settings), revise=unsettled).schedule(writer)
    except BaseException:
        writer.close()
        raise


def rerun_failures(flags: Mapping[str, Any], run_id: str | None) -> Scheduler:
    earlier = load_run(locate_run(None, flags))
    failed = [
        trial
        for trial in earlier.header.plan.trials
        if earlier.status(trial.id) in ("failed", "error")
    ]
    if not failed:
        raise Refused(Problem(f"nothing failed in the latest run, {earlier.header.id}"))
    ids, turns = {trial.id for trial in failed}, set(map(without_agent, failed))
    agents = {agent.name for agent in earlier.header.plan.agents}

    def failed_before(trial: Trial) -> bool:
        return trial.id in ids if trial.agent in agents else without_agent(trial) in turns

    def failures(plan: Plan) -> Plan:
        plan = narrow(plan, failed_before)
        gone = len(turns - set(map(without_agent, plan.trials)))
        if not plan.trials or (
            gone and not any(FLAGS[name].group in ("selection", "plan") for name in flags)
        ):
            message = f"the plan no longer holds {counted(gone, 'failed trial')} of the latest run"
            raise Refused(Problem(message, "Was a scenario renamed? Run without --failed."))
        return plan

    settings = reopen(earlier.header, flags, without=("shard",))
    settings.drop_comparing_gates()
    job = prepare(Project(settings), revise=failures)
    refuse_if_all_skipped(settings, job.plan.scenarios, job.project.registry)
    return job.schedule(job.new_run(run_id, [earlier.header.id]))


def _refuse_changed_flags(saved: Mapping[str, Any], given: Mapping[str, Any]) -> None:
    fixed = [*(flag.name for flag in FLAGS.values() if flag.lasts == "fixed"), "save"]
    if changed := [name for name in fixed if name in given and given[name] != saved.get(name)]:
        names = ", ".join(name.replace("_", "-") for name in changed)
        hint = "A resumed run keeps its plan, models and gates. To change them, start a new run."
        raise Refused(Problem(f"--resume cannot change: {names}", hint))
