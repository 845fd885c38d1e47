"""What the tests of the report's page share."""

from anek.report.text import duration

MARIA = "s00000-maria_garcia-bot-1"


def maria_fails_on_passwords(trial, index):
    return "failed" if trial.persona == "maria_garcia" and index % 6 < 2 else "passed"


def section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True)).first


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def squeezed(text):
    return " ".join(text.replace("|", " ").replace("`", "").split())


def assert_reports_agree(project, page, *figures):
    """The terminal, the page and Markdown each give results.json's headline figures, and those."""
    terminal = project.anek("report", "--verbose", "--markdown", "out.md").stdout
    page.goto((project.run_folder / "report.html").as_uri())
    page.locator("h1").wait_for()
    page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
    results = project.results
    explanation, hunt = results["explanation"], results["hunt"]
    expected = [
        results["headline"].partition(": ")[2][1:],
        *results["notes"],
        *(each["message"] for key in ("gates", "forecast") for each in results[key]),
        *(standing["message"] for standing in results["reference"] or ()),
        *([explanation["summary"]] if explanation else ()),
        *(finding["evidence"] for finding in (hunt["findings"] if hunt else ())),
        *(duration(agent["latency"]["p50_ms"] / 1000) for agent in results["agents"]),
        *figures,
    ]
    for shown in (terminal, page.inner_text("main"), (project.root / "out.md").read_text("utf-8")):
        assert [each for each in expected if squeezed(each) not in squeezed(shown)] == []
