"""The example pipelines and the completion scripts, run in real shells."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from tests.support.model_server import ModelServer
from tests.support.voices import reword

EXAMPLES = Path(__file__).parents[2] / "examples" / "ci"
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def installed(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def shell(script, folder, *, program="bash", **variables):
    return subprocess.run(
        [installed(program), "-c", script],
        cwd=folder,
        env=os.environ | {"PATH": PATH} | variables,
        capture_output=True,
        text=True,
    )


def github():
    jobs = yaml.safe_load((EXAMPLES / "github-actions.yml").read_bytes())["jobs"]
    trials, report = (
        [step["run"] for step in jobs[name]["steps"] if "name" in step]
        for name in ("trials", "report")
    )
    shards = jobs["trials"]["strategy"]["matrix"]["shard"]
    return trials, report, [{"SHARD": str(i), "SHARDS": str(len(shards))} for i in shards]


def gitlab():
    jobs = yaml.safe_load((EXAMPLES / "gitlab-ci.yml").read_bytes())
    count = jobs["anek-trials"]["parallel"]
    nodes = [{"CI_NODE_INDEX": str(i + 1), "CI_NODE_TOTAL": str(count)} for i in range(count)]
    return jobs["anek-trials"]["script"], jobs["anek-report"]["script"], nodes


@pytest.mark.parametrize("pipeline", [github, gitlab])
def test_the_pipeline_gives_the_verdicts_of_one_run(project, bot, closing, pipeline):
    project.scenario(
        'When the user says "I would like a refund"',
        'Then the response should contain "done"',
        tags="@all_personas",
    )
    agent = bot(lambda message: "done" if message == "I would like a refund" else "what?")
    voice = closing(ModelServer(lambda call: reword(call, lambda line: f"hey, {line}")))
    assert project.anek("run", "--agent", agent.chat, *voice.flags).code == 1
    plain = project.results
    shutil.rmtree("anek-results")

    (run,), (merge, *after), machines = pipeline()
    codes = [shell(run, project.root, AGENT_URL=agent.chat, **own).returncode for own in machines]
    assert codes == [1, 1, 1]
    assert shell(merge, project.root).returncode == 1
    assert {t["id"]: t["status"] for t in project.results["trials"]} == {
        t["id"]: t["status"] for t in plain["trials"]
    }
    junit = ElementTree.parse("junit.xml")
    assert (len(junit.findall(".//testcase")), len(junit.findall(".//failure"))) == (5, 4)
    for script in after:
        shell(script, project.root, GITHUB_STEP_SUMMARY="page.md")
    assert "1 of 5" in Path("page.md" if after else "summary.md").read_text("utf-8")

    shutil.rmtree("shards/shard-2")
    assert project.anek(*merge.split()[1:]).code == 2


def test_the_workflow_passes_actionlint():
    command = [installed("actionlint"), EXAMPLES / "github-actions.yml"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_workflow_uses_no_action_that_runs_on_node_20():
    first_on_node_24 = {
        "checkout": 5,
        "setup-python": 6,
        "upload-artifact": 6,
        "download-artifact": 7,
    }
    used = re.findall(r"uses: actions/(\S+)@v(\d+)", (EXAMPLES / "github-actions.yml").read_text())
    assert {name for name, _ in used} == first_on_node_24.keys()
    assert [name for name, major in used if int(major) < first_on_node_24[name]] == []


def test_bash_completes_commands_flags_and_choices(tmp_path):
    script = """
        eval "$(anek completion bash)"
        handler=$(complete -p anek | sed 's/.*-F \\([^ ]*\\).*/\\1/')
        tab() {
            COMP_WORDS=(anek "$@"); COMP_CWORD=$#; COMPREPLY=()
            $handler anek; echo "${COMPREPLY[*]}"
        }
        tab au; tab run --fro; tab schema pe
    """
    assert shell(script, tmp_path).stdout.split() == ["audit", "--frozen", "persona"]


def test_fish_completes_a_command(tmp_path):
    script = "anek completion fish | source; complete -C 'anek au'"
    done = shell(script, tmp_path, program="fish", HOME=str(tmp_path))
    assert done.stdout.startswith("audit\t")


def test_zsh_registers_the_completion(tmp_path):
    script = 'autoload compinit; compinit -uD; eval "$(anek completion zsh)"; echo $_comps[anek]'
    assert shell(script, tmp_path, program="zsh").stdout.strip() == "_anek_completion"
