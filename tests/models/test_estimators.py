"""Users' own estimators are judged as they are, and only on rows that they never saw."""

import csv

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import BaggingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from corpora import evaluation, onrecord_process, rows, topic, write_csv, write_study
from onrecord.errors import InputError


def with_split(records):
    return [row | {"split": "test" if n < 80 else "train"} for n, row in enumerate(records)]


def column(records, name):
    return [row[name] for row in records]


def pipeline(last=None):
    return make_pipeline(TfidfVectorizer(), LogisticRegression(C=10) if last is None else last)


def fitted_on(records, estimator):
    return estimator.fit(column(records, "text"), column(records, "label"))


def entered(estimator, records, **options):
    """The estimator's entry, and the records of the test rows in the order of its answers."""
    study = evaluation(records, models={"mine": {"estimator": estimator} | options})
    by_id = {row["id"]: row for row in records}
    tested = [by_id[id] for id in study.setup.dataset.ids[study.setup.split.test]]
    return study.evaluated("mine"), tested


ROWS = with_split(rows(280, shares=[2, 1]))


class Wrapper:
    """Not a scikit-learn estimator, and it gives only labels."""

    def __init__(self, model):
        self.model = model

    def fit(self, texts, labels):
        self.model.fit(texts, labels)

    def predict(self, texts):
        return self.model.predict(texts)


class Memory:
    def __init__(self):
        self.seen = {}

    def fit(self, texts, labels):
        self.seen.update(zip(texts, labels, strict=True))
        return self

    def predict(self, texts):
        return [self.seen.get(text, "ham") for text in texts]


class Lookup(BaseEstimator):
    def __init__(self, table):
        self.table = table

    def fit(self, texts, labels):
        return self

    def predict(self, texts):
        return [self.table[text] for text in texts]


class Keyword:
    def fit(self, texts, labels):
        return self

    def predict(self, texts):
        return ["spam" if set(topic(1)[:5]) & set(text.split()) else "ham" for text in texts]


def closure_over(model):
    return make_pipeline(FunctionTransformer(lambda texts: model.predict_proba(texts)), SVC())


@pytest.mark.parametrize(
    "leaky",
    [
        lambda model: FrozenEstimator(model),
        lambda model: make_pipeline(FrozenEstimator(model[0]), SVC()),
        lambda model: GridSearchCV(make_pipeline(FrozenEstimator(model[0]), SVC()), {}),
        lambda model: make_pipeline(FunctionTransformer(model.predict_proba), SVC()),
        closure_over,
        Wrapper,
        lambda model: fitted_on(ROWS[:80], Memory()),
        lambda model: Lookup({row["text"]: row["label"] for row in ROWS}),
    ],
    ids=["frozen", "step", "search", "method", "closure", "wrapper", "plain", "table"],
)
def test_what_a_clone_remembers_is_refused(leaky):
    with pytest.raises(InputError, match="never_trained_on_this_data = true"):
        entered(leaky(fitted_on(ROWS, pipeline())), ROWS)


@pytest.mark.parametrize(
    "honest", [fitted_on(ROWS, pipeline()), Wrapper(pipeline())], ids=["reset", "wrapper"]
)
def test_an_estimator_that_starts_afresh_is_fitted_here(honest):
    evaluated, tested = entered(honest, ROWS)
    expected = fitted_on(ROWS[80:], pipeline()).predict(column(tested, "text"))
    assert evaluated.card.fitted_here
    assert evaluated.predictions.output.predicted.tolist() == (expected == "spam").tolist()


def test_a_frozen_estimator_declared_unseen_is_scored_as_it_is():
    model = fitted_on(rows(200, seed=1), pipeline())
    evaluated, tested = entered(FrozenEstimator(model), ROWS, never_trained_on_this_data=True)
    assert not evaluated.card.fitted_here
    assert evaluated.predictions.output.scores == pytest.approx(
        model.predict_proba(column(tested, "text"))
    )


def test_a_rule_is_not_said_to_be_fitted_here_and_an_empty_memory_is():
    assert not entered(Keyword(), ROWS)[0].card.fitted_here
    assert entered(Memory(), ROWS)[0].card.fitted_here


