"""A check that could have found nothing does not pass."""

import random

import pytest

from corpora import evaluation, rows


def with_columns(records):
    draw = random.Random(0)
    return [r | {"site": draw.choice("xy"), "author": f"u{draw.randrange(40)}"} for r in records]


@pytest.fixture(scope="module")
def checks():
    corpora = {
        "ample": rows(2000, signal=0.6),
        "noise": rows(600, signal=0),
        "tiny": rows(36, signal=0.5),
    }
    return {
        name: evaluation(with_columns(records), data={"domain": "site"}).results().checks
        for name, records in corpora.items()
    }


@pytest.mark.parametrize(
    ("check", "corpus"),
    [
        ("group-leak", "noise"),
        ("length-shortcut", "noise"),
        ("format-shortcut", "noise"),
        ("domain-shift", "noise"),
        ("label-issues", "noise"),
        ("giveaway-tokens", "tiny"),
        ("length-shortcut", "tiny"),
        ("domain-shift", "tiny"),
        ("miscalibrated", "tiny"),
        ("weak-slice", "tiny"),
    ],
)
def test_it_passes_only_with_power(checks, check, corpus):
    assert checks[corpus][check].status == "not-applicable"
    assert checks["ample"][check].status == "pass"


def test_labels_cannot_conflict_where_no_text_repeats(checks):
    assert checks["ample"]["conflicting-labels"].status == "not-applicable"


def test_a_lead_over_the_majority_passes_only_once_it_is_shown(checks):
    assert checks["noise"]["below-majority"].status == "note"
    assert checks["ample"]["below-majority"].status == "pass"


def test_slices_too_small_to_show_a_weakness():
    draw = random.Random(1)
    records = [r | {f"c{n}": draw.choice("xy") for n in range(12)} for r in rows(220, signal=0)]
    finding = evaluation(records).results().checks["weak-slice"]
    assert finding.status == "not-applicable"
    assert "rows enough" in finding.message


def test_a_weak_probe_cannot_vouch_for_flipped_labels():
    records = rows(800, signal=0.09)
    for row in records[::5]:
        row["label"] = {"ham": "spam", "spam": "ham"}[row["label"]]
    assert evaluation(records).results().checks["label-issues"].status == "not-applicable"


def test_the_probe_ranks_as_well_whichever_class_is_positive():
    ham, spam = (
        evaluation(rows(300, signal=0.5), data={"positive": label}).results().figures["probe.auc"]
        for label in ("ham", "spam")
    )
    assert ham.value == pytest.approx(spam.value)
    assert ham.low > 0.8
