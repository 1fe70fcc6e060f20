"""Reading another system's predictions, and matching them to the test rows."""

import json

import numpy as np
import polars as pl
from pydantic import Field

from onrecord.arrays import Floats, Ints
from onrecord.corpus.corpus import Corpus
from onrecord.corpus.identity import checked_ids
from onrecord.corpus.labels import identity
from onrecord.corpus.reading.formats import Reader
from onrecord.corpus.reading.names import is_id
from onrecord.corpus.reading.table import Table
from onrecord.errors import InputError, listed
from onrecord.stats.values import Output
from onrecord.study.settings import Label, Section
from onrecord.study.study import Study, parse_section
from onrecord.wording import counted

ANSWER_COLUMNS = ("prediction", "predicted", "predicted_label", "pred", "y_pred", "label")


class Outside(Section):
    """The options of a model that is a file of predictions."""

    labels: dict[str, Label] = Field(default_factory=dict)
    threshold: float | None = Field(None, allow_inf_nan=False)
    never_trained_on_this_data: bool = False


def read_predictions(study: Study, name: str) -> tuple[Table, pl.Series]:
    path = study.path(study.settings.models[name].predictions or "")
    if not path.is_file():
        raise InputError(f"The predictions of {name}, {path}, do not exist.")
    table = Reader(header=True).read(path)
    named = table.find("id") or next(filter(is_id, table.columns), None)
    return table, checked_ids(table, named or table.column("id", "matching its rows"))


def predicted_ids(study: Study, name: str) -> pl.Series:
    return read_predictions(study, name)[1]


def outside_output(study: Study, name: str, corpus: Corpus) -> tuple[Output, float | None]:
    """The predictions for the test rows, in their order, and the threshold if scores were cut."""
    model = study.settings.models[name]
    given = model.model_dump(exclude_defaults=True, exclude={"title", "predictions"})
    options = parse_section(Outside, given, f"[models.{name}]")
    table, ids = read_predictions(study, name)
    table.frame = table.frame[match_rows(table, ids, corpus, options, name)]
    classes = {identity(label): place for place, label in enumerate(corpus.classes)}
    for theirs, ours in options.labels.items():
        if identity(ours) not in map(identity, corpus.classes):
            raise InputError(
                f"[models.{name}] labels: {ours!r} is not in {listed(corpus.classes)}."
            )
        classes[identity(theirs)] = [identity(c) for c in corpus.classes].index(identity(ours))

    scores, probabilistic = read_scores(table, classes, corpus)
    if column := next(filter(None, map(table.find, ANSWER_COLUMNS)), None):
        predicted = read_labels(table, column, classes, name)
        if scores is not None and table.find("score") and corpus.positive is not None:
            scores = undo_confidence(scores, predicted, corpus.positive)
        if column == table.find("label") and np.array_equal(predicted, corpus.truth[corpus.test]):
            refuse_copied_truth(table, column, classes, predicted, scores)
        return Output(predicted, scores, probabilistic), None
    if scores is None:
        raise InputError(
            f"{table.name} needs a column `label`, `score`, or `p_<label>` for each class. "
            f"It has {listed(table.columns)}."
        )
    if corpus.positive is None:
        return Output(scores.argmax(axis=1), scores, probabilistic), None
    if options.threshold is None and not probabilistic:
        raise InputError(
            f"The scores in {table.name} are not probabilities, so there is no telling where to "
            f"cut them. Add a `label` column, or declare `threshold` under [models.{name}]."
        )
    threshold = 0.5 if options.threshold is None else options.threshold
    flagged = scores[:, corpus.positive] >= threshold
    predicted = np.where(flagged, corpus.positive, 1 - corpus.positive)
    return Output(predicted, scores, probabilistic), threshold


def match_rows(table: Table, ids: pl.Series, corpus: Corpus, options: Outside, name: str) -> Ints:
    known = pl.concat([corpus.ids, corpus.ids_set_aside])
    if len(unknown := (~ids.is_in(known.implode())).arg_true()):
        raise InputError(
            f"{table.place(unknown[0])}: the id {ids[unknown[0]]!r} is not in the data "
            f"({counted(len(unknown), 'unknown id')} in all). `onrecord split` writes the ids."
        )
    places = corpus.ids.replace_strict(ids, np.arange(len(ids)), default=-1).to_numpy()
    if len(missing := np.flatnonzero(corpus.is_test & (places < 0))):
        raise InputError(
            f"{table.name} is missing {counted(len(missing), 'test row')}: "
            f"{listed(corpus.ids[missing], 3)}. It must cover every test row."
        )
    extra = int(np.sum(~corpus.is_test & (places >= 0)))
    if extra and not options.never_trained_on_this_data:
        raise InputError(
            f"{table.name} also covers {counted(extra, 'training row')}, so its model may have "
            "been trained on the test rows too. Train it on the split that `onrecord split` "
            "writes and predict the test rows alone; or, if it never saw this data, declare "
            f"`never_trained_on_this_data = true` under [models.{name}]."
        )
    return np.asarray(places[corpus.test])


