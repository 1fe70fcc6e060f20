"""Dates as people write them, against what Python's own formatting wrote."""

import random
from datetime import UTC, date, datetime, timedelta, timezone
from email.utils import format_datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from corpora import dataset_of, rows, write_csv
from onrecord.data.date_columns import last_instant_of, other_dates
from onrecord.data.dates import readings
from onrecord.data.reading.table import from_frame
from onrecord.errors import InputError
from onrecord.study.settings import DataSettings

DRAW = random.Random(0)
TIMES = [datetime(2023, 1, 1) + timedelta(minutes=DRAW.randrange(10**6)) for _ in range(120)]
DAYS = [datetime(t.year, t.month, t.day) for t in TIMES]


def read(cells, time_format=None):
    (reading,) = readings(pl.Series(cells), time_format).values()
    return reading.instants.to_list()


def at(time, hours):
    return time.replace(tzinfo=UTC).astimezone(timezone(timedelta(hours=hours)))


def epoch(time):
    return int(time.replace(tzinfo=UTC).timestamp())


@pytest.mark.parametrize(
    "pattern",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d/%m/%y"),
        *("%m/%d/%y", "%y-%m-%d", "%d %B %Y", "%b %d, %Y", "%d-%b-%y", "%A, %B %d, %Y"),
        *("%d%b%Y", " %Y-%m-%d ", "%Y年%m月%d日", "%dth of %b. %Y", "%Y%m%d.0"),
    ],
)
def test_days(pattern):
    assert read([day.strftime(pattern) for day in DAYS]) == DAYS


WRITERS = {
    "iso": datetime.isoformat,
    "fraction and z": lambda t: f"{t:%Y-%m-%dT%H:%M:%S}.000Z",
    "offsets": lambda t: at(t, t.day % 20 - 9.5).isoformat(),
    "postgres": lambda t: f"{at(t, 2):%Y-%m-%d %H:%M:%S}+02",
    "mail": lambda t: format_datetime(at(t, -8)) + " (PST)",
    "twitter": lambda t: f"{t:%a %b %d %H:%M:%S} +0000 {t:%Y}",
    "zone name": lambda t: f"{at(t, -7):%a %b %d %H:%M:%S PDT %Y}",
    "javascript": lambda t: f"{at(t, 1):%a %b %d %Y %H:%M:%S} GMT+0100 (Central European Time)",
    "web log": lambda t: f"{at(t, -7):%d/%b/%Y:%H:%M:%S %z}",
    "twelve hours": lambda t: f"{t.month}/{t.day}/{t.year} {t:%I:%M %p}",
    "clock first": lambda t: f"{t:%I:%M %p - %d %b %Y}",
    "day first": lambda t: f"{t:%d/%m/%y %H:%M}",
    "compact": lambda t: f"{t:%Y%m%dT%H%M%SZ}",
    "digits": lambda t: f"{t:%Y%m%d%H%M%S}",
    "serial": lambda t: str((t - datetime(1899, 12, 30)) / timedelta(days=1)),
    "seconds": lambda t: str(epoch(t)),
    "float seconds": lambda t: f"{epoch(t)}.0",
    "milliseconds": lambda t: f"{epoch(t)}000",
    "microseconds": lambda t: f"{epoch(t)}000000",
    "nanoseconds": lambda t: f"{epoch(t)}000000000",
}


@pytest.mark.parametrize("style", WRITERS)
def test_instants(style):
    assert read(list(map(WRITERS[style], TIMES))) == TIMES


def test_the_dates_of_frames():
    in_paris = [t.replace(tzinfo=UTC).astimezone(ZoneInfo("Europe/Paris")) for t in TIMES]
    columns = {"plain": TIMES, "zoned": in_paris, "days": [day.date() for day in DAYS]}
    for frame in (pl.DataFrame(columns), pd.DataFrame(columns)):
        cells = from_frame(frame, "frame").frame
        assert [read(cells[name]) for name in columns] == [TIMES, TIMES, DAYS]


def test_the_dates_of_workbooks_and_parquet(tmp_path):
    frame = pl.DataFrame(rows(len(TIMES))).with_columns(sent=pl.Series(TIMES))
    frame.write_parquet(tmp_path / "data.parquet")
    with xlsxwriter.Workbook(tmp_path / "data.xlsx") as book:
        frame.write_excel(book)
    for name in ("data.parquet", "data.xlsx"):
        dataset = dataset_of(tmp_path / name, time="sent")
        found = dict(zip(dataset.ids, dataset.times.tolist(), strict=True))
        assert found == dict(frame["id", "sent"].rows())


def file_with(tmp_path, cells):
    records = [row | {"sent": cell} for row, cell in zip(rows(len(cells)), cells, strict=True)]
    return write_csv(tmp_path / "data.csv", records)


def test_two_readings_are_a_question_that_the_format_settles(tmp_path):
    path = file_with(tmp_path, [f"{1 + n % 12:02}/{2 + n % 5:02}/2024" for n in range(60)])
    with pytest.raises(InputError, match=r"row 2.*2024-02-01.*2024-01-02.*--time-format"):
        dataset_of(path, time="sent")
    for time_format, last in [("day-first", 6), ("month-first", 12), ("%m/%d/%Y", 12)]:
        assert (
            dataset_of(path, time="sent", time_format=time_format).times.max().item().month == last
        )
    assert dataset_of(path).dates == {}


@pytest.mark.parametrize(
    "cell",
    [
        "",
        "soon",
        "30/02/2024",
        "02/25/2024",
        "2024",
        "0",
        "25/02/2024 25:00",
        "25/02/2024 9:00 IST",
    ],
)
def test_an_unreadable_date_names_its_row(tmp_path, cell):
    cells = [f"{day:%d/%m/%Y}" for day in DAYS]
    cells[40] = cell
    with pytest.raises(InputError, match=r"data\.csv, row 42: "):
        dataset_of(file_with(tmp_path, cells), time="sent")
    assert np.isnat(dataset_of(tmp_path / "data.csv").dates["sent"]).sum() == 1


@pytest.mark.parametrize("time_format", ["european", "%d.%m.%y %H", "%Q"])
def test_a_bad_format_is_a_plain_error(tmp_path, time_format):
    path = file_with(tmp_path, [f"{day:%d/%m/%Y}" for day in DAYS])
    with pytest.raises(InputError, match=time_format):
        dataset_of(path, time="sent", time_format=time_format)


def test_other_numbers_are_not_taken_for_dates():
    numbers = [str(45_000 + n) for n in range(50)]
    columns = {
        **{"price": numbers, "day": numbers, "blank": [""] * 50},
        "user_id": [str(1_700_000_000 + n) for n in range(50)],
        "version": [f"1.{n % 9}.{n % 4}" for n in range(50)],
    }
    assert list(other_dates(pl.DataFrame(columns).get_columns())) == ["day"]


@pytest.mark.parametrize(
    ("written", "last"),
    [
        (date(2026, 9, 1).isoformat(), "2026-09-01T23:59:59.999999"),
        ("25/09/2026", "2026-09-25T23:59:59.999999"),
        ("46266", "2026-09-01T23:59:59.999999"),
        ("2026-09", "2026-09-30T23:59:59.999999"),
        ("2026", "2026-12-31T23:59:59.999999"),
        ("2026-09-01T00:00:00", "2026-09-01T00:00"),
        ("2026-09-01T12:00+02:00", "2026-09-01T10:00"),
    ],
)
def test_a_bare_date_lasts_to_its_end(written, last):
    assert last_instant_of(written, DataSettings()) == np.datetime64(last)
