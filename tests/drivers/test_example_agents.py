from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples" / "agents"


@pytest.mark.parametrize("framework", ["langgraph", "pydantic_ai"])
def test_an_example_agent_passes_its_tool_checks(project, framework):
    pytest.importorskip(framework)
    flags = ["--config", EXAMPLES / "anek.config.yaml", "--agent", framework]
    flags += ["--results-dir", "anek-results"]
    done = project.anek("run", EXAMPLES / "features", *flags)
    assert done.code == 0, done.output
    [call] = project.results["trials"][0]["turns"][1]["tool_calls"]
    assert call["result"] == "Order A-1093 has shipped."
