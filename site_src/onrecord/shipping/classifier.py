"""A fitted model as a scikit-learn classifier."""

from os import PathLike
from pathlib import Path
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if

from onrecord.arrays import Floats
from onrecord.errors import InputError
from onrecord.models.estimator_inputs import PolarsFrame, TextList, natural_labels
from onrecord.models.estimator_labels import FittedOnMatrix, is_fitted_by_label, users_fits
from onrecord.shipping import model_file
from onrecord.shipping.card import Card
from onrecord.shipping.predictor import Predictor
from onrecord.shipping.rows import table_of, text_names
from onrecord.stats.values import NO_ANSWER, Output


class TextClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A model that a study fitted. It takes raw texts, and gives the study's answers.

    `X` is a list, an array, a series or a frame. For a model fitted per domain, `domain` names a
    column of `X`, or the domain of every row.
    """

    def __init__(self, predictor: Predictor, card: Card) -> None:
        self.predictor = predictor
        self.card = card

    @property
    def classes_(self) -> NDArray[Any]:
        """Sorted as NumPy sorts, which scikit-learn's metrics assume of the columns."""
        return np.sort(self._labels)

    @property
    def estimators_(self) -> list[Any]:
        """The user's own fitted estimator, or one for each domain or label. Empty if built in."""
        classifiers = self.predictor.model.classifiers
        return [fitted.estimator for one in classifiers for fitted in users_fits(one)]

    def predict(self, X: Any, *, domain: str | None = None, abstain: bool = False) -> NDArray[Any]:
        """A label for each row. With two classes, the study's threshold decides.

        With several labels to a text, a matrix with a column of 0 and 1 for each of `classes_`.
        With `abstain`, a row is None where the model is too unsure to keep the target accuracy.
        """
        output = self._output(X, domain)
        labels = self.predictor.abstain(output) if abstain else output.predicted
        assert labels is not None
        if self.predictor.model.target.is_multilabel:
            answers = (labels := labels[:, np.argsort(self._labels)]).astype(np.int64)
        else:
            answers = self._labels[labels]
        if not abstain:
            return answers
        with_blanks: NDArray[Any] = answers.astype(object)
        with_blanks[labels == NO_ANSWER] = None
        return with_blanks

    def _gives_probabilities(self) -> bool:
        return all(one.calibration for one in self.predictor.model.pipelines.values())

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any, *, domain: str | None = None) -> Floats:
        """A row for each text, and a column for each of `classes_`."""
        scores = self._output(X, domain).scores
        assert scores is not None
        return scores[:, np.argsort(self._labels)]

    def save(self, path: str | PathLike[str], *, include_training_rows: bool = False) -> None:
        """Write the file that `onrecord export` writes."""
        model_file.write(Path(path), self.predictor, self.card, include_training_rows)

    def fit(self, X: Any, y: Any = None) -> NoReturn:
        raise InputError(
            "This model is fitted already, and only its study can train it again. Where "
            "scikit-learn must call fit, wrap it in sklearn.frozen.FrozenEstimator."
        )

    @property
    def _labels(self) -> NDArray[Any]:
        """The classes in the study's order."""
        return np.array(natural_labels(self.predictor.model.target.classes))

    def _output(self, rows: Any, domain: str | None) -> Output:
        if not isinstance(domain, str | None):
            raise InputError("`domain` takes a string: a column of X, or the domain of every row.")
        predictor = self.predictor
        table = table_of(rows, predictor.inputs)
        if table.frame.is_empty():
            scores = np.zeros((0, len(self._labels)))
            labels = scores if predictor.model.target.is_multilabel else np.zeros(0)
            return Output(labels.astype(int), scores, True)
        text = text_names(table, predictor.inputs)
        return predictor.output(table, text, predictor.domains(table, domain, "`domain`"))

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_clone__(self) -> Self:
        """It never changes, and an unfitted copy could not be fitted."""
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.classifier_tags.multi_label = self.predictor.model.target.is_multilabel
        return tags

    def __repr__(self) -> str:
        return f"<TextClassifier {self.card['name']}: {self.card['title']}>"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """A notebook would otherwise print every weight as a parameter."""
        return {"text/plain": repr(self)}


def load(path: str | PathLike[str]) -> TextClassifier:
    """The model in a file that `onrecord export` wrote. It runs no code from the file."""
    return TextClassifier(*model_file.read(Path(path)))


def unwrapped(classifier: TextClassifier) -> Any:
    """A user's estimator itself, if it needs nothing of ours to read rows and name labels."""
    model = classifier.predictor.model
    fits = users_fits(model.classifiers[0])
    if model.is_per_domain or not fits or is_fitted_by_label(model.classifiers[0]):
        return classifier
    (own,) = fits
    reads_one_text = isinstance(own.form, TextList) and len(own.form.columns) == 1
    reads_rows = reads_one_text or isinstance(own.form, PolarsFrame)
    names_labels = own.known == natural_labels(model.target.classes)
    if isinstance(own, FittedOnMatrix):  # its columns are the sorted labels, as is usual
        names_labels = len(own.known) == len(model.target.classes)
    return own.estimator if reads_rows and names_labels else classifier
