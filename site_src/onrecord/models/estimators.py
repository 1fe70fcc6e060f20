"""Declaring a user's estimator, and telling whether it has been fitted elsewhere."""

from typing import Any, Literal

import numpy as np

from onrecord.data.dataset import Dataset
from onrecord.errors import InputError
from onrecord.models import estimator_parts as parts
from onrecord.models.estimator_answers import guarded
from onrecord.models.estimator_fitting import TRIAL_ROWS, UserEstimator, clone_of
from onrecord.models.estimator_inputs import Form, inputs_for
from onrecord.models.spec import ModelSpec
from onrecord.stats.labelling import has_label
from onrecord.study.settings import Section
from onrecord.text.sequences import RawColumns
from onrecord.text.terms import Terms


class EstimatorOptions(Section):
    input: Literal["text", "columns", "tfidf"] | None = None
    never_trained_on_this_data: bool = False


def estimator_spec(
    name: str, estimator: Any, options: EstimatorOptions, dataset: Dataset
) -> ModelSpec:
    if isinstance(estimator, type) or (callable(estimator) and not hasattr(estimator, "fit")):
        estimator = guarded(name, estimator)
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise InputError(f"The estimator {name} needs the methods fit and predict.")
    block, forms = inputs_for(estimator, options.input, dataset)

    # What is fitted on each fold is a clone, so only what a clone remembers can leak.
    fresh = guarded(name, clone_of, estimator)
    fitted = guarded(name, fitted_step, fresh)
    answers = isinstance(block, RawColumns) and answers_unfitted(fresh, block, forms, dataset)
    if (fitted or (answers and parts.holds_data(fresh))) and not options.never_trained_on_this_data:
        cause = f"holds a fitted {fitted}" if fitted else "tells texts apart before it is fitted"
        raise InputError(
            f"The estimator {name} {cause}, so it may have been trained on the test rows. Give "
            "an unfitted one or, if it never saw this data, declare "
            f"`never_trained_on_this_data = true` under [models.{name}]."
        )
    is_pretrained = bool(fitted) or answers
    steps = [step for _, step in getattr(estimator, "steps", [("", estimator)])]
    kinds = " then ".join(type(step).__name__ for step in steps)
    features = ", on TF-IDF word n-grams" if isinstance(block, Terms) else ""
    return ModelSpec(
        title=name,
        about=f"The study's own {kinds}{features}.",
        features=(block,),
        learn=UserEstimator(name, estimator, forms, is_pretrained),
        balances=(),
        learns_labels_together=True,
        decides_itself=True,
        fitted_here=not is_pretrained,
        cost=5,
    )


def fitted_step(estimator: Any) -> str | None:
    fitted = filter(parts.is_fitted, parts.estimators_within(estimator))
    return next((type(part).__name__ for part in fitted), None)


def answers_unfitted(
    estimator: Any, block: RawColumns, forms: tuple[Form, ...], dataset: Dataset
) -> bool:
    classes = range(len(dataset.target.classes))
    by_class = (np.flatnonzero(has_label(dataset.truth, k)) for k in classes)
    inputs = block.select(dataset.texts, np.concatenate([rows[:TRIAL_ROWS] for rows in by_class]))
    for form in forms:
        try:
            return len(set(map(str, estimator.predict(form(inputs))))) > 1
        except Exception:  # an unfitted estimator may fail in any way
            continue
    return False
