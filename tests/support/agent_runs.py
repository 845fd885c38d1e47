"""Runs a scenario against one configured agent, through the CLI."""

import yaml


def configure(project, agent, **top):
    text = yaml.safe_dump({"agents": {"bot": agent}, "offline": True, **top}, sort_keys=False)
    project.write("anek.config.yaml", text.encode())


def says(*lines):
    return [f'When the user says exactly "{line}"' for line in lines]


def converse(project, agent, *steps, flags=()):
    """By default it says "hi", with a check that any reply passes."""
    if agent:
        configure(project, agent)
    steps = steps or says("hi")
    if not any(step.startswith("Then") for step in steps):
        steps = [*steps, 'Then the response should not contain "forbidden"']
    project.scenario(*steps)
    return project.anek("run", *flags)


def trial_of(project):
    [trial] = project.results["trials"]
    return trial


def turns_of(project):
    return trial_of(project)["turns"]


def replies_of(project):
    return [turn["reply"] for turn in turns_of(project)]


def fault_of(project):
    return trial_of(project)["fault"]["message"]


def untimed_ms(project):
    """How much of the first turn was not latency. A slow machine can only add to it."""
    first, second, *_ = project.results["trials"][0]["turns"]
    return round(second["start_ms"] - first["start_ms"] - first["latency_ms"]) + 1
