"""Old rows keep their side, and an old model never meets a row that it trained on."""

import random
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks import gate
from corpora import rows, tagged_rows
from onrecord.cache import Cache
from onrecord.evaluation.metric_figures import metric_figures
from onrecord.evaluator import Evaluator
from onrecord.history.diff import Diff
from onrecord.history.scores import restored_scores, stored_scores
from onrecord.history.settings import without_folders
from onrecord.history.snapshots import Snapshots
from onrecord.history.writing import write_snapshot
from onrecord.rescoring import rescore
from onrecord.site.diffs import as_markdown, described, gate_words
from onrecord.stats.values import Output
from onrecord.study.settings import Settings
from onrecord.study.study import Frames, Study

MODEL = "naive_bayes"
TOPICS = ("one", "two", "three")


class Stage:
    """A study as it stands on one day."""

    def __init__(self, folder, records, method="holdout", seed=0, **data):
        data = {"text": "text", "label": "label", "id": "id"} | data
        models = {MODEL: {"alpha": 1.0}}
        settings = Settings(data=data, split={"method": method}, models=models, seed=seed)
        self.study = Study(folder, settings, frames=Frames(pl.DataFrame(records), None))
        self.evaluator = Evaluator(self.study, Cache(None), "", str)
        self.ids = self.evaluator.setup.dataset.ids.to_numpy()
        folds = self.evaluator.setup.split.folds
        self.tested = {id: n for n, fold in enumerate(folds) for id in self.ids[fold.test]}
        self.trained = [set(self.ids[fold.train]) for fold in folds]

    def results(self):
        results = self.evaluator.gathered({MODEL: self.evaluator.evaluated(MODEL)}, MODEL)
        results.figures.update(metric_figures(results, MODEL))
        return results

    def snapshot(self, name="v1"):
        write_snapshot(self.study, name, self.results(), {}, lambda path: path.write_bytes(b"?"))
        return self

    def diff(self, run=None):
        snapshot, results = Snapshots.of(self.study)["v1"], self.results()
        return Diff(snapshot.read()[0], results, rescore(snapshot, results, run), {}, {})

    def rescored_ids(self):
        """With a stand-in for the old model, which answers whatever it is asked."""
        diff = self.diff(lambda _, rows: Output(np.zeros(len(rows), dtype=int), None, False))
        return set(self.ids[diff.new.rows.locate(diff.rescored.predictions.keys)])


@pytest.mark.parametrize("method", ["holdout", "folds"])
@pytest.mark.parametrize("seed", range(3))
def test_old_rows_stay_put_as_rows_come_go_move_and_are_mended(tmp_path, method, seed):
    draw, pool = random.Random(seed), rows(500, TOPICS, seed=seed)
    sides = {}
    for step in range(3):
        present = [dict(row) for row in pool[: 200 + 150 * step] if draw.random() < 0.9]
        for row in draw.sample(present, 20):
            row["label"] = draw.choice(TOPICS)
        for row in draw.sample(present, 10 * (step == 2)):
            row["text"] += " (edited)"
        draw.shuffle(present)
        stage = Stage(tmp_path, present, method, seed=step).snapshot(f"v{step}")
        now = {id: stage.tested.get(id) for id in stage.ids}
        assert {id: side for id, side in now.items() if sides.get(id, side) != side} == {}
        if method == "holdout":
            assert 0.15 < len(stage.tested) / len(present) < 0.25
        sides |= now


