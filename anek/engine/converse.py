"""Holds one trial's conversation. No check runs here, so none can steer it."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache

from anek.drivers.protocol import Driver
from anek.engine.backends import Backends
from anek.engine.dialogue import Dialogue
from anek.engine.slots import Halted, Slot, Slots
from anek.engine.task import Task
from anek.errors import AgentFault, Unmeasured
from anek.inputs.python_file import describe_crash
from anek.personas import Persona
from anek.records import (
    Action,
    ErrorPart,
    Fault,
    Scenario,
    Script,
    Step,
    Transcript,
    Turn,
    VoiceKind,
    plain_reply,
)
from anek.steps.acting import chosen
from anek.steps.context import Context
from anek.steps.remembering import fill
from anek.steps.talking import value_to_remember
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
    backends: Backends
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
        self.begin = cache(on_start or (lambda: None))
        # An agent that only stands in, as in an audit, changes no backend and needs no time.
        self.is_real = task.driver is None
        self.driver = task.driver or stage.drivers[trial.agent]
        self.transcript = Transcript(trial=trial.id)
        self.slot = Slot(stage.slots, trial.agent)
        script, turns = self.scenario.script, self.transcript.turns
        self.dialogue = Dialogue(self.driver, script, self.slot, turns, self.begin)
        self.wordings = None if task.wordings is None else list(task.wordings)

    @property
    def context(self) -> Context:
        so_far = self.transcript
        return Context(
            so_far.turns, self.scenario.script, so_far.remembered, backend=so_far.backend
        )

    async def hold(self) -> Transcript:
        try:
            for index, step in enumerate(self.scenario.steps):
                if fault := await self._attempt(step):
                    self.transcript.fault, self.transcript.fault_step = fault, index
                    break
        finally:
            try:
                await self.dialogue.aclose()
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
        values = self.context.values
        intent = fill(action.text, values)
        match action.kind:
            case "say":
                wording = self.wordings.pop(0)
                if first := wording.first_message:
                    await self._send(index, intent, fill(first, values), wording.voice)
                await self._send(index, intent, fill(wording.text, values), wording.voice)
            case "say_exactly":
                await self._send(index, intent, intent, "as_written")
            case "pursue":
                await self._pursue(index, intent, action.max_turns)
            case "choose":
                choice = chosen(self.transcript.turns[-1], intent, int(action.number))
                said = {"intent": choice.text, "sent": choice.text, "voice": "as_written"}
                await self.dialogue.turn(index, lambda to: to.choose(choice), how="clicked", **said)
            case "greet":
                said = {"intent": "", "sent": "", "voice": "as_written"}
                await self.dialogue.turn(index, lambda to: to.greet(), how="opened", **said)
            case "restart":
                await self.dialogue.restart()
            case "wait":
                self.slot.give_up()
                await asyncio.sleep(action.number if self.is_real else 0)
            case "request":
                if self.is_real:
                    await self._ask_backend(index, action)
            case "remember_backend_field" if not self.is_real:
                pass
            case _:
                # In a thread, or a slow regex would count as the time of other trials' agents.
                found = await asyncio.to_thread(value_to_remember, action, self.context)
                self.transcript.remembered[action.name or ""] = found

    async def _ask_backend(self, index: int, action: Action) -> None:
        # With the slot, so that set-up requests keep to --concurrency and stop with the run.
        await self.slot.take()
        self.begin()
        answer = await self.stage.backends.ask(index, action, self.context.values)
        self.transcript.backend.append(answer)
        self.stage.backends.require_success(action, answer, replied=bool(self.transcript.turns))

    async def _pursue(self, index: int, goal: str, max_turns: int) -> None:
        self.transcript.goal_endings[index] = "out_of_turns"
        for taken in range(max_turns):
            self.slot.give_up()
            move = await self.stage.user.move(
                self.stage.personas[self.trial.persona],
                goal=goal,
                knows=fill(self.scenario.script.user_knows, self.context.values),
                turns=[*_given_turns(self.scenario.script), *self.transcript.turns],
                turns_taken=taken,
                max_turns=max_turns,
                repetition=self.trial.repetition,
            )
            if move.text:
                await self._send(index, goal, move.text, "simulated")
                if any(self.transcript.turns[-1].parts(ErrorPart)):
                    self.transcript.goal_endings[index] = "gave_up"
                    return
            if move.ending:
                self.transcript.goal_endings[index] = move.ending
                break
        mark_closing([turn for turn in self.transcript.turns if turn.action == index])

    async def _send(self, index: int, intent: str, text: str, voice: VoiceKind) -> None:
        await self.dialogue.turn(
            index, lambda session: session.send(text), intent=intent, sent=text, voice=voice
        )


def _given_turns(script: Script) -> list[Turn]:
    """The scenario's history, for the simulated user to go on from."""
    pairs: list[list[str]] = []
    for role, text in script.history:
        if role == "user" or not pairs:
            pairs.append([text if role == "user" else "", ""])
        if role == "assistant":
            pairs[-1][1] = f"{pairs[-1][1]}\n{text}".strip()
    return [
        Turn(action=-1, intent=line, sent=line, voice="as_written", **plain_reply(reply))
        for line, reply in pairs
    ]
