"""Holds one trial's conversation. No check runs here, so none can steer it."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from time import perf_counter

from anek.drivers.protocol import Driver, Session
from anek.engine.own_load import OWN_QUEUE
from anek.engine.slots import Halted, Slot, Slots
from anek.engine.task import Task
from anek.errors import AgentFault, Unmeasured, shorten
from anek.inputs.python_file import describe_crash
from anek.personas import Persona
from anek.records import (
    Action,
    ChoicePart,
    ErrorPart,
    Fault,
    HandoffPart,
    LinkPart,
    Reply,
    Scenario,
    Step,
    Transcript,
    Turn,
    VoiceKind,
)
from anek.steps.remembering import fill, remember
from anek.steps.typography import is_blank
from anek.voice.closing import mark_closing
from anek.voice.simulated_user import SimulatedUser
from anek.voice.voice import Voice


def spoken_lines(scenario: Scenario) -> tuple[str, ...]:
    """The lines that the voice rewords."""
    return tuple(action.text for action in scenario.script.actions if action.kind == "say")


@dataclass
class Stage:
    """What the conversations of one run share."""

    personas: Mapping[str, Persona]
    drivers: Mapping[str, Driver]
    voice: Voice
    user: SimulatedUser
    slots: Slots
    stop: Unmeasured | None = None
    """The first fault that makes every further conversation pointless."""
    _health: dict[tuple[str, str], asyncio.Task[str | None]] = field(default_factory=dict)

    async def converse(self, task: Task, on_start: Callable[[], object] | None) -> Transcript:
        """Every fault ends up in the transcript. Raises Halted if it never got to start.

        `on_start` is called just before anything reaches the agent.
        """
        return await _Conversation(self, task, on_start).hold()

    async def require_health(self, driver: Driver, url: str) -> None:
        agent = driver.agent.name
        if (agent, url) not in self._health:
            self._health[agent, url] = asyncio.create_task(self._ask_health(driver, url))
        if trouble := await self._health[agent, url]:
            raise AgentFault(trouble)

    async def _ask_health(self, driver: Driver, url: str) -> str | None:
        async with self.slots.free:
            try:
                await driver.check_health(url)
            except AgentFault as fault:
                return str(fault)
        return None


class _Conversation:
    def __init__(self, stage: Stage, task: Task, on_start: Callable[[], object] | None) -> None:
        self.stage = stage
        self.trial = trial = task.trial
        self.scenario = task.scenario
        self.on_start = on_start
        self.driver = task.driver or stage.drivers[trial.agent]
        self.transcript = Transcript(trial=trial.id)
        self.slot = Slot(stage.slots, trial.agent)
        self.closing = AsyncExitStack()
        self.session: Session | None = None
        self.wordings = None if task.wordings is None else list(task.wordings)
        self.started = 0.0

    async def hold(self) -> Transcript:
        try:
            for index, step in enumerate(self.scenario.steps):
                if fault := await self._attempt(step):
                    self.transcript.fault, self.transcript.fault_step = fault, index
                    break
        finally:
            try:
                await self.closing.aclose()
            except Unmeasured as fault:
                # The driver disowns the whole conversation, so none of it may be scored.
                self.transcript.fault = Fault(source=fault.source, message=str(fault))
                phases = [step.phase for step in self.scenario.steps]
                self.transcript.fault_step = phases.index("when")
            except Exception as error:
                message = f"the session could not be closed: {describe_crash(error)}"
                self.transcript.fault = self.transcript.fault or Fault(
                    source="anek", message=message
                )
            finally:
                self.slot.give_up()
        return self.transcript

    async def _attempt(self, step: Step) -> Fault | None:
        try:
            if step.kind == "available":
                self.slot.give_up()
                await self.stage.require_health(self.driver, step.args["url"])
            elif step.phase == "when":
                await self._act(step.action, self.scenario.script.actions[step.action])
        except AgentFault as fault:
            return Fault(source="agent", message=str(fault), timed_out=fault.timed_out)
        except Unmeasured as fault:
            if fault.stops_run:
                self.stage.stop = self.stage.stop or fault
            return Fault(source=fault.source, message=str(fault))
        except Halted:
            raise
        except Exception as error:
            # One trial's surprise must not cost the others their results.
            return Fault(source="anek", message=f"anek broke: {describe_crash(error)}")
        return None

    async def _act(self, index: int, action: Action) -> None:
        if self.wordings is None:
            # All lines are worded before a slot is taken, so that no slot waits on the voice.
            lines = spoken_lines(self.scenario)
            self.wordings = list(
                await self.stage.voice.word(
                    self.stage.personas[self.trial.persona], lines, self.trial.repetition
                )
                if lines
                else ()
            )
        remembered = self.transcript.remembered
        intent = fill(action.text, remembered)
        if action.kind == "say":
            wording = self.wordings.pop(0)
            await self._send(index, intent, fill(wording.text, remembered), wording.voice)
        elif action.kind == "say_exactly":
            await self._send(index, intent, intent, "as_written")
        elif action.kind == "pursue":
            await self._pursue(index, intent, action.max_turns)
        # In a thread, or a slow regex would count as the time of other trials' agents.
        elif found := await asyncio.to_thread(
            remember, action.text, self.transcript.turns[-1].reply
        ):
            remembered[action.name or ""] = found
        else:
            raise AgentFault(f'nothing in the reply matches "{shorten(action.text, 200)}"')

    async def _pursue(self, index: int, goal: str, max_turns: int) -> None:
        self.transcript.goal_endings[index] = "out_of_turns"
        for taken in range(max_turns):
            self.slot.give_up()
            move = await self.stage.user.move(
                self.stage.personas[self.trial.persona],
                goal=goal,
                knows=fill(self.scenario.script.user_knows, self.transcript.remembered),
                turns=self.transcript.turns,
                turns_taken=taken,
                max_turns=max_turns,
                repetition=self.trial.repetition,
            )
            if move.text:
                await self._send(index, goal, move.text, "simulated")
            if move.ending:
                self.transcript.goal_endings[index] = move.ending
                break
        mark_closing([turn for turn in self.transcript.turns if turn.action == index])

    async def _send(self, index: int, intent: str, text: str, voice: VoiceKind) -> None:
        await self.slot.take()
        if self.session is None:
            if self.on_start:
                self.on_start()
            self.started = perf_counter()
            script = self.scenario.script
            opening = self.driver.session(script.headers, script.fields)
            self.session = await self.closing.enter_async_context(opening)
        sent_at = perf_counter()

        def record(reply: Reply, *, complete: bool) -> None:
            turn = Turn(
                action=index,
                intent=intent,
                sent=text,
                voice=voice,
                complete=complete,
                queued_ms=queued.ms,
                start_ms=round((sent_at - self.started) * 1000, 1),
                **(vars(reply) | {"latency_ms": round(reply.latency_ms, 1)}),
            )
            self.transcript.turns.append(turn)

        try:
            with self.slot.requesting() as queued:
                reply = await self.session.send(text)
            if error := next(reply.parts(ErrorPart), None):
                raise AgentFault(error.text, partial=reply)
            if _is_empty(reply):
                raise AgentFault("the agent's reply is empty", partial=reply)
        except (AgentFault, Unmeasured) as fault:
            partial = fault.partial if isinstance(fault, AgentFault) else ""
            came = Reply(partial) if isinstance(partial, str) else partial
            came.latency_ms = came.latency_ms or (perf_counter() - sent_at) * 1000
            record(came, complete=False)
            if isinstance(fault, AgentFault) and fault.timed_out and queued.ms:
                raise Unmeasured("setup", f"{fault}: {OWN_QUEUE}") from None
            raise
        record(reply, complete=True)


def _is_empty(reply: Reply) -> bool:
    shown = (ChoicePart, LinkPart, HandoffPart)
    return is_blank(reply.text) and not any(next(reply.parts(kind), None) for kind in shown)
