"""Each statement appears where it is true, and stays away where it is not."""

import html
import re

import numpy as np
import pytest
from scipy.stats import binomtest

from corpora import WORDS, captions_only, evaluation, rows, write_csv
from onrecord.cache import Cache
from onrecord.cli.terminal import reading
from onrecord.evaluation.weakest import exact_limits
from onrecord.records.document import Document
from onrecord.records.figures import Figures
from onrecord.records.language import Language
from onrecord.records.names import numbered_name
from onrecord.records.record import linked_records
from onrecord.results import Verdict
from onrecord.site.drafting import draft_first_record
from onrecord.site.explorer import explorer_data
from onrecord.site.pages import Site
from onrecord.site.summary import verdict_words
from onrecord.stats.values import Difference


def split(records, test_rows):
    return [r | {"split": "test" if n < test_rows else "train"} for n, r in enumerate(records)]


TWO = split(rows(500, shares=[2, 1], signal=0.4), 200)
THREE = split(rows(500, labels="abc", signal=0.4), 200)
IS_SPAM = np.array([row["label"] == "spam" for row in TWO[:200]])
CHANCES = 0.4 * IS_SPAM + np.random.default_rng(0).uniform(0, 0.6, 200)
OTHER = {"ham": "spam", "spam": "ham", "a": "b", "b": "c", "c": "a"}


def answers(records, is_wrong):
    tested = [row for row in records if row["split"] == "test"]
    return [OTHER[r["label"]] if is_wrong(n, r) else r["label"] for n, r in enumerate(tested)]


def with_copies():
    copies = [row | {"id": f"c{n}", "split": "train"} for n, row in enumerate(TWO[:7])]
    return TWO + copies + [TWO[-1] | {"id": "lone", "label": "odd", "text": "all by itself"}]


def marked():
    return [r | {"text": f"{r['text']} zebra"} if n % 5 == 0 else r for n, r in enumerate(TWO)]


def by_domain():
    """Theirs is perfect in one large domain, and a little behind the rival in two small ones."""
    records = [r | {"site": "x" if n % 10 < 8 else "yz"[n % 2]} for n, r in enumerate(TWO)]
    theirs = answers(records, lambda n, row: n in (8, 9))
    rival = answers(records, lambda n, row: row["site"] == "x" and n % 3 == 0)
    settings = {"data": {"domain": "site"}, "subject": "theirs", "metric": "accuracy"}
    return records, {"theirs": {"prediction": theirs}, "rival": {"prediction": rival}}, settings


def theirs(records=TWO, settings=None, **columns):
    return records, {"theirs": columns}, settings or {}


def at_random(records):
    unlucky = np.random.default_rng(0).random(len(records)) < 0.25
    return answers(records, lambda n, row: unlucky[n])


def as_token_ids():
    def ids(text):
        return " ".join(str(WORDS.index(word)) for word in text.split())

    records = [r | {"text": ids(r["text"]), "team": f"t{n % 25}"} for n, r in enumerate(rows(300))]
    return records, {}, {"data": {"tokens": "ids", "group": "team", "slices": ["team"]}}


def chained():
    """Each author shares a text with the next, so joining copies would leave one group."""
    records = [row | {"author": f"a{n // 10}"} for n, row in enumerate(rows(300))]
    for n in range(10, 300, 10):
        records[n] |= {key: records[n - 1][key] for key in ("text", "label")}
    return records, {}, {"data": {"group": "author"}}


LONG_SPAM = [
    r | {"text": f"{r['text']} {r['text'][::-1]} " * 2} if r["label"] == "spam" else r for r in TWO
]
LACKING = [row for row in THREE if (row["label"], row["split"]) != ("c", "test")]
STUDIES = {
    "ours": (with_copies(), {}, {}),
    "noise": (rows(200, signal=0), {}, {}),
    "scored": theirs(score=CHANCES),
    "untrained": theirs(TWO[:200], score=CHANCES),
    "ranking": theirs(score=10 * CHANCES, settings={"metric": "auc"}),
    "unranked": theirs(prediction=at_random(TWO), settings={"metric": "auc"}),
    "no metric": theirs(TWO[:200], score=10 * CHANCES),
    "backwards": theirs(score=-10 * CHANCES, settings={"data": {"positive": "spam"}}),
    "marked": theirs(marked(), prediction=answers(TWO, lambda n, row: n % 5 == 0)),
    "perfect": theirs(THREE, prediction=answers(THREE, lambda n, row: False)),
    "lacking": theirs(LACKING, prediction=at_random(LACKING)),
    "domains": by_domain(),
    "miscut": theirs(TWO[:200], score=CHANCES / 3),
    "beaten": theirs(LONG_SPAM, prediction=at_random(TWO)),
    "bunched": theirs(TWO[:200], score=1 - 1e-3 * (1 - CHANCES), prediction=at_random(TWO)),
    "token ids": as_token_ids(),
    "chained": chained(),
}


