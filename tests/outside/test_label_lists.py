"""Outside systems that give several labels to a text, as lists or as a score for each."""

import json

import numpy as np
import pytest
from sklearn import metrics

from corpora import evaluation, tagged_rows, write_csv
from onrecord.data.predictions import read_runs
from onrecord.data.predictions.file import open_runs
from onrecord.data.predictions.list_wordings import ListWordings
from onrecord.data.predictions.wordings import Wordings
from onrecord.errors import InputError
from onrecord.stats.values import NO_ANSWER

LABELS = ["bills", "bugs", "late refund", "login"]
ROWS = tagged_rows(150, LABELS)
TRUTH = np.array([np.isin(LABELS, row["label"]) for row in ROWS]).astype(int)
SCORES = (0.3 * TRUTH + 0.7 * np.random.default_rng(0).random(TRUTH.shape)).round(4)
SAID = (SCORES >= 0.5).astype(int)


def names(row):
    return [label for label, has in zip(LABELS, row, strict=True) if has]


def by_label(values, prefix=""):
    return {prefix + label: value for label, value in zip(LABELS, values.tolist(), strict=True)}


def evaluator(folder, line, suffix="csv", records=ROWS, data=None, **options):
    lines = [{"id": f"r{n}"} | line(n) for n in range(len(ROWS))]
    if suffix == "csv":
        write_csv(folder / "theirs.csv", lines)
    else:
        (folder / "theirs.jsonl").write_text("\n".join(map(json.dumps, lines)))
    models = {"theirs": {"predictions": f"theirs.{suffix}"} | options}
    return evaluation(records, folder, models=models, data=data or {})


def read(*arguments, **options):
    """Its output in the order of `ROWS`, and its notes."""
    made = evaluator(*arguments, **options)
    dataset, test = made.setup.dataset, made.setup.split.test
    runs = read_runs(open_runs(made.study, "theirs", dataset, test))
    return runs.output[np.argsort([int(id[1:]) for id in dataset.ids[test]])], " ".join(runs.notes)


def piped(n):
    return {"output": [{"label": k, "score": v} for k, v in by_label(SCORES[n]).items()]}


def ranked(n):
    order = np.argsort(-SCORES[n])
    return {"labels": [LABELS[k] for k in order], "scores": SCORES[n, order].tolist()}


@pytest.mark.parametrize(
    ("suffix", "line"),
    [
        ("csv", lambda n: {"label": "|".join(names(SAID[n]))}),
        ("csv", lambda n: {"prediction": ", ".join(names(SAID[n]))}),
        ("csv", lambda n: {"labels": str(names(SAID[n]))}),
        ("csv", lambda n: by_label(SAID[n])),
        ("csv", lambda n: by_label(TRUTH[n]) | by_label(SAID[n], "pred_")),
        ("jsonl", lambda n: {"label": names(TRUTH[n])} | by_label(SAID[n], "pred_")),
        ("jsonl", lambda n: {"label": names(TRUTH[n]), "predictions": names(SAID[n])}),
        ("jsonl", lambda n: {"response": by_label(SAID[n] == 1)}),
    ],
)
def test_lists_in_any_form(suffix, line, tmp_path):
    output, _ = read(tmp_path, line, suffix)
    assert np.array_equal(output.predicted, SAID) and output.scores is None


@pytest.mark.parametrize(
    ("suffix", "line"),
    [
        ("csv", lambda n: by_label(SCORES[n], "p_")),
        ("csv", lambda n: by_label(SCORES[n])),
        ("csv", lambda n: {"label": "|".join(names(SAID[n]))} | by_label(SCORES[n], "prob_")),
        ("jsonl", lambda n: {"scores": by_label(SCORES[n])}),
        ("jsonl", ranked),
        ("jsonl", piped),
    ],
)
def test_scores_in_any_form(suffix, line, tmp_path):
    output, _ = read(tmp_path, line, suffix)
    assert np.array_equal(output.predicted, SAID) and np.array_equal(output.scores, SCORES)


@pytest.mark.parametrize("line", [ranked, piped])
def test_a_failed_row_among_rankings_is_unanswered_and_changes_no_other(line, tmp_path):
    output, notes = read(tmp_path, lambda n: line(n) if n else {}, "jsonl")
    assert np.array_equal(output.predicted[1:], SAID[1:]) and "1 never came" in notes
    assert np.all(output.predicted[0] == NO_ANSWER)


def test_indicators_of_two_labels_are_not_their_numbers(tmp_path):
    records = [row | {"label": TRUTH[n, :2].tolist()} for n, row in enumerate(ROWS)]
    output, _ = read(tmp_path, lambda n: {"label": SAID[n, :2].tolist()}, "jsonl", records)
    assert np.array_equal(output.predicted, SAID[:, :2])
    records = [row | {"label": TRUTH[n].tolist()} for n, row in enumerate(ROWS)]
    with pytest.raises(InputError, match="not one of the labels"):
        read(tmp_path, lambda n: {"label": SAID[n, :3].tolist()}, "jsonl", records)


