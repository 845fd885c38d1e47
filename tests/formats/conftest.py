import pytest

from tests.support.runs import save_run


@pytest.fixture
def saved(project):
    """`saved(run)` puts the run in the project's results folder, and returns its folder."""
    return lambda run: save_run(run, project.root / "anek-results")
