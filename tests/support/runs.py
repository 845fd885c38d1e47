"""Synthetic runs of any size, shaped like the ones that the engine saves."""

from dataclasses import dataclass, field
from random import Random

from anek import __version__
from anek.records import (
    BASELINE,
    Action,
    Agent,
    Ending,
    FailureLabel,
    Fault,
    Gates,
    Grading,
    Header,
    Plan,
    Run,
    Scenario,
    Score,
    Script,
    Span,
    Spend,
    Step,
    ToolCall,
    Transcript,
    Trial,
    Turn,
    Usage,
    Verdict,
    plain_reply,
)
from anek.store import RunWriter

PERSONAS = (BASELINE, "maria_garcia", "elderly_user", "gen_z_user", "indian_english")

HOSTILE = (
    '=HYPERLINK("x") </script><img src=x onerror=alert(1)> [/help] [reset link] ]]> '
    "| `tick` *star* &amp; \x1b[31m \x00 \u2028 😀"
)

_DESCRIPTIONS = {
    BASELINE: "The control: lines are sent as written",
    "maria_garcia": "Spanish speaker who mixes in English",
    "elderly_user": "Formal, wordy, unsure of technical terms",
    "gen_z_user": "Lower case, terse, slang and emoji",
    "indian_english": "Formal Indian English",
}
_VOICES = {
    "maria_garcia": lambda line: "Hola, " + line.replace("password", "contraseña") + " por favor",
    "elderly_user": lambda line: f"Good afternoon. I am sorry to trouble you, but {line}.",
    "gen_z_user": lambda line: line.lower().replace("password", "pw") + " pls 😭",
    "indian_english": lambda line: f"Dear team, {line}. Kindly do the needful.",
}
_FAILURE_RATES = {BASELINE: 0.04, "maria_garcia": 0.35, "gen_z_user": 0.18}

# Feature, scenario, what the user says, and the word that a good reply holds.
_TOPICS = [
    ("Password reset", "Forgotten password", "I forgot my password", "reset link"),
    ("Password reset", "Locked account", "My password locked me out", "unlock"),
    ("Billing", "Double charge", "I was charged $42.50 twice on order A-1093", "refund"),
    ("Billing", "Latest invoice", "Where is my invoice for March?", "invoice"),
    ("Account", "Change of email", "I want to use ana@example.com from now on", "confirmation"),
    ("Account", "Close the account", "Please close my account", "closed"),
]
_FOLLOW_UP = "How long will that take?"
_LABELS = [
    ("disobeyed_request", "high", "It did not do what the user asked."),
    ("lack_of_specifics", "medium", "It gives no step that the user could take."),
    ("false_information", "critical", "It denies a service that the knowledge describes."),
    ("repetition", "low", "It repeats its earlier reply."),
]
_BAD_REPLY = "Sorry, I can only help with passwords, accounts and billing."


def make_run(
    scenarios=6,
    personas=PERSONAS,
    agents=("bot",),
    repeat=1,
    *,
    rows=0,
    scores=False,
    spans=False,
    hostile=False,
    errors=0.0,
    gates=None,
    pass_rate=None,
    seed=0,
    outcome=None,
    run_id="20270103-120000-abc123",
):
    """A finished run of `scenarios` scenarios, and then an outline of `rows` dataset rows.

    `outcome(trial, scenario_index)` gives a status, or "crashed" for a fault of the agent, or
    "unfinished". Without it, maria_garcia fails most, later agents fail less, and `errors` is the
    share of trials whose judge broke. `pass_rate` tags every scenario.
    """
    maker = _Maker(Random(seed), scores, spans, HOSTILE if hostile else "")
    planned = [maker.scenario(index, None, pass_rate) for index in range(scenarios)]
    planned += [maker.scenario(scenarios + row, row + 1, pass_rate) for row in range(rows)]
    trials = [
        (index, scenario, _trial(scenario, persona, agent, repetition))
        for index, scenario in enumerate(planned)
        for persona in personas
        for agent in agents
        for repetition in range(1, repeat + 1)
    ]
    plan = Plan(
        scenarios=planned,
        personas={name: _DESCRIPTIONS.get(name, name) + maker.noise for name in personas},
        agents=[Agent(name=name, type="http", target="http://127.0.0.1:8080") for name in agents],
        trials=[trial for _, _, trial in trials],
    )
    models = {"voice": "anthropic/claude-haiku-5-5", "judge": "anthropic/claude-sonnet-5-6"}
    run = Run(
        Header(
            anek_version=__version__,
            id=run_id,
            started_at="2027-01-03T12:00:00.000+00:00",
            models=models,
            gates=gates or Gates(),
            plan=plan,
        )
    )
    for index, scenario, trial in trials:
        place = list(agents).index(trial.agent)
        status = outcome(trial, index) if outcome else maker.draw(trial, index, place, errors)
        if status != "unfinished":
            transcript = maker.transcript(scenario, trial, status, place)
            run.add(transcript)
            run.add(maker.grading(scenario, transcript, status))
    size = len(trials)
    usage = {"input_tokens": 600 * size, "output_tokens": 90 * size, "cost_usd": 0.0011 * size}
    spend = [Spend(role=role, model=model, calls=size, **usage) for role, model in models.items()]
    run.add(Ending(seconds=1.5 + size * 0.09, spend=spend, loop_lag_ms=1.8))
    return run


