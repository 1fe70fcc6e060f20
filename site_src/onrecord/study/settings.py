"""What `onrecord.toml` may say."""

import keyword
import math
from collections.abc import Collection
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from onrecord.errors import InputError
from onrecord.glossary import BASELINES, RESERVED_NAMES
from onrecord.stats.metrics import METRICS
from onrecord.wording import joined

MOST_FOLDS = 20
NO_SEPARATOR = "none"
KINDS = ("preset", "estimator", "predictions", "function", "cascade")

Balance = Literal["weights", "oversample", "smote", "none"]


def as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def as_label(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value


def as_written(value: object) -> object:
    """TOML and Python both have dates of their own."""
    return value.isoformat() if isinstance(value, date) else value


def as_delimiter(value: object) -> object:
    """A tab is hard to type in a shell."""
    if value == "" or set(str(value)) & set('\r\n"'):
        raise ValueError("give the characters between the cells, other than quotes and line breaks")
    return "\t" if value in ("tab", "\\t") else value


def as_separator(value: object) -> object:
    if value in ("", '"'):
        raise ValueError(f"give the characters between the labels, or {NO_SEPARATOR}")
    return {"tab": "\t", "\\t": "\t", "space": " ", "\\n": "\n"}.get(str(value), value)


def one_or_several(value: object) -> object:
    """One column is stored as its name, however it was given."""
    if not isinstance(value, list | tuple):
        return value
    names = list(dict.fromkeys(map(str, value)))
    return names if len(names) > 1 else next(iter(names), None)


Names = Annotated[list[str], BeforeValidator(as_list)]
Label = Annotated[str, BeforeValidator(as_label)]
Share = Annotated[float, Field(gt=0, lt=1)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True
    )


class Source(Section):
    """A file or folder, with any values that hold for all of its rows."""

    path: str
    label: Label | None = None
    domain: str | None = None

    @model_validator(mode="before")
    @classmethod
    def from_path(cls, value: object) -> object:
        return {"path": value} if isinstance(value, str) else value


Sources = Annotated[list[Source], BeforeValidator(as_list)]


class DataSettings(Section):
    files: Sources = []
    test: Sources = []
    function: str | None = None
    depends_on: Names | None = None
    text: Names = []
    label: Annotated[str | list[str] | None, BeforeValidator(one_or_several)] = None
    label_separator: Annotated[str, BeforeValidator(as_separator)] | None = None
    label_names: str | None = None
    label_from_filename: bool = False
    id: str | None = None
    domain: str | None = None
    group: str | None = None
    time: str | None = None
    time_format: str | None = None
    slices: Names = []
    split: str | None = None
    positive: Label | None = None
    tokens: Literal["words", "ids"] | None = None
    header: bool | None = None
    encoding: str | None = None
    delimiter: Annotated[str, BeforeValidator(as_delimiter)] | None = None
    quote: Literal["double", "single", "none"] | None = None
    sheet: str | None = None

    @property
    def label_columns(self) -> list[str]:
        return list(filter(None, self.label if isinstance(self.label, list) else [self.label]))


class SplitSettings(Section):
    method: str | None = None
    folds: int | None = Field(default=None, ge=2, le=MOST_FOLDS)
    test_after: Annotated[str, BeforeValidator(as_written)] | None = None

    @property
    def asked_method(self) -> str | None:
        """The method that is named, or that the other settings imply."""
        if self.method is None and self.test_after is not None:
            return "time"
        return "folds" if self.method is None and self.folds else self.method


class ModelSettings(Section):
    """A model of one of the `KINDS`. Other keys are the options of that kind."""

    model_config = ConfigDict(extra="allow")

    title: str | None = None
    preset: str | None = None
    estimator: Any = None
    predictions: str | None = None
    function: Any = None
    cascade: list[str] | None = Field(default=None, min_length=2)
    cost: Any = None  # of one text or, for an outside system, the column that holds it
    per_domain: bool = False
    balance: Balance | None = None

    @property
    def is_outside(self) -> bool:
        return self.predictions is not None or self.function is not None

    @property
    def is_trained_here(self) -> bool:
        return not self.is_outside and self.cascade is None

    @model_validator(mode="after")
    def has_one_kind(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in KINDS) > 1:
            raise ValueError(f"give only one of {joined(KINDS)}")
        if not (self.function is None or isinstance(self.function, str) or callable(self.function)):
            raise ValueError('give the function as "module:name"')
        return self

    @model_validator(mode="after")
    def has_usable_cost(self) -> Self:
        is_amount = type(self.cost) in (int, float) and 0 <= self.cost < math.inf
        if self.cost is None or is_amount or (self.is_outside and isinstance(self.cost, str)):
            return self
        column = ", or the column that holds it" if self.is_outside else ""
        raise ValueError(f"give as `cost` the price of one text, from 0 up{column}")


class Reported(Section):
    source: str
    value: float | None = None
    count: int | None = Field(default=None, ge=0)
    total: int | None = Field(default=None, gt=0)

    @model_validator(mode="after")
    def is_value_or_count(self) -> Self:
        if self.count is None or self.total is None:
            if self.value is None or self.count is not None or self.total is not None:
                raise ValueError("give either value, or count and total")
        elif self.value is not None or self.count > self.total:
            raise ValueError("give a count that is at most the total, and no value")
        return self


class Experiments(Section):
    leak: bool = False
    false_positive_cap: Share = 0.01
    prevalence: Share = 0.01
    target_accuracy: Share | None = None


class Checks(Section):
    require: Names = []
    accept: dict[str, Annotated[str, Field(pattern=r"\S")]] = {}

    def refuse_unknown(self, checks: Collection[str]) -> None:
        for name in [*self.require, *self.accept]:
            if name not in checks:
                raise InputError(
                    f"onrecord.toml: there is no check {name!r}; there are {', '.join(checks)}."
                )


class SiteSettings(Section):
    author: str | None = None
    repository: str | None = Field(default=None, pattern=r"^https?://")
    accent: str | None = Field(default=None, pattern=r"^#[0-9a-fA-F]{6}$")
    notice: str | None = None
    credit: str | None = None


class Publish(Section):
    examples: bool = False
    cname: str | None = Field(default=None, pattern=r"^[\w.-]+$")


class Compute(Section):
    workers: int | None = Field(default=None, ge=1)
    cluster: str | None = None


class Settings(Section):
    format: Literal[1] = 1
    title: str = "A text classifier on record"
    strict: bool = False
    metric: str = "macro_f1"
    subject: str | None = None
    seed: int = Field(default=0, ge=0, lt=2**31)
    data: DataSettings = Field(default_factory=DataSettings)
    split: SplitSettings = Field(default_factory=SplitSettings)
    models: dict[str, ModelSettings] = {}
    experiments: Experiments = Field(default_factory=Experiments)
    checks: Checks = Field(default_factory=Checks)
    reported: dict[str, Reported] = {}
    compute: Compute = Field(default_factory=Compute)
    site: SiteSettings = Field(default_factory=SiteSettings)
    publish: Publish = Field(default_factory=Publish)

    @field_validator("metric")
    @classmethod
    def can_lead(cls, metric: str) -> str:
        if metric not in (names := [name for name in METRICS if METRICS[name].can_lead]):
            raise ValueError(f"there is no metric {metric!r}; choose from {', '.join(names)}")
        return metric

    @field_validator("models", mode="before")
    @classmethod
    def from_names(cls, value: object) -> object:
        return {str(name): {} for name in value} if isinstance(value, list | tuple) else value

    @field_validator("models")
    @classmethod
    def can_be_cited(cls, models: dict[str, ModelSettings]) -> dict[str, ModelSettings]:
        for name, model in models.items():
            if not name.isidentifier() or keyword.iskeyword(name) or name.startswith("_"):
                raise ValueError(f"records cannot cite {name!r}; use letters, digits and _")
            if name in RESERVED_NAMES:
                raise ValueError(f"{name!r} already means something in records; pick another name")
            is_another_model = not model.is_trained_here or model.estimator is not None
            if name in BASELINES and (is_another_model or model.preset not in (None, name)):
                raise ValueError(f"{name!r} is the name of a baseline; pick another name")
        return models
