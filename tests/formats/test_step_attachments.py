from tests.support.report_data import unpacked

AGENT = "def reply(message):\n    return 'Hello'\n"


def test_a_table_is_shown_with_its_step_and_tells_causes_apart(project):
    project.write("bot.py", AGENT)
    lines = ["Feature: F"]
    for number, word in enumerate(["refund", "refund", "invoice"]):
        lines += [f"Scenario: S{number}", 'When I say "hi"']
        lines += ["Then the response should contain all of:", f"| {word} |", "| Hello |"]
    project.write("features/a.feature", "\n".join(lines))
    done = project.anek("run", "--agent", "bot.py:reply", "--junit", "junit.xml")
    assert "contain all of:\n      | refund |\n      | Hello |\n" in done.output
    assert [(cause["title"], cause["scenarios"]) for cause in project.results["causes"]] == [
        ("the response should contain all of: | refund | | Hello |", 2),
        ("the response should contain all of: | invoice | | Hello |", 1),
    ]
    assert "| invoice |" in (project.root / "junit.xml").read_text(encoding="utf-8")
    page = (project.run_folder / "report.html").read_text(encoding="utf-8")
    assert r'"attachment":"| invoice |\n| Hello |"' in unpacked(page)
