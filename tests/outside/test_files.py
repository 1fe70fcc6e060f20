"""Files of free answers: rows with none, missing rows, repeated runs, cost and latency."""

import json
import random
import statistics

import numpy as np
import pytest
from sklearn import metrics

from corpora import evaluation, rows
from onrecord.errors import InputError
from onrecord.stats.verdicts import holm

CLASSES = ["billing_issue", "delivery", "refund"]
ROWS = rows(240, CLASSES)
TRUTH = [row["label"] for row in ROWS]
NONE = "(none)"


def run_of(seed, truth=TRUTH, classes=CLASSES):
    draw = random.Random(seed)
    return [draw.choices([label, draw.choice(classes), NONE], [7, 2, 1])[0] for label in truth]


def lines_of(said, **columns):
    forms = ["{}", "**{}**.", "I would say {}.", '{{"label": "{}"}}']
    return [
        {"id": f"r{n}", "response": "Sorry." if label == NONE else forms[n % 4].format(label)}
        | {name: values[n] for name, values in columns.items()}
        for n, label in enumerate(said)
    ]


def scored(folder, *runs, records=ROWS, **options):
    for number, lines in enumerate(runs):
        (folder / f"run-{number}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    models = {"llm": {"predictions": "run-*.jsonl"} | options}
    return evaluation(records, folder, models=models).results()


def reference(said, truth=TRUTH, classes=CLASSES):
    return {
        "accuracy": metrics.accuracy_score(truth, said),
        "macro_f1": metrics.f1_score(truth, said, labels=classes, average="macro"),
        "balanced_accuracy": metrics.recall_score(truth, said, labels=classes, average="macro"),
        "mcc": metrics.matthews_corrcoef(truth, said),
        "no_answer": said.count(NONE) / len(said),
    }


def test_no_answer_and_a_missing_row_are_wrong_and_are_no_class(tmp_path):
    said = run_of(0)
    results = scored(tmp_path, lines_of(said)[5:], missing="wrong")
    for metric, expected in reference([NONE] * 5 + said[5:]).items():
        figure = results.figures[f"llm.{metric}"]
        assert figure.low < figure.value == pytest.approx(expected)
        assert figure.n == 240
    assert "and 5 never came" in " ".join(results.models["llm"].notes)
    unanswered = [one for one in results.mistakes["llm"] if one.predicted is None]
    assert len(unanswered) == 5 + said[5:].count(NONE)


def test_with_two_classes_a_refusal_needs_no_score_and_is_no_true_negative(tmp_path):
    records = rows(240)
    truth = [row["label"] for row in records]
    said = run_of(1, truth, ["ham", "spam"])
    sure = [None if label == NONE else 0.6 + n % 4 / 10 for n, label in enumerate(said)]
    results = scored(tmp_path, lines_of(said, confidence=sure), records=records)
    negative = results.target.negative_label
    chances = [
        0.5 if c is None else c if s == "spam" else 1 - c for s, c in zip(said, sure, strict=True)
    ]
    assert results.figures["llm.auc"].value == pytest.approx(metrics.roc_auc_score(truth, chances))
    cleared = sum(a == b == negative for a, b in zip(said, truth, strict=True))
    assert results.figures["llm.true_negatives"].value == cleared


def test_an_answer_may_be_an_object_in_some_rows(tmp_path):
    lines = [
        {"id": row["id"], "prediction": {"intent": row["label"]} if n % 2 else row["label"]}
        for n, row in enumerate(ROWS)
    ]
    assert scored(tmp_path, lines).figures["llm.accuracy"].value == 1


def test_a_column_called_answer_may_be_the_truth_or_a_text(tmp_path):
    records = rows(100)
    chances = np.random.default_rng(0).uniform(size=100).tolist()
    lines = [{"id": row["id"], "p_spam": p} for row, p in zip(records, chances, strict=True)]

    def with_answer(key):
        return [line | {"answer": row[key]} for line, row in zip(lines, records, strict=True)]

    with pytest.raises(InputError, match="'answer' matches the truth"):
        scored(tmp_path, with_answer("label"), records=records)
    right = [
        (p >= 0.5) == (row["label"] == "spam") for row, p in zip(records, chances, strict=True)
    ]
    figures = scored(tmp_path, with_answer("text"), records=records).figures
    assert figures["llm.accuracy"].value == np.mean(right)


def test_runs_are_one_system_scored_by_their_mean(tmp_path):
    runs = [run_of(seed) for seed in range(3)]
    results = scored(tmp_path, *map(lines_of, runs))
    each = [reference(said) for said in runs]
    for metric in each[0]:
        expected = statistics.mean(one[metric] for one in each)
        assert results.figures[f"llm.{metric}"].value == pytest.approx(expected)
    spread = statistics.stdev(one["macro_f1"] for one in each)
    assert results.figures["llm.run_spread"].value == pytest.approx(spread)
    assert list(results.models) == ["majority", "chance", "llm"]


def test_copies_of_a_run_add_no_evidence(tmp_path):
    lines = lines_of(run_of(0))
    once = scored(tmp_path, lines).figures
    thrice = scored(tmp_path, lines, lines, lines).figures
    assert thrice["llm.macro_f1"][3:7] == pytest.approx(once["llm.macro_f1"][3:7])
    assert once["llm.run_spread"].value is None
    assert thrice["llm.run_spread"].value == pytest.approx(0)


def test_runs_abstain_by_one_threshold_on_a_stated_confidence(tmp_path):
    for number in range(3):
        said = run_of(number)
        sure = [
            0.9 if a == b and n % 3 else 0.6
            for n, (a, b) in enumerate(zip(said, TRUTH, strict=True))
        ]
        lines = lines_of(said, confidence=sure)
        (tmp_path / f"run-{number}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    settings = {
        "models": {"llm": {"predictions": "run-*"}},
        "experiments": {"target_accuracy": 0.9},
    }
    results = evaluation(ROWS, tmp_path, **settings).results()
    runs = results.predictions["llm"].output.runs
    share = np.mean([run.confidence == 0.9 for run in runs])
    found = [
        results.figures[f"llm.confident.{id}"].value for id in ("threshold", "share", "accuracy")
    ]
    assert found == pytest.approx([0.9, share, 1])


def test_a_cascade_takes_each_run_of_its_last_model(tmp_path):
    runs, is_sure = [run_of(seed) for seed in range(2)], np.arange(240) % 4 > 0
    first = [label if sure else "refund" for label, sure in zip(TRUTH, is_sure, strict=True)]
    files = {f"run-{n}": lines_of(said, usd=[n + 1] * 240) for n, said in enumerate(runs)}
    files["first"] = lines_of(first, confidence=is_sure.astype(float).tolist())
    for name, lines in files.items():
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    models = {
        "first": {"predictions": "first.jsonl", "cost": 0.5},
        "llm": {"predictions": "run-*", "cost": "usd"},
        "both": {"cascade": ["first", "llm"], "target_accuracy": 0.9},
    }
    figures = evaluation(ROWS, tmp_path, models=models).results().figures
    each = [reference(np.where(is_sure, first, said).tolist())["macro_f1"] for said in runs]
    assert figures["both.macro_f1"].value == pytest.approx(np.mean(each))
    assert figures["both.cost_per_1000"].value == pytest.approx(1000 * (0.5 + 1.5 / 4))
    assert figures["both.latency_median"].value is None


def test_cost_and_latency_come_from_their_columns(tmp_path):
    costs, times = np.random.default_rng(0).exponential([[0.002], [800]], (2, 240)).tolist()
    usage = [{"usd": cost} for cost in costs]
    lines = lines_of(run_of(0), usage=usage, took_ms=[None, *times[1:]])
    figures = scored(tmp_path, lines, cost="usage.usd", latency="took_ms").figures
    assert figures["llm.cost_per_1000"].value == pytest.approx(1000 * statistics.mean(costs))
    assert figures["llm.latency_median"].value == pytest.approx(statistics.median(times[1:]) / 1000)
    slow = statistics.quantiles(times[1:], n=20, method="inclusive")[-1]
    assert figures["llm.latency_p95"].value == pytest.approx(slow / 1000)
    assert scored(tmp_path, lines).figures["llm.cost_per_1000"].value is None


SAID = run_of(0)
SPLIT = [row | {"split": "test"} for row in ROWS] + [
    row | {"id": f"t{row['id']}", "split": "train"} for row in rows(60, CLASSES, seed=1)
]


@pytest.mark.parametrize(
    ("runs", "options", "message"),
    [
        ([lines_of([NONE] * 121 + SAID[121:])], {}, "Most answers name no single class"),
        ([lines_of(SAID)[1:]], {}, 'missing 1 test row.*missing = "wrong"'),
        ([lines_of(SAID)[:100]], {"missing": "wrong"}, "missing 140.*another split"),
        ([lines_of(SAID), lines_of(SAID)[1:]], {}, "run-1.jsonl is missing 1"),
        ([lines_of(SAID), lines_of(SAID, score=[0.5] * 240)], {}, "not runs of one system"),
        ([lines_of(SAID, label=TRUTH)], {}, "matches the truth.*'response'"),
        ([lines_of(SAID)], {"cost": "usd"}, "no column 'usd'"),
        ([lines_of(SAID, usd=[-1] * 240)], {"cost": "usd"}, "jsonl, row .*: usd is below zero"),
        ([lines_of(SAID)], {"cost": -1}, "price of one text"),
        ([lines_of(SAID)], {"missing": "drop"}, "'error' or 'wrong'"),
        ([], {}, r"run-\*.jsonl, do not exist"),
    ],
)
def test_what_is_still_refused(tmp_path, runs, options, message):
    with pytest.raises(InputError, match=message):
        scored(tmp_path, *runs, records=SPLIT, **options)


def test_baselines_are_a_family_apart(tmp_path):
    models = {}
    for seed, name in enumerate("abc"):
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines_of(run_of(seed)))))
        models[name] = {"predictions": f"{name}.jsonl"}
    verdicts = evaluation(ROWS, tmp_path, models=models).results().verdicts
    real = [verdicts[pair] for pair in (("a", "b"), ("a", "c"), ("b", "c"))]
    assert [one.adjusted_p for one in real] == holm([one.difference.p for one in real])
    assert (real[0].pairs, verdicts["a", "majority"].pairs) == (3, 7)
