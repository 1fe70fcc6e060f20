"""The convolutional networks. JAX is optional and slow to import, so it loads on first use."""

from typing import Any

from onrecord.models.declaration import Classifier, Lesson


def sequence_cnn(lesson: Lesson, **options: Any) -> Classifier:
    from onrecord.models.neural import kim

    return kim.learn(lesson, **options)


def folded_cnn(lesson: Lesson, **options: Any) -> Classifier:
    from onrecord.models.neural import folded

    return folded.learn(lesson, **options)
