"""The labels that a file of predictions gives, where a text may have several."""

import numpy as np
import polars as pl

from onrecord.arrays import Floats, Ints, Mask
from onrecord.data.label_cells import ABSTAINED, YES, are_indicators, printed_list
from onrecord.data.label_columns import as_answers, is_yes_or_no
from onrecord.data.labels import label_key
from onrecord.data.predictions.file import ANSWER_COLUMNS, SET_ASIDE, PredictionsFile
from onrecord.data.predictions.label_scores import columns_by_label, ranks_every_label
from onrecord.data.predictions.labels import (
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

DECISION_PREFIXES = ("pred_", "predicted_", "")


def read_label_lists(file: PredictionsFile) -> Answers | None:
    """None where it gives only scores."""
    column = find_label_column(file)
    if column and not ranks_every_label(file, column):
        return read_column(file, column)
    for prefix in DECISION_PREFIXES:
        columns = [file.table.frame[name] for name in columns_by_label(file, prefix)]
        if columns and all(map(is_yes_or_no, columns)):
            return read_yes_or_no(file, columns)
    return None


def read_yes_or_no(file: PredictionsFile, columns: list[pl.Series]) -> Answers:
    said = np.column_stack([as_answers(column).is_in(YES) for column in columns]).astype(np.int8)
    is_blank = np.column_stack([as_answers(column) == "" for column in columns]).all(axis=1)
    has_noes = any((~as_answers(column).is_in([*YES, ""])).any() for column in columns)
    labels = where_rows(~(is_blank & has_noes), said, NO_ANSWER)
    file.notes.append("Its labels were read from a yes-or-no column for each.")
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
    refuse_truth_beside_lists(file, column, labels)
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


def refuse_truth_beside_lists(file: PredictionsFile, column: str, labels: Ints) -> None:
    """Labels that are all right, beside worse ones, may be the truth left in by mistake."""
    accuracy = float(agree(labels, file.truth).mean())
    if accuracy < NEARLY_ALL or not may_be_truth(file):
        return
    for name in file.table.columns:
        if name in (column, file.id_column) or is_from_the_data(file, file.table.frame[name]):
            continue
        cells = file.table.printed(name)
        theirs, is_filled = matrix_of(file, cells)[0], (cells != "").to_numpy()
        is_rival = 2 * is_answered(theirs).sum() > is_filled.sum() and label_key(name) != ABSTAINED
        theirs[~is_filled] = 0
        if is_rival and agree(theirs, file.truth).mean() < accuracy:
            raise copied_truth(file, accuracy, quoted(name))


def refuse_truth_beside_label_scores(file: PredictionsFile, labels: Ints, scores: Floats) -> None:
    """A model that gets every label right has scores that agree with those labels."""
    is_suspect = may_be_truth(file) or not (find_label_column(file) or has_predicted_columns(file))
    if is_suspect and np.array_equal(labels, file.truth):
        lowest_given = scores.min(axis=0, where=labels == 1, initial=np.inf)
        if np.any(lowest_given < scores.max(axis=0, where=labels == 0, initial=-np.inf)):
            raise copied_truth(file, 1, "its scores")


def has_predicted_columns(file: PredictionsFile) -> bool:
    return any(columns_by_label(file, prefix) for prefix in DECISION_PREFIXES if prefix)
