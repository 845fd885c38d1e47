"""Times the UI's editor in Chromium: from a key to the painted mark, in a file of many scenarios.

From the checkout: python -m benchmarks.feature_editor [SCENARIOS] [ROWS]
With ROWS, each scenario takes that many rows from a dataset.
"""

import sys
from contextlib import closing
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.speed.measuring import describe_machine, empty_project
from tests.support.browser import launch
from tests.support.ui_server import Ui

TRIES = 20
SCENARIO = """
  Scenario: Order {0}
    When the user says "Where is order {0}?"
    Then the response should contain "Order {0}"
    And the response should be under {0} words
    When the user says "When will it come?"
    Then the response should satisfy "gives a date for order {0}"
"""
# With the page's own clock, from the next key until the selector matches and a frame is painted.
TIME_NEXT_KEY = """(selector) => {
  window.timed = new Promise((done) => addEventListener("keydown", ({ timeStamp }) => {
    const look = () => document.querySelector(selector)
      ? requestAnimationFrame(() => setTimeout(() => done(performance.now() - timeStamp)))
      : setTimeout(look, 2);
    setTimeout(look);
  }, { once: true }));
}"""


def time_key(page, key, selector):
    page.evaluate(TIME_NEXT_KEY, selector)
    page.keyboard.press(key)
    return page.evaluate("window.timed")


def main():
    scenarios = int(sys.argv[1]) if sys.argv[1:] else 200
    rows = int(sys.argv[2]) if sys.argv[2:] else 0
    print(describe_machine())
    with empty_project() as project, sync_playwright() as playwright, launch(playwright) as browser:
        body = "".join(map(SCENARIO.format, range(100, 100 + scenarios)))
        if rows:
            body = f"  @dataset:rows.csv{SCENARIO.format('<order>')}" * scenarios
            project.write("features/rows.csv", "\n".join(["order", *map(str, range(9, 9 + rows))]))
        project.write("features/orders.feature", f"Feature: Orders\n{body}".encode())
        with closing(Ui(project, "--no-open")) as ui:
            page, marking, mending = browser.new_page(), [], []
            for number in range(TRIES):
                line = 6 + 7 * (number * scenarios // TRIES)
                page.goto("about:blank")
                page.goto(f"{ui.url}#/edit/features%2Forders.feature?line={line}")
                page.get_by_text("No mistakes").wait_for(timeout=120_000)
                # Each letter makes a mistake that the matcher has not explained before.
                marking.append(time_key(page, chr(ord("a") + number), ".mistaken"))
                mending.append(time_key(page, "Backspace", ".checked .status.passed"))
    for name, times in (("marked", marking), ("cleared", mending)):
        print(f"{name}: median {median(times):.0f} ms, slowest {max(times):.0f} ms")


if __name__ == "__main__":
    main()
