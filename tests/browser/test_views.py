"""Every view is a link, and each control's numbers are Python's."""

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.metrics import f1_score, roc_auc_score

from corpora import results_of
from onrecord.evaluator import Evaluator
from onrecord.study.study import Study
from viewing import cells, settle


@pytest.fixture(scope="module")
def tested(built_study):
    """Each model's predictions for the test rows."""
    evaluator = Evaluator.of(Study.open(built_study), print)
    return {name: evaluator.evaluated(name).predictions for name in ("tfidf_svm", "logreg")}


def test_a_view_of_the_weights_outlives_reload_back_and_sharing(visit, either_root):
    page = settle(visit(either_root, "weights/index.html"))
    usual = cells(page, ".terms")
    page.select_option("#model", "each")
    settle(page).select_option("#domain", "web")
    page.fill("#search", "ba")
    page.click("#columns button:text-is('Term')")
    chosen = cells(page, ".terms")
    assert usual != chosen == sorted(chosen)
    for model in ("logreg", "each"):
        settle(page).select_option("#model", model)
    assert cells(settle(page), ".terms") == chosen
    page.reload()
    assert cells(settle(page), ".terms") == chosen
    page.click("nav a:text-is('Data')")
    page.go_back()
    shared = visit(either_root, f"weights/index.html?{page.url.partition('?')[2]}")
    for one in (page, shared):
        assert cells(settle(one), ".terms") == chosen
        menus = [one.input_value(f"#{id}") for id in ("model", "domain", "search")]
        assert menus == ["each", "web", "ba"]


def test_a_model_that_is_slow_or_fails_shows_nothing_stale(visit, hosted):
    page, held = settle(visit(hosted, "detector/index.html", expect_errors=True)), []
    page.route("**/models/*.js", lambda route: held.append(route))
    with page.expect_request("**/models/*.js"):
        page.select_option("#model", "logreg")
    expect(page.locator(".while-loading")).to_be_visible()
    expect(page.locator("output")).to_be_hidden()
    assert page.get_attribute("output", "data-label") is None
    held.pop().abort()
    expect(page.locator(".if-failed")).to_be_visible()
    page.unroute("**/models/*.js")
    page.click("[data-retry]")
    expect(page.locator("output[data-label]")).to_be_visible()


def test_the_explorer_gives_pythons_precision_and_a_link_restores_it(visit, root, tested):
    page = visit(root, "evaluation/index.html")
    page.fill("#prevalence-slider", "10")
    page.fill("#threshold-slider", "25")
    shared = visit(root, f"evaluation/index.html?{page.url.partition('?')[2]}")
    predictions, threshold = tested["tfidf_svm"], float(shared.text_content("#threshold-value"))
    flagged = predictions.output.scores[:, 1] >= threshold
    recall, false_alarms = (flagged[predictions.truth == side].mean() for side in (1, 0))
    precision = 0.01 * recall / (0.01 * recall + 0.99 * false_alarms)
    words = shared.text_content("#explorer-words")
    assert 0 < false_alarms < 1
    assert float(words.split("rounding, ")[1].split("%")[0]) == pytest.approx(
        100 * precision, abs=0.5 if precision >= 0.1 else 0.05
    )
    assert words == page.text_content("#explorer-words")
    expect(shared.locator("#explorer")).to_be_in_viewport()


def test_links_and_print_open_what_is_folded(visit, root):
    page = visit(root, "evaluation/index.html#no-signal")
    expect(page.locator("#no-signal")).to_be_in_viewport()
    expect(page.locator("#mistakes")).to_be_hidden()
    shut = page.locator("details:not([open])")
    before = shut.count()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert shut.count() == 0
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert shut.count() == before
    page = visit(root, "evaluation/index.html?mistakes=logreg")
    expect(page.locator("#mistake-model")).to_be_in_viewport()


def test_any_two_models_are_compared_as_python_compares_them(visit, built_study, tested):
    page = visit(built_study / "site-local", "compare/index.html?a=logreg&b=tfidf_svm&metric=auc")
    ours, theirs = tested["logreg"], tested["tfidf_svm"]
    auc = [roc_auc_score(one.truth, one.output.scores[:, 1]) for one in (ours, theirs)]
    expect(page.locator("#scores")).to_contain_text(f"difference is {auc[0] - auc[1]:+.3f} (")
    f1 = [f1_score(one.truth, one.output.predicted, average=None) for one in (ours, theirs)]
    by_class = {row[0]: float(row[4].split()[0]) for row in cells(page, "table:has(#classes)")}
    assert [by_class["ham"], by_class["spam"]] == pytest.approx(f1[0] - f1[1], abs=0.00051)

    results = results_of(built_study / "site")
    in_mail = [results["figures"][f"{n}.domain.mail.macro_f1"]["value"] for n in tested]
    by_slice = {row[0]: float(row[4].split()[0]) for row in cells(page, "table:has(#slices)")}
    assert by_slice["source: mail"] == pytest.approx(in_mail[1] - in_mail[0], abs=0.00051)

    right = [one.output.predicted == one.truth for one in (ours, theirs)]
    only = [int(np.sum(right[0] > right[1])), int(np.sum(right[1] > right[0]))]
    assert sum(only) > 0
    expect(page.locator("#alone")).to_contain_text(
        f"alone gets {only[0]} right, and TF-IDF SVM alone gets {only[1]}."
    )
    assert [page.locator(f"#only-{side} li").count() for side in "ab"] == only

    page.select_option("#metric", "macro_f1")
    page.select_option("#b", "majority")
    expect(page.locator("#verdict")).to_contain_text("is better than")
    page.select_option("#b", "logreg")
    expect(page.locator("#same")).to_be_visible()
    expect(page.locator("#compared")).to_be_hidden()


def test_a_figure_or_a_claim_is_looked_up_on_methods(visit, root):
    page = visit(root, "methods/index.html")
    shown = page.locator(".lookup .entries > div:visible")
    expect(shown).to_have_count(0)
    page.fill("#search", "RANKS better than their length")
    page.reload()
    expect(shown).to_have_count(1)
    expect(shown.locator(".stated")).to_contain_text("than their length does”, in DR-001")
    page.fill("#search", f"{results_of(root)['figures']['length.auc']['value']:.3f}")
    expect(page.locator("[id='length.auc']")).to_be_visible()


@pytest.mark.parametrize(("width", "height"), [(390, 844), (1280, 720)])
def test_home_answers_in_one_screen(visit, root, width, height):
    page, results = visit(root, viewport={"width": width, "height": height}), results_of(root)
    for part in (".finding", ".glance", ".answer section"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    scores = [results["figures"][f"{name}.macro_f1"]["value"] for name in results["models"]]
    scores.sort(reverse=True)
    assert [float(row[2]) for row in cells(page, ".glance")] == pytest.approx(scores, abs=0.00051)
    read = "(all) => all.map((e) => [e.textContent, e.getAttribute('x') ?? e.getAttribute('cx')])"
    ticks, points = (
        page.eval_on_selector_all(f".glance {tag}", read) for tag in ("text", "circle")
    )
    values, places = zip(*((float(v), float(place[:-1])) for v, place in ticks), strict=True)
    drawn = np.polyval(np.polyfit(places, values, 1), [float(at[:-1]) for _, at in points])
    assert drawn == pytest.approx(scores, abs=0.001)
    named = page.locator(".answer li a[href*='evaluation']").count()
    assert named == sum(c["status"] in ("fail", "note") for c in results["checks"].values())
    expect(page.locator(".answer li a[href*='decisions']")).to_have_text(["Count tokens"])
