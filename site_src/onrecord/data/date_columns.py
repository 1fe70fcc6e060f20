"""The columns that hold dates. The one named as `time` must be read whole; any other may not."""

import re

import numpy as np
import polars as pl

from onrecord.arrays import Instants
from onrecord.data.dates import ORDERS, Reading, readings
from onrecord.data.reading import names
from onrecord.data.reading.table import FILE, ROW, Table
from onrecord.errors import InputError
from onrecord.study.settings import DataSettings
from onrecord.wording import counted, joined, quoted

SAMPLE_CELLS = 200
LEAST_READ = 0.9  # of the filled cells of a column that nobody named
MOST_COLUMNS = 4  # each costs the probe some fits
TIME_WORDS = re.compile(
    r"date|time|stamp|epoch|year|month|day|when|creat|updat|post|publish|sent|receiv|_at$|^ts$"
)
SET_FORMAT = "--time-format, or `time_format` under [data]"


def read_times(table: Table, data: DataSettings, notes: list[str]) -> dict[str, Instants]:
    if data.time is None:
        if data.time_format is not None:
            raise InputError("A time format needs a column: give --time, or `time` under [data].")
        return {}
    cells, found = table.frame[data.time], readings_as_told(table.frame[data.time], data)
    reading, *rivals = found.values()
    if reading.instants.has_nulls():
        raise unreadable(table, cells, reading.instants.is_null(), data.time_format)
    if rivals:
        row = first_in_file(table, reading.instants != rivals[0].instants)
        meanings = (f"{one.instants[row]:%Y-%m-%d} ({order})" for order, one in found.items())
        raise InputError(
            f"{table.place(row)}: the date {cells[row]!r} could be {joined(meanings, 'or')}, and "
            f"no other date in {data.time!r} settles it. Give {joined(found, 'or')} as "
            f"{SET_FORMAT}."
        )
    if reading.has_zone.any() and (zoneless := int((~reading.has_zone).sum())):
        notes.append(
            f"Some times in {quoted(data.time)} give a zone. The {counted(zoneless, 'row')} with "
            "none counted as UTC."
        )
    return {data.time: reading.instants.to_numpy()}


def readings_as_told(cells: pl.Series, data: DataSettings) -> dict[str, Reading]:
    time_format = data.time_format
    if time_format is not None and time_format not in ORDERS and "%" not in time_format:
        raise InputError(
            f"The time format is {time_format!r}. Give {', '.join(ORDERS)}, or a pattern such as "
            "'%d.%m.%Y %H:%M'."
        )
    try:
        return readings(cells, time_format)
    except pl.exceptions.PolarsError as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"The time format {time_format!r} cannot be used. {reason}") from error


def first_in_file(table: Table, among: pl.Series) -> int:
    return table.frame.select(FILE, ROW).with_row_index().filter(among).sort(FILE, ROW)["index"][0]


def unreadable(
    table: Table, cells: pl.Series, is_unread: pl.Series, time_format: str | None
) -> InputError:
    row, count = first_in_file(table, is_unread), int(is_unread.sum())
    others = f" It is the first of {count:,} rows with no readable date." if count > 1 else ""
    if not cells[row].strip():
        return InputError(
            f"{table.place(row)}: {cells.name!r} is empty.{others} Give every row a date, or "
            "remove the rows that have none."
        )
    how = f"as {time_format!r}" if time_format else "as a date like the column's others"
    return InputError(
        f"{table.place(row)}: {cells[row][:60]!r} in {cells.name!r} cannot be read {how}.{others} "
        f"Correct it, or give the column's pattern, such as '%d.%m.%Y %H:%M', as {SET_FORMAT}."
    )


def other_dates(columns: list[pl.Series]) -> dict[str, Instants]:
    """Those that have one reading. A cell that cannot be read is NaT."""
    found: dict[str, Instants] = {}
    for column in filter(looks_like_dates, columns):
        reading, *rivals = readings(column).values()
        if not rivals and reading.instants.drop_nulls().n_unique() > 1:
            found[column.name] = reading.instants.to_numpy()
        if len(found) == MOST_COLUMNS:
            break
    return found


def looks_like_dates(column: pl.Series) -> bool:
    """Rows come in hash order, so the first cells are a fair sample."""
    sample = column.head(50 * SAMPLE_CELLS).replace("", None).drop_nulls().head(SAMPLE_CELLS)
    could_be = sample.str.contains(r"\d\d") & (sample.str.len_bytes() < 80)
    if names.is_id(column.name) or could_be.sum() < max(LEAST_READ * len(sample), 1):
        return False
    # A short number is as likely a price as a year or a spreadsheet's day.
    are_short_numbers = sample.str.contains(r"^\d{1,6}([.,]\d+)?$").any()
    if are_short_numbers and not TIME_WORDS.search(names.plain(column.name)):
        return False
    reading, *_ = readings(sample).values()
    return reading.instants.count() >= LEAST_READ * len(sample)


def last_instant_of(written: str, data: DataSettings) -> np.datetime64:
    """An instant as it is, or the end of a bare day, month or year."""
    cell = pl.Series([written])
    found = readings_as_told(cell, data)
    if all(one.instants.has_nulls() for one in found.values()):
        found = readings(cell)
    reading, *rivals = found.values()
    if reading.instants.has_nulls():
        raise InputError(
            f"test_after is {written!r}, which cannot be read as a date. Write it as 2026-09-01 "
            "or 2026-09-01T12:00+02:00."
        )
    if rivals:
        meanings = joined((f"{one.instants[0]:%Y-%m-%d}" for one in found.values()), "or")
        raise InputError(
            f"test_after is {written!r}, which could be {meanings}. Give one of those to "
            "--test-after, or as `test_after` under [split]."
        )
    if (length := reading.lengths[0]) is None:
        return reading.instants.to_numpy()[0]
    return reading.instants.dt.offset_by(length).to_numpy()[0] - np.timedelta64(1, "us")