def read_labels(table: Table, column: str, classes: dict[str, int], name: str) -> Ints:
    labels = table.frame[column].to_list()
    places = {label: classes.get(identity(label), -1) for label in set(labels)}
    predicted = np.array([places[label] for label in labels])
    if len(unknown := np.flatnonzero(predicted < 0)):
        strays = sorted({labels[row] for row in unknown})
        raise InputError(
            f"{table.place(int(unknown[0]))}: {labels[unknown[0]]!r} is not one of the classes "
            f"{listed(classes)}. In all, {counted(len(unknown), 'row')} say {listed(strays)}. "
            f"Map each to a class under [models.{name}], as in "
            f"labels = {{ {json.dumps(strays[0][:60])} = {json.dumps(next(iter(classes)))} }}."
        )
    return predicted


def refuse_copied_truth(
    table: Table, column: str, classes: dict[str, int], truth: Ints, scores: Floats | None
) -> None:
    """A flawless label column beside other answers is the true label, left in by mistake."""
    rivals = [
        other
        for other in table.columns
        if other != column and all(identity(v) in classes for v in table.frame[other].unique())
    ]
    if scores is not None:
        own = (
            scores[truth == k, k].min() < scores[truth != k, k].max(initial=-np.inf)
            for k in np.unique(truth)
        )
        rivals += ["its scores"] if any(own) and (scores.argmax(axis=1) != truth).any() else []
    if rivals:
        raise InputError(
            f"{table.name}: column {column!r} matches the truth in every row, unlike "
            f"{listed(rivals)}. Remove the true labels, or name the model's column `prediction`."
        )


def read_numbers(table: Table, column: str) -> Floats:
    typed = table.frame[column].str.strip_chars()
    numbers = typed.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).to_numpy()
    if len(bad := np.flatnonzero(~np.isfinite(numbers))):
        row = int(bad[0])
        raise InputError(f"{table.place(row)}: {column} is {typed[row]!r}, not a number.")
    return numbers


def read_scores(
    table: Table, classes: dict[str, int], corpus: Corpus
) -> tuple[Floats | None, bool]:
    by_class = {c: classes.get(identity(c[2:])) for c in table.columns if c.lower()[:2] == "p_"}
    if unknown := [column for column, place in by_class.items() if place is None]:
        raise InputError(f"{table.name}: {listed(unknown)} names no class. Map it with `labels`.")
    single = table.find("score") or table.find("probability")
    if not by_class and single and corpus.positive is not None:
        by_class = {single: corpus.positive}
    if not by_class:
        return None, False
    scores = np.full((len(table.frame), len(corpus.classes)), np.nan)
    for column, place in by_class.items():
        scores[:, place] = read_numbers(table, column)
    absent = np.isnan(scores[0])
    probabilistic = bool(np.all((scores[:, ~absent] >= 0) & (scores[:, ~absent] <= 1)))
    if corpus.positive is not None and absent.any():
        scores[:, absent] = 1 - scores[:, ~absent]
    elif absent.any():
        missing = [f"p_{corpus.classes[place]}" for place in np.flatnonzero(absent)]
        raise InputError(f"{table.name} lacks the columns {listed(missing)}.")
    sums_to_one = np.allclose(scores.sum(axis=1), 1, atol=0.005 * len(corpus.classes) + 1e-6)
    return scores, probabilistic and sums_to_one


def undo_confidence(scores: Floats, predicted: Ints, positive: int) -> Floats:
    """Transformer pipelines give the probability of whichever label they chose.

    That is plain when no score is under a half and no threshold could have made the labels.
    """
    score, flagged = scores[:, positive], predicted == positive
    overlap = score[~flagged].max(initial=0) > score[flagged].min(initial=1)
    if score.min() >= 0.5 and score.max() <= 1 and overlap:
        return np.where(flagged[:, None], scores, scores[:, ::-1])
    return scores