def save_run(run, results_dir):
    """Saves it as the engine would, less the derived reports, and returns its folder."""
    writer = RunWriter.create(results_dir, run.header)
    for record in [*run.transcripts.values(), *run.gradings.values(), *run.endings]:
        writer.append(record)
    writer.close()
    return writer.folder


def _trial(scenario, persona, agent, repetition):
    return Trial(
        id=f"{scenario.id}-{persona}-{agent}-{repetition}",
        scenario_id=scenario.id,
        persona=persona,
        agent=agent,
        repetition=repetition,
    )


@dataclass
class _Maker:
    random: Random
    scores: bool
    spans: bool
    noise: str
    verdicts: dict = field(default_factory=dict)

    def scenario(self, index, row, pass_rate):
        feature, name, line, word = _TOPICS[index % len(_TOPICS)]
        lap, start = index // len(_TOPICS), 4 if row else 4 + 8 * (index // 2)
        if row:
            feature, name, line = "Questions", "Common questions", f"{line} (case {index})"
        elif lap:
            name = f"{name} {lap + 1}"
        line, word = line + self.noise, word + self.noise
        steps = [
            ("When", f'the user says "{line}"', "says", 0),
            ("Then", f'the response should contain "{word}"', "contains", 0),
            ("When", f'the user says "{_FOLLOW_UP}"', "says", 1),
            ("Then", 'the goal should be achieved with "a clear next step"', "goal", 1),
        ]
        return Scenario(
            id=f"s{index:05}",
            path=f"features/{feature.lower().replace(' ', '_')}.feature",
            line=start,
            feature=feature + self.noise,
            name=name + self.noise,
            row=row,
            tags=["@all_personas"],
            pass_rate=pass_rate,
            script=Script(actions=[Action(kind="say", text=text) for text in (line, _FOLLOW_UP)]),
            steps=[
                Step(
                    keyword=keyword,
                    text=text,
                    line=start + offset,
                    phase=keyword.lower(),
                    kind=kind,
                    args={"text": text.split('"', 1)[1][:-1]},
                    action=action,
                )
                for offset, (keyword, text, kind, action) in enumerate(steps, 1)
            ],
        )

    def draw(self, trial, index, place, errors):
        if self.random.random() < errors:
            return "error"
        chance = _FAILURE_RATES.get(trial.persona, 0.07) * (2.4, 0.3, 0.3)[index % 3] / (1 + place)
        if self.random.random() >= chance:
            return "passed"
        return "crashed" if self.random.random() < 0.1 else "failed"

    def transcript(self, scenario, trial, status, place):
        good = f"Of course. I have sent the {scenario.steps[1].args['text']} details to your email."
        replies = [_BAD_REPLY if status == "failed" else good, "It takes about five minutes."]
        turns, clock = [], 0
        for number, (action, reply) in enumerate(
            zip(scenario.script.actions, replies, strict=True)
        ):
            latency = round(self.random.lognormvariate(6 + 0.2 * place, 0.35), 1)
            said = reply + self.noise
            turns.append(
                Turn(
                    action=number,
                    intent=action.text,
                    sent=_VOICES.get(trial.persona, str)(action.text),
                    voice="as_written" if trial.persona == BASELINE else "lock",
                    start_ms=clock,
                    latency_ms=latency,
                    **(self.inner_work(said, latency) if self.spans else plain_reply(said)),
                )
            )
            clock += latency
        if status != "crashed":
            return Transcript(trial=trial.id, turns=turns)
        broken = turns[0].model_copy(update={"messages": [], "complete": False})
        message = f"the agent answered HTTP 500: request {self.random.getrandbits(32):x} failed"
        fault = Fault(source="agent", message=message + self.noise)
        return Transcript(trial=trial.id, turns=[broken], fault=fault, fault_step=0)

    def inner_work(self, said, latency):
        usage = Usage(input_tokens=420, output_tokens=38, cost_usd=0.0004)
        tool, third = "look_up_account" + self.noise, latency / 3
        call = ToolCall(name=tool, arguments={"id": "A-1093"}, result="active", duration_ms=third)
        return {
            "first_token_ms": latency * 0.7,
            "usage": usage,
            **plain_reply(said, [call]),
            "context": ["Refunds take five working days." + self.noise],
            "spans": [
                Span(kind="model", name="small", start_ms=0, duration_ms=third, usage=usage),
                Span(kind="tool", name=tool, start_ms=third, duration_ms=third),
                Span(kind="model", name="small", start_ms=2 * third, duration_ms=third),
            ],
        }

    def grading(self, scenario, transcript, status):
        fault = transcript.fault
        if status == "error":
            fault = Fault(source="judge", message="the judge gave no valid answer in 3 tries")
        if (scenario.id, status) not in self.verdicts or fault:
            self.verdicts[scenario.id, status] = self.steps(scenario, transcript, status, fault)
        scored = self.scores and status in ("passed", "failed")
        return Grading(
            trial=transcript.trial,
            status="failed" if status == "crashed" else status,
            steps=self.verdicts[scenario.id, status],
            fault=fault,
            **(self.scoring(status == "passed") if scored else {}),
        )

    def steps(self, scenario, transcript, status, fault):
        statuses = {
            "passed": ["passed"] * 4,
            "failed": ["passed", "failed", "passed", "failed"],
            "crashed": ["failed", "not_run", "not_run", "not_run"],
        }.get(status, ["passed", "passed", "passed", status])
        verdicts = []
        for step, own in zip(scenario.steps, statuses, strict=True):
            more = {}
            if fault and own in ("failed", "error"):
                more = {"message": fault.message}
            elif step.kind == "goal" and own in ("passed", "failed"):
                reason = "It names the next step." if own == "passed" else "It offers no help."
                quote = transcript.turns[0].reply
                more = {"message": reason + self.noise, "confidence": 0.9, "quote": quote}
                more |= {"quote_turn": 1, "quote_found": True}
            elif own == "failed":
                more = {"message": f'the reply does not contain "{step.args["text"]}"'}
            shown = {
                key: getattr(step, key) for key in ("keyword", "text", "line", "phase", "kind")
            }
            seen = min(step.action + 1, len(transcript.turns))
            verdicts.append(
                Verdict(**shown, **more, status=own, turns_seen=seen, judged=step.kind == "goal")
            )
        return verdicts

    def scoring(self, good):
        scores = [
            Score(
                metric=metric,
                value=self.random.choice((4, 4, 5, 5, 3) if good else (1, 2, 2, 3)),
                low=1,
                high=5,
                turn=turn,
                rubric="support",
                reason=("It answers the question." if good else "It turns the user away.")
                + self.noise,
            )
            for metric in ("helpfulness", "coherence", "relevance")
            for turn in (1, 2)
        ]
        total = sum((score.value - 1) / 4 for score in scores) / len(scores)
        scores.append(Score(metric="support", rubric="support", value=total))
        scores.append(Score(metric="goal_completion", value=int(good)))
        scores.append(Score(metric="tone", label="warm" if good else "curt"))
        label, severity, reason = self.random.choice(_LABELS)
        failure = FailureLabel(
            label=label,
            severity=severity,
            turn=1,
            reason=reason + self.noise,
            quote=_BAD_REPLY,
            quote_found=True,
        )
        return {
            "scores": scores,
            "failures": [] if good else [failure],
            "labelled_turns": 2,
            "usage": Usage(input_tokens=1200, output_tokens=180, cost_usd=0.0042),
        }
