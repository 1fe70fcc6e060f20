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
from onrecord.models.estimator_fitting import FittedEstimator
from onrecord.models.estimator_inputs import PolarsFrame, TextList, natural_labels
from onrecord.shipping import model_file
from onrecord.shipping.card import Card
from onrecord.shipping.predictor import Predictor
from onrecord.shipping.rows import table_of, text_names
from onrecord.stats.values import Output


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
        """The user's own fitted estimator, or one for each domain. Empty for a built-in model."""
        classifiers = self.predictor.model.classifiers
        return [one.estimator for one in classifiers if isinstance(one, FittedEstimator)]

    def predict(self, X: Any, *, domain: str | None = None, abstain: bool = False) -> NDArray[Any]:
        """A label for each row. With two classes, the study's threshold decides.

        With `abstain`, a row is None where the model is too unsure to keep the target accuracy.
        """
        output = self._output(X, domain)
        if not abstain:
            return self._labels[output.predicted]
        labels = self.predictor.abstain(output)
        return np.array([*self._labels.tolist(), None], dtype=object)[labels]  # NO_ANSWER is last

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
            return Output(np.zeros(0, dtype=int), np.zeros((0, len(self._labels))), True)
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
    own = model.classifiers[0]
    if model.is_per_domain or not isinstance(own, FittedEstimator):
        return classifier
    reads_one_text = isinstance(own.form, TextList) and len(own.form.columns) == 1
    reads_rows = reads_one_text or isinstance(own.form, PolarsFrame)
    names_labels = own.known == natural_labels(model.target.classes)
    return own.estimator if reads_rows and names_labels else classifier
