import asyncio

import pytest

import anek
from anek.config.settings import Settings
from anek.flags import FLAGS


@pytest.fixture(autouse=True)
def feature(project):
    project.scenario('When I say "hi"', 'Then the response should contain "ok"')


def test_run_takes_a_function_and_writes_outputs(project):
    seen = []
    results = anek.run(agent=lambda _: "ok", outputs={"junit": "out.xml"}, on_result=seen.append)
    assert results.passed
    assert [trial.turns[0].reply for trial in seen] == ["ok"]
    assert "<testcase" in (project.root / "out.xml").read_text()


def test_both_forms_work_inside_a_running_loop(bot):
    async def both():
        url = bot(lambda _: "no").chat
        return await anek.run_async("features", agent=url), anek.run(agent=url, save=False)

    assert [results.exit_code for results in asyncio.run(both())] == [1, 1]


def test_wrong_input_raises_refused():
    with pytest.raises(anek.Refused, match='Did you mean "repeat"'):
        anek.run(agent=lambda _: "ok", repeats=2)
    with pytest.raises(anek.Refused, match='Did you mean "junit"'):
        anek.run(agent=lambda _: "ok", outputs={"juni": "out.xml"})


def test_every_option_is_a_setting():
    assert set(FLAGS) - set(Settings.model_fields) == {"config"}
