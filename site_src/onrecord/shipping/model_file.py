"""Writing a model to a file, and reading it back. docs/shipping.md describes the format."""

from dataclasses import asdict
from pathlib import Path
from textwrap import shorten
from typing import Literal, Self

import numpy as np
from pydantic import Field, ValidationError

from onrecord.data.reading.table import from_rows
from onrecord.errors import InputError
from onrecord.models.calibration import Calibration
from onrecord.models.estimator_labels import users_fits
from onrecord.models.fitting import Fit
from onrecord.models.model import Model, Pipeline
from onrecord.models.pretrained.fine_tuned import FineTuned
from onrecord.shipping import archive
from onrecord.shipping.card import Card
from onrecord.shipping.predictor import Abstention, Inputs, Predictor
from onrecord.shipping.stored import ClassNumber, FloatTensor, FloatVector, Stored
from onrecord.shipping.stored_classifiers import StoredClassifier, stored_classifier
from onrecord.shipping.stored_features import StoredBlock, stored_block
from onrecord.target import Rule, Target
from onrecord.text.encoder import Encoder
from onrecord.text.texts import NO_DOMAIN


class StoredRule(Stored):
    flagged: int | None = Field(ge=0, le=1)
    threshold: float | None
    label_thresholds: tuple[float, ...] | None = Field(None, min_length=2)


class StoredCalibration(Stored):
    slope: float
    offsets: FloatVector
    link: FloatTensor | None = None


class StoredPipeline(Stored):
    domain: str | None
    features: list[StoredBlock]
    classifier: StoredClassifier
    classes: list[ClassNumber]
    calibration: StoredCalibration
    rule: StoredRule | None

    @classmethod
    def of(cls, pipeline: Pipeline, domain: str | None) -> Self:
        """The options stay behind: one is a path, and the card has them as the site does."""
        fit, calibration, rule = pipeline.fit, pipeline.calibration, pipeline.rule
        assert calibration is not None
        return cls(
            domain=domain,
            features=[stored_block(block) for block in fit.encoder.blocks],
            classifier=stored_classifier(fit.classifier),
            classes=fit.present.tolist(),
            calibration=StoredCalibration(
                slope=calibration.slope, offsets=calibration.offsets, link=calibration.link
            ),
            rule=StoredRule(**asdict(rule)) if rule else None,
        )

    def restored(self, target: Target) -> Pipeline:
        fit = Fit(
            Encoder([block.restored() for block in self.features]),
            self.classifier.restored(),
            np.array(self.classes),
            len(target.classes),
            # How the training went is for the card to tell. No answer depends on it.
            rows=0,
            shards=1,
            converged=True,
            seconds=0.0,
            is_multilabel=target.is_multilabel,
        )
        calibration = Calibration(**dict(self.calibration), is_multilabel=target.is_multilabel)
        rule = Rule(**dict(self.rule)) if self.rule else None
        return Pipeline(fit, {}, calibration, rule)


class StoredInputs(Stored):
    text: list[str] = Field(min_length=1)
    tokens: Literal["words", "ids"]
    id: str | None
    domain: str | None
    domain_names: list[str]
    columns: list[str]


class StoredAbstention(Stored):
    target_accuracy: float = Field(gt=0, lt=1)
    threshold: float | None


class StoredModel(Stored):
    classes: list[str] = Field(min_length=2)
    positive: int | None = Field(ge=0, le=1)
    multilabel: bool = False
    inputs: StoredInputs
    pipelines: list[StoredPipeline] = Field(min_length=1)
    abstention: StoredAbstention | None = None

    @classmethod
    def of(cls, predictor: Predictor) -> Self:
        model, names = predictor.model, predictor.inputs.domain_names
        abstention = predictor.abstention
        pipelines = [
            StoredPipeline.of(pipeline, None if domain == NO_DOMAIN else names[domain])
            for domain, pipeline in model.pipelines.items()
        ]
        return cls(
            classes=model.target.classes,
            positive=model.target.positive,
            multilabel=model.target.is_multilabel,
            inputs=StoredInputs(**asdict(predictor.inputs)),
            pipelines=pipelines,
            abstention=StoredAbstention(**asdict(abstention)) if abstention else None,
        )

    def restored(self) -> Predictor:
        target = Target(self.classes, self.positive, self.multilabel)
        inputs = Inputs(**dict(self.inputs))
        places = {None: NO_DOMAIN} | {name: n for n, name in enumerate(inputs.domain_names)}
        pipelines = {places[one.domain]: one.restored(target) for one in self.pipelines}
        abstention = Abstention(**dict(self.abstention)) if self.abstention else None
        return Predictor(inputs, Model(target, pipelines), abstention)


class CardHeading(Stored, extra="allow"):
    """The least that a card says. The rest is only ever shown."""

    name: str
    title: str


def write(path: Path, predictor: Predictor, card: Card, include_training_rows: bool) -> None:
    name = card["name"]
    if any(map(users_fits, predictor.model.classifiers)):
        raise InputError(
            f"{name} is your own estimator, and a model file holds no code. In Python, "
            f'onrecord.build(STUDY).model("{name}") gives it fitted, to save with joblib or '
            "skops. To export a built-in model, name it with --model."
        )
    if predictor.model.keeps_training_rows and not include_training_rows:
        danger = (
            "is a fine-tune, so whoever has the file may draw parts of its training rows from it"
            if any(isinstance(one, FineTuned) for one in predictor.model.classifiers)
            else "keeps its training rows, so whoever has the file can read the words and the "
            "label of each"
        )
        raise InputError(
            f"{name} {danger}. To write it all the same, give --include-training-rows or, in "
            "Python, include_training_rows=True."
        )
    archive.write(path, StoredModel.of(predictor).model_dump(), card)


def read(path: Path) -> tuple[Predictor, Card]:
    if not path.is_file():
        problem = "is not a file" if path.exists() else "does not exist"
        raise InputError(f"The model file {path} {problem}.")
    try:
        document, card = archive.read(path)
        CardHeading.model_validate(card)
        predictor = StoredModel.model_validate(document).restored()
        try_out(predictor)
    except InputError, PermissionError, ImportError:
        raise
    except Exception as error:  # zipfile, json, NumPy and JAX each have many ways to object
        raise InputError(
            f"{path} is a damaged or truncated model file ({cause_of(error)}). "
            "Copy it again, or export it again."
        ) from error
    return predictor, card


def try_out(predictor: Predictor) -> None:
    """Parts that do not fit together should fail now, not on the first real text."""
    inputs = predictor.inputs
    domains = np.arange(len(inputs.domain_names)) if inputs.domain_names else np.array([NO_DOMAIN])
    table = from_rows([dict.fromkeys(inputs.text, "1")] * len(domains), "a trial")
    output, target = predictor.output(table, table.columns, domains), predictor.model.target
    scores, labels = output.scores, output.predicted
    if scores is None or labels is None or not np.isfinite(scores).all():
        raise ValueError("it gives no probabilities")
    shape = (len(domains), len(target.classes))
    if scores.shape != shape or labels.shape != (shape if target.is_multilabel else shape[:1]):
        raise ValueError("its answers do not fit its classes")


def cause_of(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return shorten(f"{'.'.join(map(str, first['loc']))}: {first['msg']}", 200)
    return shorten(f"{type(error).__name__}: {error}", 200)
