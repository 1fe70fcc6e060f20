"""The convolutional networks. JAX is optional and slow to import, so it loads on first use."""

from importlib.util import find_spec
from typing import Any

from onrecord.errors import InputError
from onrecord.models.spec import Classifier, TrainingSet
lazy from onrecord.models.neural import folded, kim


def check_installed(preset: str) -> None:
    if not (find_spec("jax") and find_spec("optax")):
        raise InputError(
            f"The model {preset} needs the extra `neural`. "
            'In a copy of onrecord, run: pip install ".[neural]"'
        )


def sequence_cnn(training: TrainingSet, **options: Any) -> Classifier:
    return kim.learn(training, **options)


def folded_cnn(training: TrainingSet, **options: Any) -> Classifier:
    return folded.learn(training, **options)