def figures_of(folder, records, files, settings):
    for name, columns in files.items():
        cells = zip(*columns.values(), strict=True)
        tested = [row for row in records if row["split"] == "test"]
        lines = [
            {"id": row["id"]} | dict(zip(columns, line, strict=True))
            for row, line in zip(tested, cells, strict=True)
        ]
        write_csv(folder / f"{name}.csv", lines)
    models = {name: {"predictions": f"{name}.csv"} for name in files}
    if any(row.get("split") != "test" for row in records):
        models["tfidf_svm"] = {}
    study = evaluation(records, folder, models=models, **settings)
    return study.study, Figures(study.results(), {}, Cache(None), "")


def words_of(study, figures):
    """All that a reader is told: every page, the drafted record and the terminal."""
    draft = Document.parse(draft_first_record(figures), study.folder / "DR-001-first.md")
    files = Site(study, figures, linked_records({numbered_name(1): draft}), None).render(
        is_local=False
    )
    pages = " ".join(text for name, text in files.items() if name.endswith(".html"))
    descriptions = re.findall(r'name="description" content="([^"]*)"', pages)
    text = html.unescape(re.sub(r"<[^>]+>", "", pages))
    return " ".join(" ".join([text, *descriptions, *reading(figures.results)]).split())


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return {name: figures_of(tmp_path_factory.mktemp("s"), *s) for name, s in STUDIES.items()}


@pytest.fixture(scope="module")
def said(built):
    with captions_only():
        return {name: words_of(*parts) for name, parts in built.items()}


OUTSIDE = ["scored", "untrained", "ranking", "unranked", "backwards", "perfect"]


@pytest.mark.parametrize(
    ("statement", "true_of", "untrue_of"),
    [
        (r"held.out", "ours", OUTSIDE),
        ("set without the test rows", "ours", OUTSIDE),
        ("a fair test of it", "ours", OUTSIDE),
        ("No test row has a copy[^.]*\\. (?!But)", "noise", OUTSIDE),
        ("onrecord cannot tell whether it saw", "scored", ["ours"]),
        ("theirs: Its column “score” was read as the score for “spam”", "scored", ["unranked"]),
        ("played no part in any training", "ours", ["untrained"]),
        ("saw no row of a test group", "ours", ["untrained"]),
        ("settled on validation rows", "ours", ["untrained"]),
        ("can appear among the weights", "ours", ["untrained"]),
        ("In plain words, it catches", "scored", ["ranking", "no metric"]),
        ("For theirs that is 0.5", "scored", ["ranking", "no metric"]),
        ("share of flags that are right", "scored", ["ranking"]),
        ("makes no mistake on", "perfect", ["ranking", "scored"]),
        ("its lowest figure", "lacking", ["perfect", "ranking"]),
        ("“ham” taken for “spam” .false positives. zebra", "marked", ["unranked"]),
        ("far more common in its mistakes", "marked", ["unranked", "lacking", "perfect"]),
        ("run backwards", "backwards", ["noise", "ranking"]),
        ("is not shown to beat chance. It reaches", "noise", ["backwards", "ranking", "ours"]),
        ("too small to pin", "noise", ["unranked", "no metric"]),
        ("Its AUC is undefined: the model gives no scores", "unranked", ["scored"]),
        ("reaches undefined|reaches \\S+ undefined", None, list(STUDIES)),
        ("Ship (theirs|tfidf_svm), which", "ours", ["noise", "backwards", "unranked", "no metric"]),
        ("worse overall, but the order is reversed in 2 of the 3", "domains", ["scored"]),
        ("is better overall.{,80}reversed in most domains", "domains", ["scored"]),
        ("No test row belongs to “c”", "lacking", ["perfect"]),
        ("The test rows lack some class", "lacking", ["perfect"]),
        ("carry over to another", "domains", ["ours"]),
        ("dropped as too close", "ours", ["scored"]),
        ("(are|is) kept, (and|but)", None, ["ours"]),
        ("ignore groups", None, ["ours"]),
        ("Every row was used as it came", "scored", ["ours"]),
        ("ranks texts better than chance, but its labels", "miscut", ["noise", "scored"]),
        ("theirs is not shown to beat chance", None, ["miscut", "backwards", "ranking"]),
        ("Ship theirs", "untrained", ["beaten", "miscut", "no metric"]),
        ("E-mail addresses and long numbers are replaced", "ours", ["token ids", "untrained"]),
        ("It names no value of", "chained", ["token ids"]),
        ("grouped with their copies|three-token runs, form one group", "ours", ["chained"]),
        ("quote AUC at fixed length", None, ["beaten"]),
        ("is not among these", "scored", ["ours"]),
        ("TF-IDF SVM is better, at 0", "marked", ["perfect", "ours"]),
        ("Not shown to beat chance", "noise", ["ours", "scored"]),
        ("Better than chance[^?]", "ours", ["noise"]),
        ("so it may have seen the test texts", "scored", ["ours"]),
        ("Left out, for want of that cost or a score: theirs", "scored", ["ours"]),
    ],
)
def test_a_statement_appears_only_where_it_is_true(said, statement, true_of, untrue_of):
    assert true_of is None or re.search(statement, said[true_of])
    assert [name for name in untrue_of if re.search(statement, said[name])] == []


