"""A cascade: each model answers where it is confident, and defers the rest to the next."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from onrecord.arrays import Floats, Ints, Mask
from onrecord.data.predictions.usage import Amounts, Usage
from onrecord.errors import InputError, suggestion
from onrecord.evaluation.confident import confident, gives_confidence
from onrecord.evaluation.evaluated import Evaluated
from onrecord.evaluation.setup import Setup
from onrecord.results import ModelCard
from onrecord.stats.labelling import is_answered
from onrecord.stats.metrics import labels_of
from onrecord.stats.values import Output
from onrecord.study.settings import Section, Settings, Share
from onrecord.study.study import parse_section
from onrecord.wording import joined, percent


class CascadeOptions(Section):
    target_accuracy: Share | None = None


def target_of(name: str, settings: Settings) -> float:
    section = f"[models.{name}]"
    given = settings.models[name].model_dump(exclude_defaults=True, exclude={"title", "cascade"})
    own = parse_section(CascadeOptions, given, section).target_accuracy
    if (target := own or settings.experiments.target_accuracy) is None:
        raise InputError(
            f"{section}: a cascade needs `target_accuracy`, here or under [experiments], to say "
            "how sure a model must be to keep a text."
        )
    return target


def check_cascades(settings: Settings, models: Collection[str]) -> None:
    """Before any training or any call. `models` are those that a cascade may name."""
    for name, model in settings.models.items():
        if model.cascade is None:
            continue
        target_of(name, settings)
        if len(set(model.cascade)) < len(model.cascade):
            raise InputError(f"[models.{name}]: a cascade names each model once.")
        for stage in model.cascade:
            if stage in settings.models and stage not in models:
                raise InputError(f"[models.{name}]: {stage} is a cascade. List its models instead.")
            if stage not in models:
                hint = suggestion(stage, models)
                raise InputError(f"[models.{name}]: the study has no model {stage!r}. {hint}")


def evaluate_cascade(
    name: str, stages: Sequence[Evaluated], settings: Settings, setup: Setup
) -> Evaluated:
    target = target_of(name, settings)
    refuse_unusable(name, stages)
    answers = [confident(stage, setup, target).predictions.output for stage in stages[:-1]]
    answers.append(stages[-1].predictions.output)
    runs = max(len(output.runs) for output in answers)
    # By stage, run and row. A stage with fewer runs than another takes them in turn.
    labels = [[labels_of(a.runs[run % len(a.runs)]) for run in range(runs)] for a in answers]
    answered = np.array([list(map(is_answered, by_run)) for by_run in labels])
    is_reached: Mask = np.ones(answered.shape, dtype=bool)
    is_reached[1:] = np.logical_and.accumulate(~answered[:-1])
    last_reached = is_reached.sum(axis=0) - 1
    given = np.array(labels)[(last_reached, *np.indices(last_reached.shape))]
    outputs = [with_scores(given[run], stages, last_reached[run], run) for run in range(runs)]

    whole = replace(stages[0].predictions, output=Output.of_runs(outputs))
    usage = Usage(
        summed([stage.usage.cost for stage in stages], is_reached),
        summed([stage.usage.seconds for stage in stages], is_reached),
    )
    return Evaluated(
        card_of(name, stages, settings, target, is_reached),
        [whole[whole.folds == number] for number in range(len(setup.split.folds))],
        costs=total_costs(stages),
        usage=usage,
        deferred=is_reached[1],
    )


def refuse_unusable(name: str, stages: Sequence[Evaluated]) -> None:
    for stage in stages:
        if stage.predictions.output.predicted is None:
            raise InputError(f"[models.{name}]: {stage.card.name} gives no labels to answer with.")
        if stage is not stages[-1] and not gives_confidence(stage):
            raise InputError(
                f"[models.{name}]: {stage.card.name} gives no scores, so it cannot tell when it "
                "is unsure. Put it last in the cascade."
            )


def with_scores(labels: Ints, stages: Sequence[Evaluated], answering: Ints, run: int) -> Output:
    """Only probabilities are on one scale, whichever model gave them."""
    outputs = [stage.predictions.output for stage in stages]
    if not all(output.probabilistic for output in outputs):
        return Output(labels, None, False)
    scores = np.array([output.runs[run % len(output.runs)].scores for output in outputs])
    return Output(labels, scores[answering, np.arange(len(labels))], True)


def summed(stages: Sequence[Amounts | None], is_reached: Mask) -> Amounts | None:
    """A row pays for every stage that it reaches. A blank is taken as the stage's mean."""
    total: Floats = np.zeros(is_reached.shape[1:])
    for amounts, reached in zip(stages, is_reached, strict=True):
        if amounts is None:
            return None
        known = np.nan_to_num(amounts.values, nan=float(np.nanmean(amounts.values)))
        total += reached * np.resize(known, reached.shape)
    return Amounts(total, "summed over the models that each test row reached")


def total_costs(stages: Sequence[Evaluated]) -> dict[str, float | None]:
    """All its models must be trained and kept."""
    totals: dict[str, float | None] = {}
    for key in ("fit_seconds", "parameters", "size_bytes"):
        amounts = [stage.costs.get(key) for stage in stages]
        totals[key] = None if None in amounts else sum(filter(None, amounts))
    return totals


def card_of(
    name: str, stages: Sequence[Evaluated], settings: Settings, target: float, is_reached: Mask
) -> ModelCard:
    titles = [stage.card.title for stage in stages]
    about = (
        f"{titles[0]} answers where it is confident enough for {percent(target)} accuracy. "
        f"The other texts go to {joined(titles[1:], 'and then')}."
    )
    notes, runs = [], is_reached.shape[1]
    if runs > 1:
        notes.append(f"Its figures are means over {runs} runs.")
    if is_reached[1].all():
        notes.append(f"{titles[0]} was not shown to reach the target, so it deferred every text.")
    return ModelCard(
        name,
        settings.models[name].title or f"Cascade of {joined(titles)}",
        about,
        "cascade",
        sum(stage.card.cost for stage in stages),
        notes,
        fitted_here=all(stage.card.fitted_here for stage in stages),
    )
