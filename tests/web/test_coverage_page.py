import json

import pytest


def test_the_map_gives_each_topic_its_share_and_text_stays_text(project, page):
    hostile = '"><img src=x onerror=alert(1)> refund'
    rows = [{"text": hostile, "intent": "<b>refund</b>"}] * 3
    rows += [{"text": "forgot my password", "intent": "password"}]
    project.write("log.jsonl", "\n".join(map(json.dumps, rows)))
    project.scenario('When I say "I forgot my password"', 'Then the response should contain "x"')
    assert project.anek("coverage", "log.jsonl", "--html", "page.html").code == 0
    page.goto((project.root / "page.html").as_uri())
    assert "25% of 4 real requests" in page.inner_text("h1")
    covered, uncovered = (page.locator(f".tile.{kind}") for kind in ("passed", "error"))
    widths = [tile.bounding_box()["width"] for tile in (covered, uncovered)]
    assert widths[1] == pytest.approx(3 * widths[0], rel=0.02)
    uncovered.click()
    assert page.inner_text("li:target h3") == "<b>refund</b>"
    assert page.inner_text("li:target q") == hostile
