from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn import metrics as sk

from onrecord.stats.metrics import METRICS, measure, point
from onrecord.stats.scoring import Scorer, difference, estimate, estimates
from onrecord.stats.values import Output, Sample

quick = settings(max_examples=80, derandomize=True, deadline=None, database=None)

OVERALL = [name for name, metric in METRICS.items() if metric.can_lead]


def draw(n=300, classes=2, seed=0, skills=(1.5, 1.0)):
    """Ungrouped rows in unequal classes, and a model of each skill, with tied scores."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(classes, n, p=softmax(-np.linspace(0, 1, classes)))
    sample = Sample(truth, np.arange(n), classes, 1 if classes == 2 else None, rng.poisson(50, n))
    logits = [s * np.eye(classes)[truth] + rng.normal(size=(n, classes)).round(1) for s in skills]
    return sample, *(Output(x.argmax(axis=1), softmax(x, axis=1), True) for x in logits)


def take(rows, sample, *outputs):
    columns = {name: getattr(sample, name)[rows] for name in ("truth", "groups", "lengths")}
    return replace(sample, **columns), *(
        replace(o, predicted=o.predicted[rows], scores=o.scores[rows]) for o in outputs
    )


def majority(sample):
    scores = np.tile(np.bincount(sample.truth) / len(sample.truth), (len(sample.truth), 1))
    return Output(scores.argmax(axis=1), scores, True)


@st.composite
def awkward(data):
    """Few rows, few groups, absent classes, and models from contrary to perfect."""
    n, classes = data(st.integers(0, 25)), data(st.integers(2, 4))
    skills = [data(st.sampled_from([-50, 0, 1, 50])) for _ in range(2)]
    sample, a, b = draw(n, classes, data(st.integers(0, 999)), skills)
    return replace(sample, groups=sample.groups // data(st.sampled_from([1, 2, 7, 30]))), a, b


@pytest.mark.parametrize("classes", [2, 6])
def test_values_match_scikit_learn(classes):
    sample, output, _ = draw(600, classes)
    truth, predicted = sample.truth, output.predicted
    scores = output.scores[:, 1] if classes == 2 else output.scores
    expected = {
        ("accuracy", None): sk.accuracy_score(truth, predicted),
        ("balanced_accuracy", None): sk.balanced_accuracy_score(truth, predicted),
        ("macro_f1", None): sk.f1_score(truth, predicted, average="macro"),
        ("micro_f1", None): sk.f1_score(truth, predicted, average="micro"),
        ("mcc", None): sk.matthews_corrcoef(truth, predicted),
        ("auc", None): sk.roc_auc_score(truth, scores, multi_class="ovr"),
        ("average_precision", None): sk.average_precision_score(truth, scores),
        ("brier", None): sk.brier_score_loss(truth, scores),
    }
    table = sk.precision_recall_fscore_support(truth, predicted)
    for metric, column in zip(("precision", "recall", "f1"), table, strict=False):
        expected |= {(metric, label): value for label, value in enumerate(column)}
    if classes == 2:
        fpr, tpr, _ = sk.roc_curve(truth, scores, drop_intermediate=False)
        expected["false_positive_rate", None] = predicted[truth == 0].mean()
        expected["recall_at_1pct_fpr", None] = tpr[fpr <= 0.01].max()
    found = {key: figure.value for key, figure in estimates(sample, output).items()}
    assert found.keys() - expected.keys() <= {("auc_at_fixed_length", None)}
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(("metric", "label"), [*((m, None) for m in OVERALL), ("f1", 1)])
def test_influence_predicts_the_effect_of_one_more_copy_of_a_row(metric, label, classes):
    sample, output, _ = draw(40, classes)
    measured = measure(metric, sample, output, label)
    copies = np.tile(np.arange(40), 200)
    for row in range(0, 40, 4):
        moved = point(metric, *take(np.append(copies, row), sample, output), label)
        assert 200 * (moved - measured.value) == pytest.approx(measured.influence[row], abs=2e-4)


def test_macro_f1_counts_a_class_that_is_only_predicted_but_not_one_that_never_appears():
    truth, predicted = np.array([0, 0, 1, 1]), np.array([0, 2, 1, 1])
    sample = Sample(truth, np.arange(4), 4, None, np.arange(4))
    found = estimates(sample, Output(predicted, None, False))
    assert found["macro_f1", None].value == pytest.approx((2 / 3 + 1 + 0) / 3)
    assert found["balanced_accuracy", None].value == 0.75
    assert found["f1", 2].method == "no rows have this label"


def test_undefined_figures_give_their_reason():
    sample, output, _ = draw()
    one_class = estimates(*take(sample.truth == 0, sample, output))
    for metric in ("balanced_accuracy", "macro_f1", "mcc", "auc", "average_precision"):
        assert one_class[metric, None].method == "all rows have the same label"
    assert one_class["false_positive_rate", None].value > 0
    bare, margins = replace(output, scores=None), replace(output, probabilistic=False)
    assert estimate("auc", sample, bare).method == "the model gives no scores"
    assert difference("auc", sample, output, bare).method == "the model gives no scores"
    assert estimate("brier", sample, margins).method == "the scores are not probabilities"
    never = estimate("precision", sample, majority(sample), 1)
    assert (never.value, never.method) == (None, "the label is never predicted")


@pytest.mark.parametrize(("metric", "label"), [("auroc", None), ("recall", None), ("auc", 1)])
def test_an_unknown_metric_is_an_error_rather_than_undefined(metric, label):
    with pytest.raises(ValueError, match=f"no metric '{metric}'"):
        point(metric, *draw()[:2], label)


def test_the_majority_baseline_scores_chance():
    sample, *_ = draw()
    found = estimates(sample, majority(sample))
    for metric, chance in {"mcc": 0, "auc": 0.5, "balanced_accuracy": 0.5}.items():
        figure = found[metric, None]
        assert figure.value == pytest.approx(chance)
        assert chance - 0.2 < figure.low < chance < figure.high < chance + 0.2


def test_the_positive_class_may_be_class_zero():
    sample, output, _ = draw()
    mirror = replace(sample, truth=1 - sample.truth, positive=0)
    mirrored = estimates(mirror, Output(1 - output.predicted, output.scores[:, ::-1], True))
    for (metric, label), found in estimates(sample, output).items():
        other = mirrored[metric, None if label is None else 1 - label]
        assert (other.low, other.high) == pytest.approx((found.low, found.high))


def test_holding_length_fixed_removes_what_length_alone_achieves():
    sample, skilled, _ = draw(4000)
    lengths = np.random.default_rng(1).lognormal(4 + sample.truth, 0.6).astype(int)
    sample = replace(sample, lengths=lengths)
    by_length = Output(sample.truth, np.c_[-lengths, lengths].astype(float), False)
    assert point("auc", sample, by_length) > 0.85
    assert point("auc_at_fixed_length", sample, by_length) < 0.6
    kept = point("auc_at_fixed_length", sample, skilled)
    assert kept == pytest.approx(point("auc", sample, skilled), abs=0.02)


@pytest.mark.parametrize("metric", OVERALL)
def test_copies_within_a_group_add_no_evidence(metric):
    sample, a, b = draw()
    copied = take(np.repeat(np.arange(300), 10), sample, a, b)
    for before, after in (
        (estimate(metric, sample, a), estimate(metric, *copied[:2])),
        (difference(metric, sample, a, b), difference(metric, *copied)),
    ):
        assert 0.8 < (after.high - after.low) / (before.high - before.low) < 1.2


@pytest.mark.parametrize("metric", OVERALL)
def test_large_groups_of_unrelated_rows_cost_little_width(metric):
    sample, output, _ = draw(8000)
    alone = estimate(metric, sample, output)
    grouped = estimate(metric, replace(sample, groups=sample.groups % 40), output)
    assert grouped.high - grouped.low < 1.4 * (alone.high - alone.low)


@pytest.mark.parametrize("metric", OVERALL)
def test_a_clear_difference_survives_any_correction_unless_all_rows_are_one_group(metric):
    sample, perfect, weak = draw(2000, skills=(50, 0.5))
    for other in (weak, majority(sample)):
        assert difference(metric, sample, perfect, other).p < 1e-20
        assert difference(metric, replace(sample, groups=0 * sample.groups), perfect, other).p == 1


@quick
@given(awkward())
def test_every_interval_has_width_and_holds_its_value(drawn):
    sample, output, _ = drawn
    for (metric, label), found in estimates(sample, output).items():
        assert found.value == point(metric, sample, output, label)
        if found.value is not None:
            floor, ceiling = {"mcc": (-1, 1), "brier": (0, 2)}.get(metric, (0, 1))
            assert floor <= found.low <= found.value <= found.high <= ceiling
            assert found.low < found.high


@quick
@given(awkward())
def test_swapping_the_models_mirrors_the_difference(drawn):
    sample, a, b = drawn
    for metric, label in estimates(sample, a):
        ab, ba = difference(metric, sample, a, b, label), difference(metric, sample, b, a, label)
        if ab.value is not None:
            assert ab.low <= ab.low90 <= ab.value <= ab.high90 <= ab.high
            assert (ab.value, ab.low, ab.p) == pytest.approx((-ba.value, -ba.high, ba.p))
            assert ab.p >= 0.05 or not ab.low <= 0 <= ab.high
            assert difference(metric, sample, a, a, label).p == 1


@quick
@given(awkward())
def test_group_ids_do_not_matter(drawn):
    sample, a, b = drawn
    renamed = replace(sample, groups=(sample.groups * 7919 % 101 - 50) * 2**40)
    assert estimates(renamed, a) == estimates(sample, a)
    assert difference("auc", renamed, a, b) == difference("auc", sample, a, b)


def test_a_scorer_does_not_mix_up_models_metrics_or_labels():
    sample, a, b = draw()
    scorer = Scorer(sample)
    for metric, output, label in [("f1", a, 0), ("f1", a, 1), ("f1", b, 1), ("recall", b, 1)]:
        assert scorer.estimate(metric, output, label) == estimate(metric, sample, output, label)
