"""Has each tool do the work, and checks at the stand-ins that it did."""

import json
import shutil
import socket
import subprocess
from dataclasses import dataclass
from pathlib import Path

from anek.engine.pace import WIDTHS
from benchmarks.speed.measuring import ANEK, Cost, empty_project, environment, measure, require
from benchmarks.speed.stand_ins import Agent, Model, apart
from benchmarks.speed.work import AGENT_SECONDS, GOAL, MODEL_SECONDS, PERSONAS, TURNS, lines_of

JUDGED = f'Then the goal should be achieved with "{GOAL}"'
_PROMPTFOO_FEATURES = (
    *("TELEMETRY", "UPDATE", "SHARING", "SHARE_EMAIL_REQUEST", "REMOTE_GENERATION"),
    *("REDTEAM_REMOTE_GENERATION", "DEBUG_LOG", "ADAPTIVE_SCHEDULER"),
)


def write_suite(project, scenarios, check=JUDGED):
    for name, description in PERSONAS.items():
        persona = {"name": name, "description": description, "traits": [description]}
        project.write(f"personas/{name}.yaml", json.dumps(persona))
    text = [f"@personas:{','.join(PERSONAS)}", "Feature: Orders"]
    for number in range(scenarios):
        text.append(f"  Scenario: Order {number}")
        text += [f'    When the user says "{line}"' for line in lines_of(number)]
        text.append(f"    {check}")
    project.write("features/orders.feature", "\n".join(text))


@dataclass
class Anek:
    wire: str

    def converse(self, project, scenarios, agent, model, at_once):
        write_suite(project, scenarios)
        flags = [] if at_once == WIDTHS[-1] else ["--concurrency", at_once]
        return self.run(project, agent, model, *flags)

    def run(self, project, agent, model, *flags, exit_codes=(0,)):
        """What it cost, how many trials passed, and the latency reported for each reply."""
        model_flags, env = model.reach(self.wire)
        command = [*ANEK, "run", "--agent", agent.url(), *model_flags, *flags]
        cost = measure(command, project.root, env, exit_codes=exit_codes)
        require("the wire", model.wires(), {"anthropic" if self.wire == "claude" else "openai"})
        results = project.results
        turns = [turn for trial in results["trials"] for turn in trial["turns"]]
        return cost, results["summary"]["passed"], {t["reply"]: t["latency_ms"] for t in turns}


@dataclass
class Promptfoo:
    program: str
    lines_per_call: int = 1
    saves_its_run: bool = False

    def version(self):
        with empty_project() as project:
            env = environment(**self._isolated(project))
            asked = ([self.program, "--version"], ["node", "--version"])
            own, node = (subprocess.check_output(c, env=env, text=True).strip() for c in asked)
        return f"promptfoo {own} on Node {node}"

    def converse(self, project, scenarios, agent, model, at_once):
        shutil.copy(Path(__file__).with_name("provider.mjs"), project.root)
        provider = {
            "agent": agent.url(),
            "model": f"{model.url()}/v1/chat/completions",
            "linesPerCall": self.lines_per_call,
        }
        judge = {"apiBaseUrl": f"{model.url()}/v1", "apiKey": "stand-in"}
        config = {
            "prompts": ["{{lines}}"],
            "providers": [{"id": "file://provider.mjs", "config": provider}],
            "defaultTest": {
                "options": {"provider": {"id": "openai:chat:stand-in", "config": judge}},
                "assert": [{"type": "llm-rubric", "value": GOAL}],
            },
            "tests": [
                {"vars": {"lines": "\n".join(lines_of(number)), "persona": persona}}
                for number in range(scenarios)
                for persona in PERSONAS.values()
            ],
        }
        project.write("promptfooconfig.json", json.dumps(config))
        quiet = ["--no-cache", "--no-table", "--no-progress-bar", "--no-share"]
        quiet += [] if self.saves_its_run else ["--no-write"]
        command = [self.program, "eval", "-j", at_once, "-o", "results.json", *quiet]
        cost = measure(command, project.root, self._isolated(project))
        results = json.loads((project.root / "results.json").read_bytes())["results"]
        return cost, results["stats"]["successes"], {}

    def _isolated(self, project):
        """It sends an event home even with telemetry off, so its proxy is a closed port."""
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            closed = f"http://127.0.0.1:{unused.getsockname()[1]}"
        return {f"PROMPTFOO_DISABLE_{feature}": "1" for feature in _PROMPTFOO_FEATURES} | {
            "PROMPTFOO_CONFIG_DIR": str(project.root / "promptfoo"),
            "HTTP_PROXY": closed,
            "HTTPS_PROXY": closed,
            "NO_PROXY": "127.0.0.1",
        }


@dataclass
class Done:
    cost: Cost
    voice_calls: int
    model_calls: int
    most_at_agent: int
    most_at_model: int
    latency_errors_ms: list[float]


def converse(tool, project, scenarios, at_once, *, with_latency=True):
    """One run of the work, against new stand-ins."""
    trials = scenarios * len(PERSONAS)
    with (
        apart(Agent, AGENT_SECONDS * with_latency) as agent,
        apart(Model, MODEL_SECONDS * with_latency) as model,
    ):
        cost, passed, reported = tool.converse(project, scenarios, agent, model, at_once)
        calls, own = model.calls(), agent.own_ms()
        require(f"the count of passes by {tool}", passed, trials)
        require(f"the count of requests to the agent by {tool}", agent.requests(), trials * TURNS)
        require(f"the count of judge calls by {tool}", calls["judge"], trials)
        errors = sorted(abs(latency - own[reply]) for reply, latency in reported.items())
        most = agent.most_at_once(), model.most_at_once()
        return Done(cost, calls["voice"], calls.total(), *most, errors)


def cold(tool, scenarios, at_once, *, with_latency=True):
    with empty_project() as project:
        done = converse(tool, project, scenarios, at_once, with_latency=with_latency)
    require(f"every trial reworded by {tool}", done.voice_calls >= scenarios * len(PERSONAS), True)
    return done
