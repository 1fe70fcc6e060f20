"""The pages of a study with several labels to a text."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.metrics import f1_score

import onrecord
from corpora import read_csv, results_of, tagged_rows
from onrecord.evaluator import Evaluator
from onrecord.study.study import Study
from viewing import PHONE, assert_opens_as_the_whole_model_would, cells, settle, violations

LABELS = ["<b>bills</b>", *(f"tag {letter}" for letter in "abcdefghijk")]
TYPE_EACH = """async (texts) => {
  const [box, answers] = [document.querySelector("textarea"), []];
  for (const text of texts) {
    box.value = text;
    box.dispatchEvent(new Event("input", { bubbles: true }));
    for (const deadline = Date.now() + 20000; !document.querySelector("output[data-label]"); ) {
      if (Date.now() > deadline) throw new Error("The detector gave no answer.");
      await new Promise((done) => setTimeout(done));
    }
    const rows = [...document.querySelectorAll("#labels tr")];
    const chances = rows.map(({ dataset }) => [dataset.label, Number(dataset.probability)]);
    answers.push([document.querySelector("output").dataset.label, Object.fromEntries(chances)]);
  }
  return answers;
}"""


def tagged_study(folder, labels, count, models):
    lines = map(json.dumps, tagged_rows(count, labels))
    (folder / "data.jsonl").write_text("\n".join(lines), encoding="utf-8")
    presets = "".join(f"[models.{name}]\n" for name in models)
    settings = f'subject = "tfidf_svm"\n[data]\nfiles = "data.jsonl"\n{presets}'
    (folder / "onrecord.toml").write_text(settings, encoding="utf-8")
    onrecord.build(folder)
    return folder


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    return tagged_study(tmp_path_factory.mktemp("tagged"), LABELS, 700, ["tfidf_svm", "nbsvm"])


@pytest.fixture(scope="module")
def evaluator(tagged):
    return Evaluator.of(Study.open(tagged), print)


@pytest.fixture(scope="module")
def answers(evaluator):
    """The labels' names, which test rows have each, and which the subject gives each."""
    predictions = evaluator.evaluated("tfidf_svm").predictions
    labels = evaluator.setup.dataset.target.classes
    return labels, predictions.truth == 1, predictions.output.predicted == 1


def assert_parity(page, evaluator, model):
    dataset, output = evaluator.setup.dataset, evaluator.evaluated(model).predictions.output
    labels = np.array(dataset.target.classes)
    page.select_option("#model", model)
    page.wait_for_selector("output[data-label]")
    texts = dataset.texts.columns[evaluator.setup.split.test].to_series().to_list()
    found = page.evaluate(TYPE_EACH, texts)
    assert [given for given, _ in found] == ["|".join(labels[row == 1]) for row in output.predicted]
    chances = np.array([[by_label[label] for label in labels] for _, by_label in found])
    assert chances == pytest.approx(output.scores, abs=1e-6)


def test_the_detector_gives_the_labels_and_probabilities_of_python(visit, tagged, evaluator):
    page = visit(tagged / "site", "detector/index.html")
    assert_opens_as_the_whole_model_would(page)
    page.click("#all-labels")
    for model in ("nbsvm", "tfidf_svm"):
        assert_parity(page, evaluator, model)

    page.click("#labels button:text-is('tag k')")
    expect(page.locator("#against")).to_have_text("away from “tag k”")
    row = page.locator("#labels tr[data-label='tag k']")
    threshold = results_of(tagged / "site")["figures"]['tfidf_svm.label["tag k"].threshold']
    shown = float(row.locator("td").nth(2).inner_text().rstrip("%"))
    assert shown == pytest.approx(100 * threshold["value"], abs=0.5)
    chance, score = float(row.get_attribute("data-probability")), cells(page, ".sum")[-1][1]
    (pipeline,) = evaluator.evaluated("tfidf_svm").model.pipelines.values()
    log_odds = np.interp(float(score), *pipeline.calibration.link)
    assert log_odds == pytest.approx(np.log(chance / (1 - chance)), abs=0.02)


def test_the_labels_are_listed_worst_first_and_can_be_sorted(visit, tagged, answers):
    labels, has, given = answers
    page, table = (
        visit(tagged / "site", "evaluation/index.html#classes"),
        "[data-sort=sort-classes]",
    )
    scores = dict(zip(labels, f1_score(has, given, average=None), strict=True))
    shown = {row[0]: float(row[3].split()[0]) for row in cells(page, table)}
    assert shown == pytest.approx(scores, abs=0.00051)
    assert list(shown.values()) == sorted(shown.values())
    plotted = page.locator(".plot", has_text="worst first").locator("text").all_text_contents()
    assert [name for name in plotted if name in labels] == list(shown)

    settle(page)
    for _ in range(2):
        page.click(f"{table} button:text('Test rows')")
    page.reload()
    assert [int(row[-1]) for row in cells(page, table)] == sorted(has.sum(axis=0), reverse=True)


