"""What the tests of the report's page share."""

MARIA = "s00000-maria_garcia-bot-1"


def maria_fails_on_passwords(trial, index):
    return "failed" if trial.persona == "maria_garcia" and index % 6 < 2 else "passed"


def section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True)).first