def test_figures_at_declared_thresholds_equal_scikit_learns(tmp_path):
    made = evaluator(tmp_path, lambda n: by_label(SCORES[n], "p_"), threshold={"Bugs": 0.35})
    figures, said = made.results().figures, np.greater_equal(SCORES, [0.5, 0.35, 0.5, 0.5])
    expected = {
        "accuracy": metrics.accuracy_score(TRUTH, said),
        "micro_f1": metrics.f1_score(TRUTH, said, average="micro"),
        "macro_f1": metrics.f1_score(TRUTH, said, average="macro"),
        "average_precision": metrics.average_precision_score(TRUTH, SCORES),
        "label.bugs.threshold": 0.35,
        "label.login.threshold": 0.5,
    }
    assert {id: figures[f"theirs.{id}"].value for id in expected} == pytest.approx(expected)


def test_other_scales_need_a_threshold(tmp_path):
    def line(n):
        return by_label(SCORES[n] - 0.5, "logit_")

    assert read(tmp_path, line)[0].predicted is None
    assert np.array_equal(read(tmp_path, line, threshold=0)[0].predicted, SAID)
    with pytest.raises(InputError, match="needs a value for every label"):
        read(tmp_path, line, threshold={"bugs": 0})
    with pytest.raises(InputError, match="threshold: 'bug' is not in"):
        read(tmp_path, line, threshold={"bug": 0})


@pytest.mark.parametrize(
    "line",
    [
        lambda n: {"label": "|".join(names(TRUTH[n])), "mine": "|".join(names(SAID[n]))},
        lambda n: {"label": "|".join(names(TRUTH[n]))} | by_label(SCORES[n], "p_"),
        lambda n: {"label": "|".join(names(TRUTH[n]))} | by_label(SAID[n]),
        lambda n: by_label(TRUTH[n]) | by_label(SCORES[n], "p_"),
        lambda n: by_label(TRUTH[n]) | {"mine": "|".join(names(SAID[n]))},
    ],
)
def test_the_truth_left_in_is_refused(line, tmp_path):
    with pytest.raises(InputError, match="may hold the true labels"):
        read(tmp_path, line)


def test_a_label_that_was_set_aside_is_no_fault_and_an_invented_one_is_counted(tmp_path):
    records = [row | {"label": row["label"] + ["rare"] * (n < 3)} for n, row in enumerate(ROWS)]
    first = int(SAID.any(axis=1).argmax())

    def line(n):
        said = [*names(SAID[n]), "rare", *["made up"] * (n == first)]
        return {"label": said, "p_rare": 0.9} | by_label(SCORES[n], "p_")

    output, notes = read(tmp_path, line, "jsonl", records)
    assert np.array_equal(output.predicted, SAID) and "1 other name" in notes


@pytest.mark.parametrize(
    "line",
    [
        lambda n: {"label": ",".join(map(str, np.flatnonzero(SAID[n])))},
        lambda n: {"label": str(SAID[n])},
        lambda n: {"scores": str(SCORES[n])},
    ],
)
def test_named_numbers_may_come_back_as_numbers(line, tmp_path):
    (tmp_path / "names").write_text("\n".join(LABELS))
    records = [row | {"label": np.flatnonzero(TRUTH[n]).tolist()} for n, row in enumerate(ROWS)]
    output, _ = read(tmp_path, line, records=records, data={"label_names": "names"})
    assert np.array_equal(output.predicted, SAID)


def test_a_function_that_fails_is_wrong_even_where_no_label_applies(tmp_path):
    places = {row["text"]: n for n, row in enumerate(ROWS)}
    forms = [
        list,
        set,
        json.dumps,
        lambda own: {"tags": own},
        lambda own: " and ".join(own) or "None.",
    ]

    def ask(texts):
        n = places[texts[0]]
        return [None if n % 7 == 0 else forms[n % 5](names(TRUTH[n]))]

    made = evaluation(ROWS, tmp_path, models={"llm": {"function": ask}, "nbsvm": {}})
    figures = made.results().figures
    failed = np.mean([int(id[1:]) % 7 == 0 for id in made.setup.dataset.ids[made.setup.split.test]])
    assert figures["llm.no_answer"].value == pytest.approx(failed) and failed > 0
    assert figures["llm.accuracy"].value == pytest.approx(1 - failed)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Bills, Late_Refund.", {0, 2}),
        ("Labels: bugs; login", {1, 3}),
        ("- **bugs**\n- login", {1, 3}),
        ("1. bugs\n2. login", {1, 3}),
        ('```json\n["bugs", "login"]\n```', {1, 3}),
        ('Here you go: {"labels": ["bugs"], "reason": "not about bills"}', {1}),
        ('[{"label": "bugs", "reason": "no login"}]', {1}),
        ("<think>bills? login?</think>It is about bugs and a late refund.", {1, 2}),
        ("bills: yes\nbugs: no\nlogin: Yes", {0, 3}),
        ('{"bills": false, "bugs": false}', set()),
        ("Health, Safety", {4}),
        ("Health, Safety, bugs", {1, 4}),
        ("None of the above.", set()),
        ("Labels: none", set()),
        ('{"labels": []}', set()),
        ("It is about bugs, not bills.", None),
        ("Not bugs: login", None),
        ("Sorry, I cannot help.", None),
        ('["weather"]', None),
        ("", None),
    ],
)
def test_freely_worded_lists(answer, expected):
    classes = {name: n for n, name in enumerate([*LABELS, "health, safety"])}
    found = ListWordings(Wordings(classes), None).read(answer)
    assert (found and found.places) == expected