def test_pairs_of_labels_are_counted(tagged, answers, evaluator):
    labels, has, given = answers
    truth, place = evaluator.setup.dataset.truth, labels.index
    pairs = read_csv(tagged / "site/downloads/together.csv")
    for row in pairs:
        both = truth[:, place(row["Label"])] & truth[:, place(row["Other label"])]
        assert int(row["Rows with both"]) == both.sum()
    assert int(pairs[0]["Rows with both"]) == np.triu(truth.T.astype(int) @ truth, 1).max()
    confusions = read_csv(tagged / "site/downloads/confusion.csv")
    assert confusions
    for row in confusions:
        missed, wrong = place(row["Missed"]), place(row["Wrongly given"])
        assert int(row["Texts"]) == np.sum((has & ~given)[:, missed] & (given & ~has)[:, wrong])


def test_mistakes_are_browsed_by_label(visit, tagged, answers):
    labels, has, given = answers
    page, place = (
        visit(tagged / "site-local", "evaluation/index.html#errors"),
        labels.index("tag a"),
    )
    missed, wrong = (has & ~given)[:, place].sum(), (given & ~has)[:, place].sum()
    counts = {row[0]: row[1:3] for row in cells(page, "[data-sort=sort-mistakes]")}
    assert counts["tag a"] == [str(missed), str(wrong)]
    settle(page).select_option("#mistake-class", "tag a")
    expect(page.locator("#mistake-count")).to_contain_text(f" of {missed} shown")
    expect(page.locator("#mistakes .meta").first).to_contain_text(re.compile("“tag a”[^;]* missed"))
    page.select_option("#mistake-class", "")
    page.click("#more-mistakes")
    expect(page.locator("#mistakes li")).to_have_count(25)
    page.select_option("#mistake-given", "tag a")
    expect(page.locator("#mistake-count")).to_contain_text(f" of {wrong} shown")

    page.select_option("#mistake-given", "")
    accuracy = results_of(tagged / "site")["figures"]["nbsvm.accuracy"]
    for listing in ("disputed-labels", "nbsvm"):
        page.select_option("#mistake-model", listing)
        address = settle(page).get_attribute("#mistakes-csv", "href")
        listed = len(read_csv(tagged / "site-local/evaluation" / address))
        expect(page.locator("#mistake-count")).to_contain_text(f" of {listed} shown")
    assert listed == round((1 - accuracy["value"]) * accuracy["n"])


def test_weights_are_shown_by_label(visit, tagged, evaluator):
    page, dataset = visit(tagged / "site", "weights/index.html"), evaluator.setup.dataset
    page.select_option("#class", "tag c")
    expect(page.locator("#against-heading")).to_have_text("Away from “tag c”")
    term, _, inside, outside, _ = cells(page, ".terms")[0]
    train = evaluator.setup.split.train
    holds = np.array([f" {term} " in f" {t} " for t in dataset.texts.columns[train].to_series()])
    has = dataset.truth[train, dataset.target.classes.index("tag c")] == 1
    assert [int(inside), int(outside)] == [np.sum(holds & has), np.sum(holds & ~has)]
    assert holds[has].mean() > 2 * holds[~has].mean()


@pytest.mark.parametrize(
    "name", ["", "evaluation/", "compare/", "detector/", "weights/", "data/", "methods/"]
)
def test_every_page_speaks_of_labels_fits_a_phone_and_is_accessible(visit, tagged, name):
    page = settle(visit(tagged / "site-local", f"{name}index.html", **PHONE))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator("main b:text-is('bills')").count() == 0
    page.evaluate("document.querySelectorAll('main code').forEach((code) => code.remove())")
    words = page.inner_text("main")
    assert re.findall(r"(?i).{,30}(?:\bclass(?:es)?\b|(?<!balanced )\baccuracy).{,30}", words) == []
    if name in ("evaluation/", "detector/"):
        assert violations(page) == []


def test_two_labels_are_not_taken_for_two_classes(visit, tmp_path):
    study = tagged_study(tmp_path, LABELS[:2], 300, ["tfidf_svm"])
    page = visit(study / "site", "detector/index.html")
    assert_parity(page, Evaluator.of(Study.open(study), print), "tfidf_svm")
