"""Users' estimators on several labels give the answers that they give in a notebook."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from corpora import evaluation, tagged_rows
from onrecord.fitted import predictor_of
from onrecord.models.estimator_inputs import restates_label
from onrecord.models.fitting import fit
from onrecord.shipping.classifier import TextClassifier, unwrapped

ROWS = tagged_rows(150, ["bills", "Zoo", "login"])  # sorted, Zoo comes first
NATIVE = [
    OneVsRestClassifier(LogisticRegression()),
    MultiOutputClassifier(MultinomialNB()),
    ClassifierChain(LogisticRegression()),
    KNeighborsClassifier(),
    RidgeClassifier(),
]


def fitted(estimator):
    made = evaluation(ROWS, models={"mine": {"estimator": estimator}})
    model = TextClassifier(predictor_of(made, "mine"), {})
    dataset, split, by_id = made.setup.dataset, made.setup.split, {r["id"]: r for r in ROWS}
    train, test = ([by_id[id] for id in dataset.ids[rows]] for rows in (split.train, split.test))
    truth = MultiLabelBinarizer().fit_transform(row["label"] for row in train)
    return model, [row["text"] for row in train], truth, [row["text"] for row in test]


@pytest.mark.parametrize("last", NATIVE, ids=lambda last: type(last).__name__)
def test_one_that_takes_a_matrix_is_given_it(last):
    mine = make_pipeline(CountVectorizer(), last)
    model, texts, truth, new = fitted(mine)
    reference = clone(mine).fit(texts, truth)
    assert np.array_equal(model.predict(new), reference.predict(new))
    assert np.array_equal(unwrapped(model).predict(new), reference.predict(new))
    if hasattr(mine, "predict_proba"):
        chances = reference.predict_proba(new)
        chances = np.array(chances)[:, :, 1].T if isinstance(chances, list) else chances
        assert np.allclose(model.predict_proba(new), chances)


@pytest.mark.parametrize("last", [MultinomialNB(), LinearSVC(random_state=0), NearestCentroid()])
def test_any_other_is_fitted_for_each_label(last):
    mine = make_pipeline(CountVectorizer(), last)
    model, texts, truth, new = fitted(mine)
    references = [clone(mine).fit(texts, column) for column in truth.T]
    assert np.array_equal(model.predict(new).T, [one.predict(new) for one in references])
    assert unwrapped(model) is model and len(model.estimators_) == 3
    if isinstance(last, MultinomialNB):
        chances = [one.predict_proba(new)[:, 1] for one in references]
        assert np.allclose(model.predict_proba(new).T, chances)


@pytest.mark.parametrize(
    "mine",
    [MultiOutputClassifier(LogisticRegression()), DecisionTreeClassifier(), LogisticRegression()],
)
def test_a_label_that_a_fold_lacks_is_never_given(mine):
    made = evaluation(ROWS, models={"mine": {"estimator": mine}})
    task, rows = made.setup.task, np.arange(len(ROWS))
    (found,) = fit(task, made.specs["mine"], rows[task.truth[:, 1] == 0])
    scores, labels = found.score(next(found.encode(task.store, rows)))
    assert labels.any(axis=0).tolist() == [True, False, True] and scores[:, 1].max() < 0


def test_a_column_that_restates_the_labels_is_known():
    extras = (
        {"all": "+".join(row["label"]), "one": "Zoo" in row["label"], "odd": n % 2}
        for n, row in enumerate(ROWS)
    )
    dataset = evaluation([a | b for a, b in zip(ROWS, extras, strict=True)]).setup.dataset
    assert [c.name for c in dataset.texts.others if restates_label(c, dataset)] == ["all", "one"]
