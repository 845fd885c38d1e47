"""report.html as a file."""

import pytest

from tests.support.report_data import unpacked

SECRET = "sk-live-0123456789abcdef"


@pytest.fixture
def report(project, bot):
    agent = bot(lambda _: {"reply": f"</script><!-- \ud83d {SECRET}", "debug": "raw body"})
    project.scenario('When the user says "hi"', 'Then the response should contain "Hello"')
    header = f"Authorization: Bearer {SECRET}"
    assert project.anek("run", "--agent", agent.chat, "--header", header).code == 1
    return (project.run_folder / "report.html").read_text(encoding="utf-8")


def test_a_saved_run_has_a_report_without_its_secrets(report):
    assert "</script><!-- \ufffd [redacted]" in unpacked(report)
    assert SECRET not in unpacked(report)
    assert "raw body" not in unpacked(report)


def test_a_reply_cannot_close_an_element(report):
    assert "<!--" not in report
    assert report.count("</script>") == report.count("<script ") == 4
