"""Times report.html: writing it, then opening, scrolling and searching it in each browser.

From the checkout: python -m benchmarks.report_page [TRIALS...]
"""

import os
import platform
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import Browser, sync_playwright

from anek.analysis.analyse import analyse
from anek.report.formats.html import render_html
from tests.support.browser import NO_CHROMIUM, find_chromium, find_firefox, launch, launch_firefox
from tests.support.runs import PERSONAS, make_run

TRIES = 5
# Resolves, once the selector matches and the frame is painted, with the page's own clock.
PAINTED = """(selector) => new Promise((done) => {
  const look = () => document.querySelector(selector)
    ? requestAnimationFrame(() => setTimeout(() => done(performance.now())))
    : setTimeout(look, 2);
  look();
})"""
SCROLL = """async () => {
  const frame = () => new Promise(requestAnimationFrame);
  const gaps = [];
  for (let last = await frame(); gaps.length < 300; ) {
    scrollBy(0, 120);
    const now = await frame();
    gaps.push(now - last);
    last = now;
  }
  return gaps;
}"""


def write(trials: int, file: Path) -> dict[str, str]:
    run = make_run(0, rows=trials // len(PERSONAS), scores=True, spans=True, errors=0.01)
    results = analyse(run)
    started = time.process_time()
    file.write_text("".join(render_html(results)), encoding="utf-8")
    seconds = time.process_time() - started
    tracemalloc.start()
    "".join(render_html(results))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return {
        "writing, CPU": f"{seconds:.2f} s",
        "writing, extra memory": f"{peak / 1e6:.0f} MB",
        "file": f"{file.stat().st_size / 1e6:.1f} MB",
    }


def visit(browser: Browser, file: Path) -> dict[str, float]:
    page = browser.new_page(viewport={"width": 1280, "height": 800})

    def after(action: str, selector: str) -> float:
        started = page.evaluate(f"() => {{ const at = performance.now(); {action}; return at }}")
        return float(page.evaluate(PAINTED, selector) - started)

    page.goto(file.as_uri(), wait_until="commit")
    times = {"opening": page.evaluate(PAINTED, ".example .example-line")}
    times["the list of trials"] = after("location.hash = '#/trials'", ".trial-row")
    times["a frame while scrolling, p95"] = quantiles(page.evaluate(SCROLL), n=20)[-1]
    search = "location.hash = '#/trials?q=no+such+words'"
    times["the first search"] = after(search, ".empty:not([hidden])")
    page.context.close()
    return times


def main() -> None:
    if not find_chromium():
        sys.exit(NO_CHROMIUM)
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browsers = {"Chromium": launch(playwright)}
        if find_firefox():
            browsers["Firefox"] = launch_firefox(playwright, Path(folder))
        versions = ", ".join(f"{name} {browser.version}" for name, browser in browsers.items())
        print(f"{versions}, {os.cpu_count()} {platform.machine()} cores")
        for trials in map(int, sys.argv[1:] or ["10000", "50000"]):
            file = Path(folder, "report.html")
            figures = write(trials, file)
            for name, browser in browsers.items():
                visits = [visit(browser, file) for _ in range(TRIES)]
                for step in visits[0]:
                    figures[f"{name}: {step}"] = f"{median(v[step] for v in visits):.0f} ms"
            print(f"\n{trials:,} trials")
            for name, figure in figures.items():
                print(f"  {name:<40}{figure:>10}")


if __name__ == "__main__":
    main()