def test_the_counts_add_up(said):
    assert (
        "508 labelled texts: 300 for training, 200 for testing, 7 dropped as "
        "too close to a test row and 1 set aside"
    ) in said["ours"]
    assert "Dropped as too close to a test row: 7. Set aside: 1." in said["ours"]


def test_a_claim_says_when_most_domains_disagree(built):
    language = Language(built["domains"][1])
    claim = language.evaluate('claim(theirs.accuracy > rival.accuracy, "It is better")')
    assert claim.test.holds
    assert "reversed in 2 of the 3 domains" in claim.test.evidence


def test_a_mean_over_classes_says_which_rows_lack_one(built):
    results = built["lacking"][1].results
    assert "lack 1 of the 3 classes" in results.figures["theirs.macro_f1"].method
    assert "lack 1 of the 3 classes" in results.verdicts["theirs", "majority"].difference.method
    assert "lack" not in results.figures["theirs.accuracy"].method


def test_the_lowest_figure_has_an_exact_interval_at_a_corrected_level(built):
    figures = built["lacking"][1].results.figures
    lowest = figures["theirs.weakest.score"]
    expected = binomtest(round(lowest.value * lowest.n), lowest.n).proportion_ci(1 - 0.05 / 4)
    assert (lowest.low, lowest.high) == pytest.approx(tuple(expected), abs=1e-6)


@pytest.mark.parametrize("recall", [0.6, 0.8, 0.95])
def test_the_lowest_of_twenty_classes_of_ten_rows_is_covered(recall):
    lowest = np.random.default_rng(0).binomial(10, recall, (500, 20)).min(axis=1) / 10
    limits = [exact_limits(share, 10, tail=0.025 / 20) for share in lowest if share < 1]
    assert np.mean([low <= recall <= high for low, high in limits]) > 0.94


@pytest.mark.parametrize("name", ["ranking", "bunched"])
def test_the_explorer_steps_through_logits_and_bunched_scores(built, name):
    data, tested = explorer_data(built[name][1]), built[name][1].results.predictions["theirs"]
    of_spam = tested.output.scores[tested.truth == 1, 1]
    assert data["recall"] == pytest.approx([np.mean(of_spam >= t) for t in data["thresholds"]])
    assert np.abs(np.diff([1, *data["recall"], 0])).max() < 0.07


def test_the_explorer_opens_at_a_files_own_labels(built):
    own = explorer_data(built["bunched"][1])["own"]
    assert own["words"] == "its own labels"
    assert own["recall"] == pytest.approx(np.mean(np.array(at_random(TWO))[IS_SPAM] == "spam"))


def test_an_inconclusive_verdict_says_why_if_its_interval_excludes_zero():
    def words(low):
        found = Difference(0.02, low, 0.04, 0.005, 0.035, 0.04, 500, "")
        return verdict_words(Verdict(found, 0.24, 6), "accuracy")

    assert "excludes 0, but p = 0.240 allowing for 6 comparisons" in words(0.001)
    assert "excludes" not in words(-0.001)
