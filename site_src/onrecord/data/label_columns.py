"""From the label column, or a yes-or-no column for each label, to a list of labels for each row."""

from dataclasses import dataclass, replace

import polars as pl

from onrecord.data.label_cells import (
    NO,
    YES,
    are_indicators,
    bracketed_list,
    numbers_indicated,
    printed_list,
    split_cell,
)
from onrecord.data.labels import commonest_first
from onrecord.data.reading.table import FILE, FILENAME_LABEL, GIVEN_LABEL, Table
from onrecord.data.separators import hints_of_joining, infer_separator
from onrecord.errors import InputError
from onrecord.study.settings import NO_SEPARATOR, DataSettings
from onrecord.wording import counted, quoted

LISTS = pl.List(pl.String)
UNKNOWN = ("", "-1")  # Kaggle and Hugging Face mark unlabelled rows with -1


@dataclass(frozen=True)
class GivenLabels:
    lists: pl.Series  # null where nobody labelled the row, and empty where no label applies
    form: str  # in words
    allows_none: bool = False  # an empty list is an answer, even if no row has two labels
    separator: str | None = None


def read_label_columns(table: Table, data: DataSettings, where: str) -> GivenLabels:
    if len(data.label_columns) > 1:
        if data.label_separator not in (None, NO_SEPARATOR):
            raise InputError("--label-separator splits one column, so give --label once.")
        return read_yes_or_no(table, data.label_columns)
    if not data.label_columns:
        column = FILENAME_LABEL if data.label_from_filename else None
        return read_cells(table, table.given_or_read(GIVEN_LABEL, column), data.label_separator)
    (column,), separator = data.label_columns, data.label_separator
    if separator == NO_SEPARATOR:
        return read_cells(table, table.given_or_read(GIVEN_LABEL, column), separator)
    printed = replace(table, frame=table.frame.with_columns(table.printed(column)))
    cells = printed.given_or_read(GIVEN_LABEL, column)
    rows = commonest_first(cells.str.strip_chars())
    rows.pop("", None)
    if lists := lists_among(list(rows), column in table.list_columns):
        return read_lists(table, cells, lists, separator)
    separator = separator or infer_separator(rows, where)
    table.notes += [] if separator else hints_of_joining(rows)
    return read_cells(table, cells, separator)


def lists_among(values: list[str], is_list_column: bool) -> dict[str, list[str]]:
    """The values that are lists. One alone among names, such as [1], is only a name."""
    unquoted = {value: bracketed_list(value) for value in values}
    lists = {value: found for value, found in unquoted.items() if found is not None}
    if len(lists) == len(values) and any(len(found) > 1 for found in lists.values()):
        return lists
    printed = {value: printed_list(value) for value in values}
    lists = {value: found for value, found in printed.items() if found is not None}
    is_meant = is_list_column or len(lists) == len(values) or any(v[1:] for v in lists.values())
    return lists if is_meant else {}


def by_value(cells: pl.Series, lists: dict[str, list[str]]) -> pl.Series:
    """Null for a cell that `lists` lacks."""
    places = cells.replace_strict(
        list(lists), range(len(lists)), default=None, return_dtype=pl.UInt32
    )
    return pl.Series([*lists.values(), []], dtype=LISTS).gather(places)


def read_lists(
    table: Table, cells: pl.Series, lists: dict[str, list[str]], separator: str | None
) -> GivenLabels:
    """A bare value among lists is one label, as Label Studio writes it."""
    cells, form = cells.str.strip_chars(), "lists"
    if are_indicators(list(lists.values())):
        lists = {value: numbers_indicated(found) for value, found in lists.items()}
        form = "lists with a 0 or 1 for each label, numbered from 0"
    has_empty_list = [] in lists.values()
    bare = {value: [value] for value in cells.unique() if value and value not in lists}
    if separator:
        bare = {value: split_cell(value, separator) for value in bare}
    found = by_value(cells, lists | bare)
    if separator and not has_empty_list:
        found = with_blanks_as_none(table, found)
    return GivenLabels(found, form, bool(separator) or form != "lists", separator)


def read_cells(table: Table, cells: pl.Series, separator: str | None) -> GivenLabels:
    values = [value for value in cells.unique() if value.strip()]
    if separator is None or separator == NO_SEPARATOR:
        return GivenLabels(by_value(cells, {v: [v] for v in values}), "", separator=separator)
    found = by_value(cells, {value: split_cell(value, separator) for value in values})
    form = f"values joined by {quoted(separator)} (see --label-separator)"
    return GivenLabels(with_blanks_as_none(table, found), form, True, separator)


def with_blanks_as_none(table: Table, lists: pl.Series) -> pl.Series:
    """Joined labels have no other way to say that none applies."""
    is_blank = lists.is_null() & in_labelled_file(table, lists.is_not_null())
    if blanks := int(is_blank.sum()):
        table.notes.append(
            f"Took {counted(blanks, 'blank label cell')} to mean that no label applies. Remove "
            "any rows that are only waiting to be labelled."
        )
    return pl.select(pl.when(is_blank).then(pl.lit([], LISTS)).otherwise(lists)).to_series()


def in_labelled_file(table: Table, is_filled: pl.Series) -> pl.Series:
    """A file with no label at all, such as a competition's test set, was never labelled."""
    files = table.frame[FILE]
    return files.is_in(files.filter(is_filled).unique().implode())


def as_answers(column: pl.Series) -> pl.Series:
    return column.str.strip_chars().str.to_lowercase().str.replace(r"[.,]0+(e[-+]?0+)?$", "")


def is_yes_or_no(column: pl.Series) -> bool:
    answers = set(as_answers(column.unique())) - set(UNKNOWN)
    return bool(answers) and answers <= {*YES, *NO}


def read_yes_or_no(table: Table, columns: list[str]) -> GivenLabels:
    """A blank is a no where only the yeses are marked. Beside written noes, it is unknown."""
    answers = pl.DataFrame([as_answers(table.frame[name]) for name in columns])
    for column in answers:
        if len(odd := (~column.is_in([*YES, *NO, *UNKNOWN])).arg_true()):
            raise InputError(
                f"{table.place(odd[0])}: {column.name} is {table.frame[column.name][odd[0]]!r}. "
                "With --label repeated, each column must say yes or no, as 1 and 0 do."
            )

    def in_any_column(values: tuple[str, ...]) -> pl.Series:
        return answers.select(pl.any_horizontal(pl.all().is_in(values))).to_series()

    is_known = ~in_any_column(UNKNOWN)
    if not in_any_column(NO).any():
        is_known = ~in_any_column(("-1",)) | in_any_column(YES)
        is_known &= in_labelled_file(table, in_any_column(YES))
        table.notes.append("The label columns mark only the yeses, so any other cell is a no.")
    names = [pl.when(pl.nth(n).is_in(YES)).then(pl.lit(name)) for n, name in enumerate(columns)]
    lists = answers.select(pl.when(is_known).then(pl.concat_list(names).list.drop_nulls()))
    return GivenLabels(lists.to_series(), f"{len(columns)} yes-or-no columns", allows_none=True)
