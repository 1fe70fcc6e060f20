"""Abstaining to reach a target accuracy, and cascades."""

import csv
import io
import random
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest

import onrecord
from benchmarks.abstention import simulate
from corpora import evaluation, files_in, results_of, rows, write_csv, write_study
from onrecord.errors import InputError
from onrecord.site.summary import Summary
from onrecord.stats.abstention import confident_threshold
from onrecord.stats.curves import accuracy_by_share
from onrecord.stats.values import Output, Sample

pytestmark = pytest.mark.usefixtures("no_pictures")

CLASSES = ["billing", "delivery", "refund"]
ROWS = [
    row | {"split": "test" if n < 300 else "train"}
    for n, row in enumerate(rows(1100, CLASSES, signal=0.12))
]
TEST = ROWS[:300]
DRAW = random.Random(0)
SAID = {r["text"]: DRAW.choices([r["label"], "billing", "zebrafish"], [18, 1, 1])[0] for r in TEST}
ASK = f"""SAID = {SAID!r}
def classify(texts):
    return [{{"label": f"I say {{SAID[t]}}.", "usd": len(t) / 1e5}} for t in texts]
"""
RECORD = """# Cascade

{{ claim(both.cost_per_1000 < llm.cost_per_1000, "It is cheaper") }} and
{{ claim(both.accuracy > logreg.accuracy, "better") }}.
{{ claim(logreg.confident.share > weak.confident.share, "Fewer terms automate less") }}.

{{ table("verdicts", models=[logreg, weak], metric="confident.share") }}
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    models = {
        "logreg": {},
        "weak": {"preset": "logreg", "max_features": 20, "cost": 0.00001},
        "llm": {"function": "ask:classify", "cost": "usd", "batch_size": 100},
        "both": {"cascade": ["logreg", "llm"]},
    }
    folder = tmp_path_factory.mktemp("cascade")
    write_study(folder, ROWS, RECORD, models=models, experiments={"target_accuracy": 0.9})
    (folder / "ask.py").write_text(ASK)
    return onrecord.build(folder)


@pytest.fixture(scope="module")
def kept(report):
    return report.model("logreg").predict([row["text"] for row in TEST], abstain=True).tolist()


def test_the_figures_are_those_of_the_model_that_ships(report, kept):
    chances = report.model("logreg").predict_proba([row["text"] for row in TEST]).max(axis=1)
    is_kept = chances >= report["logreg.confident.threshold"].value
    assert [label is not None for label in kept] == is_kept.tolist()
    assert 0.2 < report["logreg.confident.share"].value == is_kept.mean() < 0.95
    right = sum(label == row["label"] for label, row in zip(kept, TEST, strict=True))
    expected = binomtest(right, int(is_kept.sum())).proportion_ci(method="wilson")
    assert report["logreg.confident.accuracy"][3:6] == pytest.approx(
        (right / is_kept.sum(), *expected)
    )
    assert report["llm.confident.share"].value is None


def test_a_cascade_is_scored_and_costed_row_by_row(report, kept):
    pairs = list(zip(kept, TEST, strict=True))
    right = [(label or SAID[row["text"]]) == row["label"] for label, row in pairs]
    paid = [len(row["text"]) / 1e5 for label, row in pairs if label is None]
    assert report["both.accuracy"].value == pytest.approx(np.mean(right))
    assert report["both.deferred"].value == len(paid) / 300
    assert report["both.cost_per_1000"].value == pytest.approx(1000 * sum(paid) / 300)
    assert report["logreg.cost_per_1000"].value == 0
    assert report["weak.cost_per_1000"].value == pytest.approx(0.01)
    assert report["both.latency_p95"].value >= report["logreg.latency_median"].value > 0


def test_the_pages_show_it_all_and_publish_no_answer(report):
    site = report.site.parent
    page = " ".join((site / "evaluation/index.html").read_text(encoding="utf-8").split())
    for words in ("How much can be automated?", "to reach 90% accuracy", "No answer</th>"):
        assert words in page
    frontier = Summary(report._figures.results).frontier(["weak", "llm", "logreg"], "cost_per_1000")
    assert frontier == ["logreg", "llm"]
    assert page.count("stepped line is the frontier") == 3
    assert results_of(site)["models"]["both"]["kind"] == "cascade"
    assert not [name for name, contents in files_in(site).items() if b"zebrafish" in contents]


def test_predict_and_an_exported_model_abstain_alike(report, kept, run, tmp_path):
    study = report.site.parents[1]
    write_csv(tmp_path / "new.csv", [{"id": row["id"], "text": row["text"]} for row in TEST])
    assert run("export", study, "--model", "logreg", "--out", "one.model").exit_code == 0
    for model in ("logreg", "one.model"):
        done = run("predict", "new.csv", "--study", study, "--model", model, "--abstain")
        assert [row["label"] or None for row in csv.DictReader(io.StringIO(done.stdout))] == kept
    card = onrecord.load("one.model").card
    assert card["figures"]["confident.share"]["value"] == report["logreg.confident.share"].value
    for model, words in (("weak", "every row"), ("both", "is a cascade"), ("llm", "own function")):
        refused = run("predict", "new.csv", "--study", study, "--model", model, "--abstain")
        assert (refused.exit_code, words in refused.stderr) == (2, True)


def test_abstaining_needs_a_target():
    model = onrecord.load(Path(__file__).parents[1] / "shipping/format-1/logreg.model")
    with pytest.raises(InputError, match=r"no threshold to abstain by.*target_accuracy"):
        model.predict([("a text", "a reply")], abstain=True)


def test_under_folds_no_row_sets_its_own_threshold(tmp_path):
    records = rows(700, signal=0.2)
    draw = np.random.default_rng(0)
    chances = draw.normal([0.7 if row["label"] == "spam" else 0.3 for row in records], 0.2)
    lines = [{"id": r["id"], "p_spam": p} for r, p in zip(records, chances.clip(0, 1), strict=True)]
    write_csv(tmp_path / "theirs.csv", lines)
    models = {
        "sgd": {},
        "theirs": {"predictions": "theirs.csv", "never_trained_on_this_data": True},
        "three": {"cascade": ["best", "theirs", "majority"]},
    }
    settings = {"split": {"method": "folds"}, "experiments": {"target_accuracy": 0.9}}
    evaluator = evaluation(records, tmp_path, models=models, **settings)
    results = evaluator.results()
    ours, theirs, guess, three = (
        results.predictions[name].output.predicted
        for name in ("sgd.confident", "theirs.confident", "majority", "three")
    )
    assert np.array_equal(three, np.where(ours >= 0, ours, np.where(theirs >= 0, theirs, guess)))

    fitted, thresholds = evaluator.fitted["sgd"], set()
    for fold, validation in zip(fitted.by_fold, fitted.validation, strict=False):
        assert not np.isin(validation.keys, fold.keys).any()
        threshold = confident_threshold(results.sample(validation), validation.output, 0.9)
        is_answered = ours[results.rows.locate(fold.keys)] >= 0
        assert np.array_equal(is_answered, fold.output.label_confidence >= threshold)
        thresholds.add(threshold)
    assert len(thresholds) > 1
    # One threshold from all rows would answer exactly the most confident.
    confidence = results.predictions["theirs"].output.label_confidence
    assert confidence[theirs >= 0].min() < confidence[theirs < 0].max()


def test_a_target_that_later_rows_miss_is_called_missed():
    records = rows(900, signal=0.5)
    for n, row in enumerate(records):
        row["sent"] = f"2026-{1 + n // 90:02}-{1 + n % 28:02}"
        if n >= 720 and n % 3 == 0:
            row["label"] = "ham" if row["label"] == "spam" else "spam"
    settings = {"split": {"method": "time"}, "experiments": {"target_accuracy": 0.9}}
    results = evaluation(records, data={"time": "sent"}, **settings).results()
    assert results.figures["tfidf_svm.confident.share"].value > 0.5
    assert Summary(results).misses_target("tfidf_svm")


@pytest.mark.parametrize("form", ["independent", "groups of copies"])
def test_the_target_is_kept_with_95_percent_confidence(form):
    good, short = (simulate(m, form, 1500, 0.95, 200) for m in ("good", "just short everywhere"))
    for found in (good, short):
        assert binomtest(round(200 * found.missed), 200, 0.05, "greater").pvalue > 0.05
    assert good.answered > good.possible / 2


@pytest.mark.parametrize(
    ("count", "copies", "found"), [(59, 1, True), (58, 1, False), (40, 5, False)]
)
def test_a_perfect_model_still_needs_independent_rows(count, copies, found):
    groups = np.repeat(np.arange(count), copies)
    ones = np.ones_like(groups)
    output = Output(ones, None, False, groups / count)
    assert (confident_threshold(Sample(ones, groups, 2, 1, ones), output, 0.95) == 0) == found


def test_the_curve_keeps_equal_confidences_together():
    share, accuracy = accuracy_by_share(np.array([0, 1, 1, 0]) > 0, np.array([0.7, 0.9, 0.7, 0.2]))
    assert (share.tolist(), accuracy.tolist()) == ([0.25, 0.75, 1], [1, 2 / 3, 0.5])
