"""The labels that a file of predictions gives, where a text may have several."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from onrecord.arrays import Floats, Ints, Mask
from onrecord.data.label_cells import ABSTAINED, YES, are_indicators, printed_list
from onrecord.data.label_columns import as_answers, is_yes_or_no
from onrecord.data.labels import label_key
from onrecord.data.predictions.file import ANSWER_COLUMNS, SET_ASIDE, PredictionsFile
from onrecord.data.predictions.label_scores import columns_by_label, ranks_every_label
from onrecord.data.predictions.labels import (
    GLANCE,
    NEARLY_ALL,
    Answers,
    copied_truth,
    find_label_column,
    is_from_the_data,
    may_be_truth,
    refuse_mostly_unread,
)
from onrecord.data.predictions.list_wordings import ListWordings
from onrecord.stats.labelling import agree, is_answered, where_rows
from onrecord.stats.values import NO_ANSWER
from onrecord.study.settings import NO_SEPARATOR
from onrecord.wording import counted, quoted

DECISION_PREFIXES = ("pred_", "predicted_")
FROM_COLUMNS = "Its labels were read from a yes-or-no column for each."


def read_label_lists(file: PredictionsFile) -> Answers | None:
    """None where it gives only scores. Names that could be the truth's are tried last."""
    column, predicted = find_label_column(file), yes_or_no_columns(file, *DECISION_PREFIXES)
    is_listed = column is not None and not ranks_every_label(file, column)
    if predicted and (not is_listed or may_be_truth(file)):
        file.notes.append(FROM_COLUMNS)
        return read_yes_or_no(file, predicted)
    if column and is_listed:
        answers, is_unclear = read_column(file, column), may_be_truth(file)
    elif bare := yes_or_no_columns(file, ""):
        file.notes.append(FROM_COLUMNS)
        answers, is_unclear = read_yes_or_no(file, bare), True
    else:
        return None
    if is_unclear:
        refuse_truth_beside_lists(file, answers.labels)
    return answers


def yes_or_no_columns(file: PredictionsFile, *prefixes: str) -> list[pl.Series]:
    """One for each label, or else none."""
    for prefix in prefixes:
        columns = [file.table.frame[name] for name in columns_by_label(file, prefix)]
        if columns and all(map(is_yes_or_no, columns)):
            return columns
    return []


def read_yes_or_no(file: PredictionsFile, columns: list[pl.Series]) -> Answers:
    answers = [as_answers(column) for column in columns]
    said = np.column_stack([column.is_in(YES) for column in answers]).astype(np.int8)
    is_blank = np.column_stack([column == "" for column in answers]).all(axis=1)
    has_noes = any((~column.is_in([*YES, ""])).any() for column in answers)
    labels = where_rows(~(is_blank & has_noes), said, NO_ANSWER)
    return Answers(labels, columns[0].filter(is_blank & has_noes), 0)


def read_column(file: PredictionsFile, column: str) -> Answers:
    cells = file.table.printed(column)
    labels, unknown = matrix_of(file, cells)
    is_unsure, is_blank = abstentions(file), (cells.str.strip_chars() == "").to_numpy()
    if blank_means_none(file, column, cells) and (is_none := is_blank & ~is_unsure).any():
        labels[is_none] = 0
        blanks = counted(int(is_none.sum()), "blank cell")
        file.notes.append(f"Its {blanks} were taken to say that no label applies.")
    refuse_mostly_unread(file, cells, ~is_answered(labels) & ~is_unsure)
    labels[is_unsure] = NO_ANSWER
    if unknown:
        file.notes.append(
            f"Beside the study's labels, its answers gave {counted(len(unknown), 'other name')}, "
            "which no figure counts for or against it."
        )
    strays = cells.filter(~is_answered(labels))
    return Answers(labels, strays, 0, pl.Series(unknown, dtype=pl.String))


