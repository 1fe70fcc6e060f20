"""Gathering a study's rows from wherever its settings point."""

import polars as pl

from onrecord.data.dataset import MIN_CLASS_GROUPS
from onrecord.data.labels import commonest_first
from onrecord.data.reading.formats import Reader
from onrecord.data.reading.layout import read_sources
from onrecord.data.reading.names import PARTS
from onrecord.data.reading.table import FILE, GIVEN_PART, Table, from_frame, stack
from onrecord.errors import InputError, listed
from onrecord.limits import MAX_TEXT_CHARACTERS
from onrecord.study.own_code import import_object
from onrecord.study.settings import DataSettings
from onrecord.study.study import Study
from onrecord.text.tokens import normalised


def reader_for(data: DataSettings) -> Reader:
    roles = [data.id, data.domain, data.group, data.split, data.time]
    named = [*data.text, *data.slices, *data.label_columns, *roles]
    given = data.model_dump(include={"header", "encoding", "delimiter", "quote", "sheet"})
    return Reader(**given, named=[name for name in named if name])


def gather(study: Study) -> Table:
    data = study.settings.data
    frame, test_frame = study.frames or (None, None)
    if data.function and data.files:
        raise InputError("Under [data], give either `files` or `function`, not both.")
    main, test, reader = [], [], reader_for(data)
    if data.files:
        main.append(read_sources(data.files, study, reader))
    if data.function:
        main.append(from_frame(call(data.function), data.function, reader.named))
    if frame is not None:
        main.append(from_frame(frame, "the frame", reader.named))
    if data.test:
        test.append(read_sources(data.test, study, reader))
    if test_frame is not None:
        test.append(from_frame(test_frame, "the test frame", reader.named))
    if not main and not test:
        raise InputError("The study names no data. Under [data], give `files` or `function`.")
    for table in main + test:
        if table.frame.is_empty() or not table.columns:
            raise InputError(f"{table.name} has no rows.")
    if test:
        for table in main:
            table.with_constant(GIVEN_PART, "train")
    return stack(main + [table.with_constant(GIVEN_PART, "test") for table in test])


def call(function: str) -> object:
    load = import_object(function)
    try:
        return load()
    except Exception as error:
        raise InputError(f"{function} raised {type(error).__name__}: {error}") from error


def text_columns(table: Table, names: list[str]) -> pl.DataFrame:
    """The texts with one kind of line break and accent, and no padding, however they were saved."""
    texts = table.frame[names].select(pl.all().str.replace_all(r"\r\n?", "\n").str.strip_chars())
    for column in texts:
        if len(too_long := (column.str.len_chars() > MAX_TEXT_CHARACTERS).arg_true()):
            raise InputError(
                f"{table.place(too_long[0])}: a text is longer than the limit of "
                f"{MAX_TEXT_CHARACTERS:,} characters. Cut it into parts."
            )
    return pl.DataFrame([normalised(column, "NFC") for column in texts])


def lacks_text(table: Table, columns: list[str]) -> pl.Series:
    is_empty = table.frame.select(pl.all_horizontal(pl.col(columns) == "")).to_series()
    files = table.frame[FILE]
    filled = set(files.filter(~is_empty).unique())
    for file, rows in commonest_first(files.filter(is_empty)).items():
        if filled and file not in filled and rows >= MIN_CLASS_GROUPS:
            raise InputError(
                f"{file} has no text under {listed(columns)}, as the other files do. "
                "Give every file the same header."
            )
    return is_empty


def read_parts(table: Table, column: str) -> pl.Series:
    typed = table.frame[column].str.strip_chars()
    parts = typed.str.to_lowercase().replace_strict(PARTS | {"dropped": "train"}, default="")
    if len(unknown := (parts == "").arg_true()):
        raise InputError(
            f"{table.place(unknown[0])}: the part is {typed[unknown[0]]!r}, not train, dev or test."
        )
    return parts


def supplied_parts(table: Table, column: str | None) -> pl.Series | None:
    if column is None and GIVEN_PART not in table.frame.columns:
        return None
    table.frame = table.frame.with_columns(pl.col(f"^{GIVEN_PART}$").replace("", "train"))
    return read_parts(table, column or GIVEN_PART)
