import pytest

from tests.support.judges import judge_answer
from tests.support.model_server import ModelServer

REPLY = "Sorry about that! Refunds take five days, and I can't speed them up."


class Bench:
    """A project with one bot and one stand-in judge, each of which a test can change."""

    def __init__(self, project, bot, closing):
        self.project = project
        self.reply = lambda message: REPLY
        self.answer = judge_answer
        self.bot = bot(lambda message: self.reply(message))
        self.judge = closing(ModelServer(lambda call: self.answer(call)))

    def answers(self, *args, **options):
        self.answer = lambda call: judge_answer(call, *args, **options)

    def config(self, text):
        self.project.write("anek.config.yaml", text)

    def write(self, *steps, tags=""):
        """A scenario that starts with one line from the user, unless it has a When of its own."""
        talks = any(step.startswith("When") for step in steps)
        opening = [] if talks else ['When the user says "Where is my refund?"']
        self.project.scenario(*opening, *steps, tags=tags)

    def run(self, *steps, flags=(), tags=""):
        if steps:
            self.write(*steps, tags=tags)
        return self.project.anek("run", "--agent", self.bot.chat, *self.judge.flags, *flags)

    def rejudge(self, *flags):
        return self.project.anek("judge", *flags)

    @property
    def trial(self):
        return self.project.results["trials"][0]

    @property
    def statuses(self):
        return [step["status"] for step in self.trial["steps"] if step["phase"] == "then"]

    @property
    def last(self):
        return self.trial["steps"][-1]

    @property
    def scores(self):
        return {(s["metric"], s["turn"]): s["value"] for s in self.trial["scores"]}


@pytest.fixture
def bench(project, bot, closing):
    return Bench(project, bot, closing)
