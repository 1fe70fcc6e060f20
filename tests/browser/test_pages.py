import re
import subprocess
import sys
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

import onrecord
from corpora import read_csv, results_of, rows, write_csv
from viewing import PHONE, settle, violations

SECTIONS = [
    "decisions",
    "decisions/dr-001",
    "decisions/dr-002",
    "evaluation",
    "compare",
    "detector",
    "weights",
    "data",
    "methods",
]
PAGES = ["index.html", "404.html", *(f"{section}/index.html" for section in SECTIONS)]


def test_every_page_fits_a_phone_and_loads_light(visit, either_root, built_study):
    shared = sum(path.stat().st_size for path in (built_study / "site/static").rglob("*.*"))
    for address in PAGES:
        page = settle(visit(either_root, address, expect_errors=address == "404.html", **PHONE))
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address
        assert page.title()
        assert page.get_attribute("meta[name=description]", "content")
        assert shared + (built_study / "site" / address).stat().st_size < 500_000


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("copy", ["site", "site-local"])
def test_axe_finds_no_violation(visit, built_study, theme, copy):
    for address in PAGES if copy == "site" else ["index.html"]:
        page = settle(visit(built_study / copy, address, color_scheme=theme))
        assert violations(page, colours_only=theme == "dark") == [], address


def test_the_404_page_finds_home_from_any_depth(visit, hosted):
    page = visit(hosted, "no/such/page.html", expect_errors=True)
    expect(page.locator("#home")).to_have_attribute("href", f"{hosted}/index.html")
    page.evaluate("localStorage.setItem('onrecord-theme', 'dark')")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(22, 24, 28)")


def test_from_a_file_a_download_leaves_the_page_in_place(visit, root):
    page = visit(root, "decisions/dr-001/index.html")
    with page.expect_popup():
        page.click(".downloads a:text-is('SVG')")
    assert page.url.endswith("dr-001/index.html")


def test_prose_tables_and_plots_read_without_javascript(visit, root):
    page = visit(root, "evaluation/index.html", java_script_enabled=False)
    for selector in (".finding", ".plot svg", ".exhibit table"):
        expect(page.locator(selector).first).to_be_visible()
    expect(page.locator("#explorer")).to_be_hidden()
    expect(
        visit(root, "weights/index.html", java_script_enabled=False).locator(".plot svg")
    ).to_be_visible()


def test_the_theme_switch_recolours_plots_and_is_remembered(visit, root):
    page = visit(root, "decisions/dr-001/index.html", color_scheme="light")
    ink = "getComputedStyle(document.querySelector('.plot text')).fill"
    light = page.evaluate(ink)
    page.click("#theme")
    dark = page.evaluate(ink)
    page.reload()
    assert light != dark == page.evaluate(ink)
    page.emulate_media(media="print")
    assert page.evaluate(ink) == light
    expect(page.locator(".masthead nav")).to_be_hidden()


def test_figures_and_claims_show_their_origin_by_keyboard_mouse_and_touch(visit, root):
    page = visit(root, "decisions/dr-001/index.html", has_touch=True)
    page.keyboard.press("Tab")
    expect(page.locator(".skip")).to_be_focused()
    figure, tip = page.locator("article .figure").first, page.locator("#figureOrigin")
    page.hover(".tested")
    expect(tip).to_contain_text("tfidf_svm.auc > length.auc")
    figure.focus()
    expect(tip).to_contain_text("TF-IDF SVM: AUC. On 200 rows.")
    page.keyboard.press("Escape")
    expect(tip).to_be_hidden()
    page.mouse.move(0, 0)
    figure.tap()
    expect(tip).to_be_visible()
    figure.tap()
    expect(page.locator(":target")).to_contain_text("tfidf_svm.auc")


def test_records_are_searched_and_filtered(visit, either_root):
    page = visit(either_root, "decisions/index.html")
    shown = page.locator(".records li:visible .record-title")
    page.fill("#search", "ZEBRA")
    expect(shown).to_have_text(["Use length"])
    page.fill("#search", "macro-F1")
    page.reload()
    expect(shown).to_have_text(["Count tokens"])
    page.fill("#search", "")
    page.select_option("#status", "accepted")
    expect(shown).to_have_text(["Count tokens"])
    shown.click()
    page.click(".turn a")
    expect(page.locator(".notice")).to_contain_text("Superseded by DR-001")


def test_the_explorer_starts_at_the_measured_rates_and_moves(visit, root, built_study):
    page, figures = (
        visit(root, "evaluation/index.html"),
        results_of(built_study / "site")["figures"],
    )
    page.fill("#prevalence-slider", "500")
    for cell, rate in (("#caught", "recall"), ("#false-alarms", "false_positive_rate")):
        assert int(page.text_content(cell)) == pytest.approx(
            500 * figures[f"subject.{rate}"]["value"], abs=0.51
        )
    page.fill("#threshold-slider", "0")
    expect(page.locator("#explorer-words")).to_contain_text(
        "catch about 500 and miss 0, and wrongly flag 500"
    )
    page.click("#explorer-reset")
    shown = float(page.text_content("#threshold-value"))
    assert shown == pytest.approx(figures["subject.threshold"]["value"], abs=0.0005)


