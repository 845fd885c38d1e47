"""What a run must notice or keep from one sitting to the next, and when it must give up."""

import threading

from tests.support.judges import judge_answer
from tests.support.model_server import ModelServer, failure
from tests.support.voices import reword

SAY, JUDGED = 'When I say "hi"', 'Then the response should satisfy "is kind"'


def provider(model, more=""):
    return f"model: own/m\nproviders: {{own: {{base_url: '{model.url}/v1', {more}}}}}\n"


def assert_resume_refuses(project, edit, what="the agent bot"):
    project.scenario(SAY, 'Then I see "ok"')
    assert project.anek("run").code == 0
    (project.run_folder / "records.jsonl").write_text("")
    edit()
    done = project.anek("run", "--resume")
    assert (done.code, f"{what} has changed" in done.output) == (2, True), done.output


def test_resume_notices_an_edited_system_prompt(project, closing):
    entry = "agents: {bot: {type: model, system_file: prompt.md}}"
    project.write("anek.config.yaml", provider(closing(ModelServer(lambda _: "ok"))) + entry)
    project.write("prompt.md", "Be kind.")
    assert_resume_refuses(project, lambda: project.write("prompt.md", "Be brief."))


def test_resume_notices_an_edited_python_agent(project):
    project.write("anek.config.yaml", "agents: {bot: {type: python, target: 'bot.py:reply'}}")
    project.write("bot.py", "def reply(message): return 'ok'")
    assert_resume_refuses(project, lambda: project.write("bot.py", "def reply(message): 1"))


def test_resume_notices_an_edited_rubric(project, bot):
    def write(text):
        project.write("rubrics/care.yaml", f"criteria: [{{name: tact, description: {text}}}]")

    project.write("anek.config.yaml", f"default_agent_endpoint: {bot(lambda _: 'ok').chat}")
    write("Is gentle")
    assert_resume_refuses(project, lambda: write("Says anything"), "the rubric care")


def test_resume_notices_an_edited_plugin(project, bot):
    agent = bot(lambda _: "ok")
    project.write("anek.config.yaml", f"default_agent_endpoint: {agent.chat}\nplugins: [own.py]")
    project.write("own.py", "LIMIT = 1")
    assert_resume_refuses(project, lambda: project.write("own.py", "LIMIT = 9"), "plugin own.py")


def test_resume_notices_another_backend(project, bot):
    agent = bot(lambda _: "ok")

    def write(path):
        backends = f"backends: {{bank: {{url: '{agent.url}/{path}'}}}}"
        project.write("anek.config.yaml", f"default_agent_endpoint: {agent.chat}\n{backends}")

    write("staging")
    assert_resume_refuses(project, lambda: write("live"), "the backend bank")


def test_a_verdict_is_not_kept_for_a_model_that_a_header_chooses(project, bot, closing):
    model, agent = closing(ModelServer(judge_answer)), bot(str.upper)
    project.scenario(SAY, JUDGED)
    for headers, calls in [("X-Model: a", 1), ("X-Model: a, X-Job: '7'", 1), ("X-Model: b", 2)]:
        project.write("anek.config.yaml", provider(model, f"headers: {{{headers}}}"))
        assert (project.anek("run", "--agent", agent.chat).code, len(model.calls)) == (0, calls)


def test_calls_in_the_queue_are_not_sent_once_the_run_stops(project, bot, closing):
    model = closing(ModelServer(lambda _: failure(400, "Your organization is disabled")))
    project.write("anek.config.yaml", provider(model, "concurrency: 1"))
    project.scenario(SAY, JUDGED)
    agent = bot(lambda _: f"Reply {len(agent.heard)}")
    assert project.anek("run", "--agent", agent.chat, "--repeat", 80).code == 3
    assert len(model.calls) < 25


def test_a_judge_that_never_gives_a_verdict_stops_the_run(project, bot, closing):
    model = closing(ModelServer(lambda _: "I think so."))
    project.scenario(SAY, JUDGED)
    agent = bot(lambda _: f"Reply {len(agent.heard)}")
    done = project.anek("run", "--agent", agent.chat, "--repeat", 40, *model.flags)
    assert (done.code, "so the run stops" in " ".join(done.output.split())) == (3, True)


def test_a_kill_loses_no_wording(project, bot, closing):
    fifth, killed = threading.Event(), threading.Event()

    def answer(_):
        if len(agent.heard) == 5:
            fifth.set()
            killed.wait(60)
        return "ok"

    model, agent = closing(ModelServer(reword)), bot(answer)
    rows = "\n".join(f"| line {letter} |" for letter in "abcdefghijkl")
    outline = f'Scenario Outline: O\nWhen I say "<q>"\nThen I see "ok"\nExamples:\n| q |\n{rows}'
    project.write("features/a.feature", f"@persona:gen_z_user\nFeature: F\n{outline}\n")
    running = project.spawn("run", "--agent", agent.chat, "--concurrency", 1, *model.flags)
    assert fifth.wait(60)
    running.kill()
    running.communicate()
    killed.set()
    assert project.anek("run", "--resume").code == 0
    lock = (project.root / "anek.lock").read_text()
    assert (len(set(agent.heard)), all(line in lock for line in agent.heard)) == (12, True)
