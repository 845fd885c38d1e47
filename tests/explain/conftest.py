import json

import pytest

from tests.support.model_server import ModelServer
from tests.support.voices import reword

SPANGLISH = {
    "I forgot my password": "Hola, I forgot mi contraseña, ayuda por favor",
    "It is order A-1093": "Es la order A-1093, gracias",
}
FORGOT = ('When I say "I forgot my password"', 'Then the response should contain "ok"')


def english_only(message):
    return "no" if "contraseña" in message else "ok"


def explained(project, *words):
    return json.loads(project.anek("explain", "--json", *words).stdout)


@pytest.fixture
def model(closing):
    def voice(line):
        return SPANGLISH.get(line, f"Hola, {line} por favor")

    return closing(ModelServer(lambda call: reword(call, voice)))


@pytest.fixture
def failed_run(project, bot, model):
    def run(reply, *steps, flags=()):
        agent = bot(reply)
        project.scenario(*(steps or FORGOT), tags="@personas:neutral_baseline,maria_garcia")
        assert project.anek("run", "--agent", agent.chat, *model.flags, *flags).code == 1
        return agent

    return run