def matrix_of(file: PredictionsFile, cells: pl.Series) -> tuple[Ints, list[str]]:
    """Also each item that is no label, as often as it was given."""
    separator = file.dataset.settings.label_separator
    wordings = ListWordings(file.wordings, None if separator == NO_SEPARATOR else separator)
    lists = {cell: items for cell in cells.unique() if (items := printed_list(cell)) is not None}
    # Alone, [0, 1] could be two labels' numbers. The other rows show what it is.
    indicators = lists if are_indicators(list(lists.values())) else {}
    found = {cell: wordings.read(cell) for cell in cells.unique() if cell not in indicators}
    found |= {cell: wordings.read_indicators(items) for cell, items in indicators.items()}
    labels, unknown = np.zeros((len(cells), len(file.target.classes)), dtype=np.int8), list[str]()
    for row, cell in enumerate(cells):
        if (named := found[cell]) is None:
            labels[row] = NO_ANSWER
        else:
            labels[row, list(named.places - {SET_ASIDE})] = 1
            unknown += named.unknown
    return labels, unknown


def abstentions(file: PredictionsFile) -> Mask:
    """As `onrecord predict --abstain` marks them."""
    if (column := file.table.find(ABSTAINED)) is None or label_key(column) in file.classes:
        return np.zeros(len(file.test), dtype=bool)
    return as_answers(file.table.frame[column]).is_in(YES).to_numpy()


def blank_means_none(file: PredictionsFile, column: str, cells: pl.Series) -> bool:
    """Not among lists, which can be empty, nor where a model that answers in words is silent."""
    is_worded = file.is_from_function or column in map(file.table.find, ANSWER_COLUMNS)
    is_lists = any(printed_list(cell) is not None for cell in cells.unique())
    return not is_worded and not is_lists


def refuse_truth_beside_lists(file: PredictionsFile, labels: Ints) -> None:
    """Labels that are all right, beside worse ones, may be the truth left in by mistake."""
    accuracy = float(agree(labels, file.truth).mean())
    if accuracy < NEARLY_ALL:
        return
    # Short of perfection, a column is a rival only if it is itself right about most labels.
    least = 0 if accuracy == 1 else 0.5
    for name, theirs in other_answers(file):
        found = np.sum((theirs == 1) & (file.truth == 1)) / max(1, int(file.truth.sum()))
        if found >= least and agree(theirs, file.truth).mean() < accuracy:
            raise copied_truth(file, accuracy, name)


def other_answers(file: PredictionsFile) -> Iterator[tuple[str, Ints]]:
    """Whatever else in the file could be a model's labels, after the words for it."""
    if bare := yes_or_no_columns(file, ""):
        yield "its yes-or-no columns", read_yes_or_no(file, bare).labels
    skipped = {file.id_column, find_label_column(file), file.table.find(ABSTAINED)}
    for name in file.table.columns:
        column = file.table.frame[name]
        if name in skipped or is_yes_or_no(column) or is_from_the_data(file, column):
            continue
        cells = file.table.printed(name)
        glance = cells.filter(cells != "")[:GLANCE]
        if 2 * is_answered(matrix_of(file, glance)[0]).sum() > len(glance):
            yield quoted(name), where_rows((cells != "").to_numpy(), matrix_of(file, cells)[0], 0)


def refuse_truth_beside_label_scores(file: PredictionsFile, labels: Ints, scores: Floats) -> None:
    """A model that gets every label right has scores that agree with those labels."""
    is_suspect = may_be_truth(file) or not (find_label_column(file) or has_predicted_columns(file))
    if is_suspect and np.array_equal(labels, file.truth):
        lowest_given = scores.min(axis=0, where=labels == 1, initial=np.inf)
        if np.any(lowest_given < scores.max(axis=0, where=labels == 0, initial=-np.inf)):
            raise copied_truth(file, 1, "its scores")


def has_predicted_columns(file: PredictionsFile) -> bool:
    return any(columns_by_label(file, prefix) for prefix in DECISION_PREFIXES)