def test_mistakes_are_filtered_by_model_class_and_slice(visit, either_root, built_study):
    page, figures = (
        visit(either_root, "evaluation/index.html"),
        results_of(built_study / "site")["figures"],
    )
    page.click("#browse summary")
    page.select_option("#mistake-model", "logreg")
    page.select_option("#mistake-class", "spam")
    expect(page.locator("#mistake-count")).to_contain_text(
        f"of {figures['logreg.false_negatives']['value']} shown"
    )
    page.select_option("#mistake-slice", label="maker: alpha")
    missed = (1 - figures["logreg.slice.maker.alpha.recall"]["value"]) * figures[
        "data.slice.maker.alpha.test_rows"
    ]["value"]
    expect(page.locator("#mistakes li")).to_have_count(round(missed))


def test_weights_are_searched_sorted_compared_and_downloaded(visit, root, study, run, tmp_path):
    page = settle(visit(root, "weights/index.html"))
    page.select_option("#model", "logreg")
    page.select_option("#beside", "each")
    expect(page.locator("#columns th")).to_have_count(7)
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(tmp_path / "weights.csv")
    weights = read_csv(tmp_path / "weights.csv")
    strongest = max(weights, key=lambda row: float(row["Weight"]))
    expect(page.locator("#for bdi").first).to_have_text(strongest["Term"])

    run("split", study)
    document_frequency = [
        row["label"]
        for row in read_csv(study / "split/train.csv")
        if strongest["Term"] in row["text"].split()
    ]
    assert [int(strongest[f"Texts of “{label}”"]) for label in ("spam", "ham")] == [
        document_frequency.count("spam"),
        document_frequency.count("ham"),
    ]

    page.click("#columns button:text-is('Term')")
    page.click("#next")
    expect(page.locator("#terms th").first).to_have_text(sorted(row["Term"] for row in weights)[50])
    page.click("#previous")
    page.fill("#search", strongest["Term"].upper())
    expect(page.locator("#terms th")).to_have_text([strongest["Term"]])


HOSTILE = [
    "</script><img src=x onerror=alert(1)>",
    "{{ 7*7 }} $\\frac{$ *a*",
    '=1+1" onclick="alert(1)',
]


def test_hostile_labels_columns_and_texts_are_inert_everywhere(visit, tmp_path):
    column, records = "<svg onload=alert(1)>", rows(400, HOSTILE)
    for n, row in enumerate(records):
        row |= {column: HOSTILE[n % 2], "text": f"{HOSTILE[n % 3]} {row['text']}"}
    path = write_csv(tmp_path / "data.csv", records)
    options = {"slices": column, "domain": column, "title": HOSTILE[0], "examples": True}
    onrecord.report(path, models=["tfidf_svm"], out=tmp_path / "site", **options)
    for address in set(PAGES) - {"decisions/dr-002/index.html"}:
        page = settle(visit(tmp_path / "site", address, **PHONE))
        assert page.locator("img, [onload], [onclick], [onerror]").count() == 0, address
        assert HOSTILE[0] in page.title()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address
    text = visit(tmp_path / "site", "data/index.html").inner_text("main")
    assert all(label in text for label in HOSTILE)
    page = settle(visit(tmp_path / "site", "weights/index.html"))
    page.select_option("#class", label=HOSTILE[2])
    expect(page.locator("#for-heading")).to_have_text(f"Towards “{HOSTILE[2]}”")
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(tmp_path / "weights.csv")
    terms = [row["Term"] for row in read_csv(tmp_path / "weights.csv")]
    assert "'= 1" in terms
    assert not any(term.startswith("=") for term in terms)


def status_of(address, **headers):
    try:
        with urllib.request.urlopen(urllib.request.Request(address, headers=headers)) as reply:
            return reply.status
    except urllib.error.HTTPError as error:
        with error:
            return error.code


def test_serve_reloads_on_save_survives_an_error_and_serves_only_the_site(visit, study):
    command = [sys.executable, "-m", "onrecord", "serve", study, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            root = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            body = visit(root, "").locator("body")
            expect(body).not_to_contain_text("The build failed")
            expect(body).to_contain_text("Local copy", timeout=60_000)
            body.page.wait_for_load_state()
            body.page.evaluate("scrollTo(0, 200)")
            for text, shown in [
                ("{{ logreg.acu }}", "index.md:1: There is no figure"),
                ("Mended", "Mended"),
            ]:
                (study / "index.md").write_text(text)
                expect(body).to_contain_text(shown, timeout=30_000)
            body.page.wait_for_function("() => scrollY === 200")
            missing = visit(root, "no/such/page", expect_errors=True)
            expect(missing.locator("h1")).to_have_text("There is no page here")
            missing.close()
            assert status_of(f"{root}/results.json") == 200
            assert status_of(f"{root}/../data.csv") == status_of(f"{root}/%2e%2e/data.csv") == 404
            assert status_of(f"{root}/results.json", Host="elsewhere.example") == 403
            body.page.close()
        finally:
            server.kill()
