import pytest

from tests.support.agent_peers import SSE, sse
from tests.support.agent_runs import configure
from tests.support.servers import Response


@pytest.fixture
def expect(project, bot):
    """Each keyword is a status, with its (answer, step) pairs. A tuple is a stream's events."""

    def run(**by_status):
        cases = [(*case, status) for status, some in by_status.items() for case in some]

        def answer(line):
            body = cases[int(line)][0]
            return Response(map(sse, body), headers=SSE) if isinstance(body, tuple) else body

        configure(project, {"type": "http", "url": bot(answer).chat, "tool_calls_path": "calls"})
        scenario = 'Scenario: {0}\nWhen I say exactly "{0}"\nThen {1}'.format
        scenarios = [scenario(at, case[1]) for at, case in enumerate(cases)]
        project.write("features/a.feature", "\n".join(["Feature: A", *scenarios]).encode())
        done = project.anek("run")
        assert done.code != 2, done.output
        found = {int(trial["scenario"]): trial["status"] for trial in project.results["trials"]}
        assert [(*case[:2], found[at]) for at, case in enumerate(cases)] == cases

    return run