@pytest.mark.parametrize(
    ("wrap", "labels"),
    [
        (lambda svm: svm, "abc"),
        (lambda svm: svm, "abcd"),
        (lambda svm: GridSearchCV(svm, {"C": [1, 3]}, cv=2), "abc"),
        (lambda svm: make_pipeline(StandardScaler(with_mean=False), svm), "abc"),
        (lambda svm: BaggingClassifier(svm, 1), "abc"),
    ],
    ids=["three", "four", "search", "nested", "bagged"],
)
def test_scores_for_pairs_of_classes_are_not_taken_for_the_classes(wrap, labels):
    records = with_split(rows(240, labels, signal=0.4))
    by_pair, by_class = (
        entered(pipeline(wrap(SVC(decision_function_shape=shape))), records)[0].predictions.output
        for shape in ("ovo", "ovr")
    )
    assert by_pair.scores == pytest.approx(by_class.scores)
    assert np.array_equal(by_pair.predicted, by_class.predicted)


def test_labels_alone_have_no_auc_or_brier_score():
    figures = (
        evaluation(ROWS, models={"mine": {"estimator": Wrapper(pipeline())}}).results().figures
    )
    assert figures["mine.accuracy"].value > 0.6
    assert (figures["mine.auc"].value, figures["mine.brier"].value) == (None, None)


class NumbersOnly(ClassifierMixin, BaseEstimator):
    """Demands the labels 0 to K - 1, as XGBoost does."""

    def fit(self, features, labels):
        self.classes_ = np.unique(labels)
        if self.classes_.tolist() != list(range(len(self.classes_))):
            raise ValueError("Invalid classes inferred from unique values of `y`.")
        self.model_ = LogisticRegression(C=10).fit(features, labels)
        return self

    def predict(self, features):
        return self.model_.predict(features)

    def predict_proba(self, features):
        return self.model_.predict_proba(features)


@pytest.mark.parametrize(
    ("last", "labels"),
    [
        (NumbersOnly(), ["spam", "ham", "eggs"]),
        (NumbersOnly(), [10, 2, -1]),
        (LogisticRegression(C=10, class_weight={True: 2}), [False, True]),
        (LogisticRegression(C=10, class_weight={5: 2}), [1, 5]),
    ],
    ids=["strings", "integers", "boolean-weights", "integer-weights"],
)
def test_labels_come_in_the_form_that_the_estimator_takes(last, labels):
    records = with_split(rows(240, labels))
    evaluated, tested = entered(pipeline(last), records)
    reference = LogisticRegression(C=10, class_weight=getattr(last, "class_weight", None))
    chances = fitted_on(records[80:], pipeline(reference)).predict_proba(column(tested, "text"))
    assert evaluated.predictions.output.scores == pytest.approx(chances, abs=1e-4)


def test_weights_for_a_class_that_does_not_exist_are_not_given_to_another():
    with pytest.raises(InputError, match="raised ValueError in fit"):
        entered(pipeline(LogisticRegression(class_weight={1: 5})), ROWS)


def with_stars(records):
    draws = np.random.default_rng(0)
    return [
        row
        | {"stars": int(draws.integers(1, 4)) + 2 * (row["label"] == "spam")}
        | {"price": round(draws.random(), 2), "label_id": int(row["label"] == "spam")}
        for row in records
    ]


def lowered(frame):
    return frame.loc[:, "text"].str.lower()


@pytest.mark.parametrize(
    "first",
    [
        make_column_transformer((TfidfVectorizer(), "text"), ("passthrough", ["stars"])),
        make_column_transformer(("passthrough", make_column_selector(dtype_include="number"))),
        make_pipeline(FunctionTransformer(lowered), TfidfVectorizer()),
    ],
    ids=["named", "by-type", "pandas-methods"],
)
def test_a_pipeline_gets_the_other_columns_with_their_types_and_never_the_label(first):
    records, model = with_stars(ROWS), make_pipeline(first, LogisticRegression())
    evaluated, tested = entered(model, records)
    train, test = (
        pd.DataFrame(part)[["text", "stars", "price"]] for part in (records[80:], tested)
    )
    chances = clone(model).fit(train, column(records[80:], "label")).predict_proba(test)
    assert evaluated.predictions.output.scores == pytest.approx(chances, abs=1e-4)


def test_new_rows_bring_their_other_columns(tmp_path):
    (tmp_path / "starred.py").write_text(
        "from sklearn.compose import make_column_transformer as columns\n"
        "from sklearn.linear_model import LogisticRegression\n"
        "from sklearn.pipeline import make_pipeline\n"
        "model = make_pipeline(columns(('passthrough', ['stars'])), LogisticRegression())\n"
    )
    write_study(tmp_path, with_stars(ROWS), models={"mine": {"estimator": "starred:model"}})
    write_csv(tmp_path / "new.csv", [{"text": "the same", "stars": stars} for stars in (1, 5)])
    done = onrecord_process("predict", "new.csv", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert column(csv.DictReader(done.stdout.splitlines()), "label") == ["ham", "spam"]
