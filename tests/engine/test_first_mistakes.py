import pytest

STEPS = 'When I say "hi"', 'Then the response should contain "Hello"'


@pytest.fixture(autouse=True)
def suite(project):
    project.write("bot.py", "def reply(message):\n    return 'Hello'\n")
    project.write("anek.config.yaml", "agents:\n  bot: {type: python, target: 'bot.py:reply'}")
    project.scenario(*STEPS, name="features/shop/hello.feature")


def test_a_run_in_a_subfolder_does_not_go_on_without_the_config(project, monkeypatch):
    monkeypatch.chdir(project.root / "features/shop")
    done = project.anek("run", "hello.feature", "--agent", "../../bot.py:reply")
    assert done.code == 2
    assert "cd ../..\n" in done.output
    assert project.anek("run", "hello.feature", "--config", "../../anek.config.yaml").code == 0
    assert project.anek("steps").code == 0


def test_another_repository_is_not_a_subfolder(project, monkeypatch):
    project.write("features/shop/.git", "")
    monkeypatch.chdir(project.root / "features/shop")
    assert project.anek("run", "hello.feature", "--agent", "../../bot.py:reply").code == 0


@pytest.mark.parametrize("typed", ["hello.feature", "feature/shop/hello.feature", "hello"])
def test_a_feature_is_found_by_its_name(project, typed):
    assert 'Did you mean "features/shop/hello.feature"?' in project.anek("run", typed).output
