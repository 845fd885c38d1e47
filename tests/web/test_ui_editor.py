"""Writing features and reviewing drafts in `anek ui`, in a browser."""

import pytest
from playwright.sync_api import expect

from anek.logs.drafting.features import GoldenQuestion, page_feature
from tests.web.pages import press

GREETS = 'When the user says "hi"', 'Then the response should contain "Hello"'
EDITOR = "#/edit/features%2Ftest.feature"


@pytest.fixture
def text(page):
    return page.get_by_role("textbox", name="Feature", exact=True)


def verdict_is(page, words):
    expect(page.locator(".checked > p")).to_have_text(words)


def test_write_a_feature_with_completion_and_marked_mistakes(page, project, ui, text):
    page.goto(f"{ui.url}#/features")
    page.get_by_role("link", name="New feature").click()
    verdict_is(page, "No mistakes")
    text.fill("")
    page.keyboard.type("Feature: Café refunds\nScenario: Asks\nWhen I sa")
    expect(page.get_by_role("option").first).to_contain_text("When I say ")
    page.keyboard.press("Tab")
    expect(page.locator(".copy")).to_contain_text('When I say ""')
    page.keyboard.type("<b>refund</b>")
    page.keyboard.press("End")
    page.keyboard.type('\nThen the reply shuold contain "5 days"')
    expect(page.locator(".mistakes")).to_contain_text('Did you mean: the reply should contain "5 d')
    expect(page.locator(".mistaken")).to_contain_text("shuold")
    verdict_is(page, "1 mistake")

    page.keyboard.press("Shift+Home")
    page.keyboard.type("    Then the reply should not be emp")
    expect(page.get_by_role("option").first).to_contain_text("should not be empty")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    verdict_is(page, "No mistakes")
    page.get_by_label("Find a step").fill("hand off")
    press(page, "Then the agent should hand off to a human")
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+Shift+z")
    press(page, "Done")
    expect(page.locator("h1")).to_have_text("Café refunds")
    assert (project.root / "features/café_refunds.feature").read_text("utf-8").splitlines() == [
        "Feature: Café refunds",
        "  Scenario: Asks",
        '    When I say "<b>refund</b>"',
        "    Then the reply should not be empty",
        "    Then the agent should hand off to a human",
    ]


def test_typing_in_one_scenario_keeps_the_marks_of_the_others(page, project, ui, text):
    project.scenario(*GREETS, "Scenario: Other", GREETS[0], "Then the moon is full", "#" * 6000)
    page.goto(f"{ui.url}{EDITOR}?line=5")
    verdict_is(page, "1 mistake")
    page.keyboard.type("\nAnd the sun")
    expect(page.locator(".mistakes button")).to_have_text(["Line 6", "Line 9"])
    expect(page.locator(".mistaken")).to_contain_text(["the sun", "the moon"])


def test_a_change_on_disk_is_never_overwritten_and_no_edit_is_lost(page, project, ui, text):
    file = project.scenario(*GREETS)
    mine, theirs = (f"{file.read_text()}# {who}\n" for who in ("mine", "theirs"))
    page.goto(ui.url + EDITOR)
    text.fill(mine)
    page.get_by_role("link", name="Personas").click()
    expect(page.locator("h1")).to_have_text("Personas")
    file.write_text(theirs)
    page.evaluate("history.back()")
    expect(text).to_have_value(mine)

    press(page, "Save")
    expect(page.locator(".notice")).to_contain_text("changed on disk")
    assert file.read_text() == theirs
    press(page, "Load it, and set my version aside")
    expect(text).to_have_value(theirs)
    expect(page.get_by_label("Your version")).to_have_value(mine)
    text.fill(f"{theirs}# mine\n")
    page.keyboard.press("Control+s")
    expect(page.locator(".checked").get_by_text("Saved", exact=True)).to_be_visible()
    assert file.read_text() == f"{theirs}# mine\n"


def test_marks_stay_under_their_text_where_lines_wrap(page, project, ui, text):
    long = 'When the user says "' + "مرحبا 😀 你好\tword " * 12 + "x" * 150 + '"'
    project.scenario(*[long] * 10, "Then the moon is full")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(ui.url + EDITOR)
    verdict_is(page, "1 mistake")
    press(page, "Line 14")
    expect(page.locator(".mistaken")).to_be_in_viewport()
    box = page.locator(".mistaken").bounding_box()
    page.mouse.click(box["x"] + 60, box["y"] + 10)
    assert text.evaluate("box => box.value.slice(0, box.selectionStart).split('\\n').length") == 14


def test_drafts_are_accepted_edited_or_dropped(page, project, ui, text):
    for name in ("01_good", "02_wrong", "03_useless"):
        asked = GoldenQuestion("How long?", "Five days.", "Refunds take five days.", 1)
        project.write(f"anek-drafts/{name}.feature", page_feature(name, "help.md", [asked]))
    taken = project.scenario(*GREETS, name="features/wrong.feature")
    page.goto(f"{ui.url}#/features")
    expect(page.get_by_role("heading", name="3 drafts to review")).to_be_visible()
    page.get_by_role("link", name="01_good", exact=True).click()
    press(page, "Accept")
    expect(page.locator("h1")).to_have_text("02_wrong")
    expect(page.locator(".notice")).to_contain_text("Accepted as features/good.feature")

    page.get_by_role("link", name="Edit").click()
    text.fill(text.input_value().replace('"Five days."', '"Six days."'))
    press(page, "Done")
    press(page, "Accept")
    page.get_by_label("File").fill("features/days.feature")
    press(page, "Accept under this name")

    expect(page.locator("h1")).to_have_text("03_useless")
    press(page, "Drop")
    press(page, "Delete the draft")
    expect(page.locator("tbody tr")).to_have_count(3)
    assert list((project.root / "anek-drafts").iterdir()) == []
    accepted = (project.root / "features/days.feature").read_text()
    assert "Six days." in accepted
    assert "anek:draft" not in accepted
    assert "Hello" in taken.read_text()


def test_a_pause_checks_the_rows_that_a_key_leaves_out(page, project, ui, text):
    project.write("features/rows.csv", "limit\n" + "5\n" * 50 + "soon\n")
    outline = 'Scenario Outline: A\nWhen I say "hi"\nThen the response should not be empty'
    project.write("features/test.feature", f"Feature: Rows\n@dataset:rows.csv\n{outline}")
    page.goto(f"{ui.url}{EDITOR}?line=5")
    expect(page.locator(".mistakes")).to_contain_text("No step uses the dataset")
    page.keyboard.insert_text("\nAnd the response should be under <limit> words")
    expect(page.locator(".mistakes")).to_contain_text("features/rows.csv:52")
    verdict_is(page, "1 mistake")
    asked = {"path": "features/test.feature", "text": text.input_value(), "line": 6}
    assert ui.api.post("/check", json=asked).json()["problems"] == []