@pytest.mark.parametrize("before", ["holdout", "folds"])
@pytest.mark.parametrize("after", ["holdout", "folds"])
def test_no_rescored_row_or_its_group_was_trained_on(tmp_path, before, after):
    """The groups are named only later, so the old split cut through them."""
    pool = [row | {"thread": n // 2 if n % 6 < 2 else -n} for n, row in enumerate(rows(400))]
    old = Stage(tmp_path, pool[:300], before).snapshot()
    copies = [
        row | {"id": f"copy-{row['id']}", "thread": 10_000 + n} for n, row in enumerate(pool[:40])
    ]
    new = Stage(tmp_path, pool + copies, after, group="thread")
    thread = {row["id"]: row["thread"] for row in pool}
    rescored = new.rescored_ids()
    assert len(rescored) > 15
    for id in (id.removeprefix("copy-") for id in rescored):
        seen = old.trained[old.tested[id]] if id in old.tested else set().union(*old.trained)
        assert thread[id] not in {thread[other] for other in seen}


def test_rows_that_were_all_reworded_are_not_taken_for_unseen_ones(tmp_path):
    Stage(tmp_path, rows(200)).snapshot()
    reworded = [row | {"text": " ".join(row["text"].split()[1:-1])} for row in rows(200)]
    stage = Stage(tmp_path, reworded)
    assert stage.rescored_ids() == set()
    assert "may have trained on" in described(stage.diff(), "v1", "today").finding
    assert gate_words(stage.diff(), 0) == (False, gate_words(stage.diff(), 0.5)[1])
    assert "cannot tell" in gate_words(stage.diff(), 0)[1]


def test_rows_that_were_only_tidied_are_the_same_rows(tmp_path):
    old = Stage(tmp_path, rows(200)).snapshot()
    new = Stage(tmp_path, [row | {"text": row["text"].title() + "."} for row in rows(200)])
    assert new.tested == old.tested
    assert new.diff().rows[2:] == (0, 0, 0, 200)


def test_without_its_model_the_old_subject_is_compared_on_shared_rows(tmp_path):
    old = Stage(tmp_path, rows(400)[:200]).snapshot()
    new = Stage(tmp_path, rows(400))
    words = as_markdown(described(new.diff(), "v1", "today"), "")
    assert f"compared on {len(old.tested)} of the {len(new.tested)} test rows" in words
    assert "cannot be run on" in words


def test_a_renamed_class_changes_no_figure_and_its_name_stays_text(tmp_path):
    Stage(tmp_path, rows(300, TOPICS)).snapshot()
    diff = Stage(tmp_path, rows(300, ("one", "two", "<b>[a](b)|"))).diff()
    assert (diff.rows.relabelled, diff.fixed_and_broken) == (0, (0, 0))
    assert diff.subject["auc"].difference.value == pytest.approx(0, abs=1e-3)
    assert r"“three” is now “\<b\>\[a\](b)\|”" in as_markdown(described(diff, "v1", "today"), "")


def test_to_answer_with_a_class_that_has_gone_is_wrong(tmp_path):
    old = Stage(tmp_path, pool := rows(300, TOPICS, signal=0.1)).snapshot().results()
    diff = Stage(tmp_path, [row for row in pool if row["label"] != "two"]).diff()
    answers = old.predictions[MODEL]
    kept = answers[answers.truth != old.target.classes.index("two")]
    assert diff.gone_classes == {"two": None}
    assert diff.subject["accuracy"].old.value == np.mean(kept.output.predicted == kept.truth)


def test_the_gate_turns_round_for_a_metric_where_lower_is_better(tmp_path):
    Stage(tmp_path, rows(400)).snapshot()
    diff = Stage(tmp_path, rows(400)).diff()
    good = diff.new.predictions[MODEL]
    unsure = replace(
        good, output=replace(good.output, scores=np.full_like(good.output.scores, 0.5))
    )
    later = replace(diff.new, metric="brier", predictions={MODEL: unsure})
    assert gate_words(replace(diff, new=later), 0.01)[0]


def test_the_gate_seldom_fails_when_nothing_has_changed():
    failed = np.array([gate.failures(gate.Kind(400), "holdout", seed) for seed in range(6)])
    assert failed.sum() <= 1


@given(st.integers(0, 99), st.sampled_from([50, 5_000]), st.sampled_from([1, 30]))
def test_stored_scores_keep_their_order(seed, count, sharpness):
    draws = np.random.default_rng(seed)
    truth = draws.random(count) < 0.5
    chance = 1 / (1 + np.exp(-sharpness * (draws.normal(size=count) + truth - 0.5)))
    kept = restored_scores(
        stored_scores(np.stack([1 - chance, chance], axis=1), truth * 1, 1), 1, True
    )
    assert np.all(np.diff(kept[np.argsort(chance), 1]) >= 0)
    assert roc_auc_score(truth, kept[:, 1]) == pytest.approx(roc_auc_score(truth, chance), abs=1e-4)


@pytest.mark.parametrize("path", ["/home/a/d.csv", "C:\\Users\\a\\d.csv", "~/d.csv", "../a/d.csv"])
def test_no_path_outside_the_study_is_recorded(path):
    assert without_folders(path) == "d.csv"


def test_stored_scores_keep_the_average_precision_of_rare_labels():
    draws, shares = np.random.default_rng(0), np.geomspace(0.2, 0.003, 12)
    truth = (draws.random((2_000, 12)) < shares).astype(np.int8)
    scores = shares * np.exp(draws.normal(size=truth.shape) + truth) / 50
    kept = restored_scores(stored_scores(scores, truth, None), None, True)
    assert average_precision_score(truth, kept) == pytest.approx(
        average_precision_score(truth, scores), abs=1e-12
    )


def test_dropping_one_of_several_labels_changes_the_test_set(tmp_path):
    Stage(tmp_path, pool := tagged_rows(300)).snapshot()
    fewer = [row | {"label": [name for name in row["label"] if name != "bugs"]} for row in pool]
    diff = Stage(tmp_path, fewer).diff()
    assert diff.rows.relabelled == sum("bugs" in row["label"] for row in pool)
    assert "v1 as recorded" in as_markdown(described(diff, "v1", "today"), "")
