from importlib.resources import files

import pytest
from playwright.sync_api import expect

PAGES = ["history", "history/snapshots/DR-001", "history/snapshots/grown", "decisions/dr-001"]


@pytest.mark.parametrize(("theme", "width"), [("light", 340), ("dark", 1280)])
def test_history_fits_and_axe_finds_no_violation(visit, story, theme, width):
    axe = (files("axe_playwright_python") / "axe.min.js").read_text(encoding="utf-8")
    viewport = {"width": width, "height": 700}
    for section in PAGES:
        address = f"{section}/index.html"
        page = visit(story.folder / "site", address, color_scheme=theme, viewport=viewport)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address
        page.evaluate(axe)
        found = page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })")
        assert [(address, v["id"], v["nodes"][0]["html"]) for v in found["violations"]] == []


def test_a_reader_gets_from_the_menu_to_a_diff_without_scripts(visit, story):
    page = visit(story.folder / "site", java_script_enabled=False)
    page.get_by_role("link", name="History").click()
    expect(page.locator(".plot svg")).to_be_visible()
    page.get_by_role("link", name="shrunken").click()
    expect(page.locator("h1")).to_have_text("From grown to shrunken")
