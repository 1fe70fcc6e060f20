"""The convolutional networks. JAX is optional and slow to import, so it loads on first use."""

from typing import Any

from onrecord.models.spec import Classifier, TrainingSet


def sequence_cnn(training: TrainingSet, **options: Any) -> Classifier:
    from onrecord.models.neural import kim

    return kim.learn(training, **options)


def folded_cnn(training: TrainingSet, **options: Any) -> Classifier:
    from onrecord.models.neural import folded

    return folded.learn(training, **options)
