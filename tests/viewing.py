"""Ways to read a page in a browser."""

from importlib.resources import files

import pytest

PHONE = {"viewport": {"width": 340, "height": 700}}
UNFOLD = "document.querySelectorAll('details').forEach((d) => (d.open = true))"


def settle(page):
    """Show all that the page can show."""
    page.evaluate(UNFOLD)
    page.wait_for_function("() => !document.querySelector('[data-state=loading]')")
    return page


def cells(page, table):
    read = "(rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))"
    return page.eval_on_selector_all(f"{table} tbody tr", read)


def violations(page, colours_only=False):
    """The themes differ only in their colours, so one of them needs no other rule."""
    rules = {"runOnly": ["color-contrast", "link-in-text-block"]} if colours_only else {}
    options = {"preload": False, "resultTypes": ["violations"]} | rules
    page.evaluate((files("axe_playwright_python") / "axe.min.js").read_text(encoding="utf-8"))
    found = page.evaluate("async (given) => (await axe.run(given)).violations", options)
    return [(one["id"], one["nodes"][0]["html"]) for one in found]


def assert_opens_as_the_whole_model_would(page):
    """The detector opens on a part of its model. A space more, and it has to load the rest."""

    def answer():
        output = page.wait_for_selector("output[data-label]")
        return output.get_attribute("data-label"), float(output.get_attribute("data-probability"))

    label, probability = answer()
    loaded = page.evaluate("onrecord.scripts.size")
    page.fill("textarea", page.input_value("textarea") + " ")
    assert answer() == (label, pytest.approx(probability, abs=1e-12))
    assert page.evaluate("onrecord.scripts.size") == loaded + 1
