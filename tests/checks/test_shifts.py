"""A score that falls over time, or on a supplied test set."""

import random

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from corpora import evaluation, write_csv
from dated import dated_rows
from onrecord.stats.shift import Marked, falls


def finding(records, check="time-shift", **settings):
    return evaluation(records, **settings).results().checks[check]


@pytest.mark.parametrize("method", ["holdout", "folds", "time"])
def test_drift_fails_under_every_split(method):
    data = {"time": "sent"} if method == "time" else {}
    found = finding(dated_rows(changed=0.6), data=data, split={"method": method})
    assert found.status == "fail"
    assert "“sent”" in found.message
    assert ("--time sent" in found.remedy) == (method != "time")


def test_steady_texts_pass_even_if_the_class_mix_changes():
    draw, records = random.Random(0), dated_rows(1500, signal=0.2)
    kept = [
        row
        for place, row in enumerate(records)
        if (row["label"] == "spam") == (place > 1100) or draw.random() < 0.25
    ]
    assert finding(kept).status == "pass"


def test_dates_that_cannot_be_read_are_skipped():
    records = dated_rows(changed=0.6)
    for row in records[::30]:
        row["sent"] = "unknown"
    assert finding(records).status == "fail"
    for row in records:
        row["sent"] = "01/02/2025" if row["sent"] < "2025-09" else "03/04/2025"
    assert finding(records).status == "not-applicable"


def test_few_rows_prove_nothing():
    assert finding(dated_rows(60, signal=0.03, seed=1)).status == "not-applicable"


def test_an_outside_model_is_judged_by_its_own_answers(tmp_path):
    records = dated_rows(300)
    write_csv(tmp_path / "data.csv", records)
    answers = [
        {"id": row["id"], "prediction": "ham" if place >= 240 else row["label"]}
        for place, row in enumerate(records)
    ]
    write_csv(tmp_path / "answers.csv", answers)
    models = {"old": {"predictions": "answers.csv"}}
    assert (
        finding(None, folder=tmp_path, data={"files": "data.csv"}, models=models).status == "fail"
    )


@pytest.mark.parametrize(("changed", "status"), [(0.2, "fail"), (0, "pass")])
def test_a_supplied_test_set(changed, status):
    records = [
        {"text": row["text"], "label": row["label"], "split": "test" if n >= 2000 else "train"}
        for n, row in enumerate(dated_rows(2500, changed, signal=0.2))
    ]
    assert finding(records, "test-shift").status == status


def test_a_random_test_set_cannot_shift():
    assert finding(dated_rows(200), "test-shift").status == "not-applicable"


def test_with_one_class_it_is_the_test_of_two_proportions_and_groups_count_once():
    def marked(right, rows, copies=1):
        places = np.repeat(np.arange(rows), copies)
        return Marked(np.zeros_like(places), places, places < right)

    fall = falls(marked(1800, 2000), marked(870, 1000))[0]
    reference = chi2_contingency([[1800, 200], [870, 130]], correction=False).pvalue / 2
    assert fall.p == pytest.approx(reference, rel=0.05)
    copied = falls(marked(1800, 2000, 5), marked(870, 1000, 5))[0]
    assert copied.p == pytest.approx(fall.p, rel=0.05)
