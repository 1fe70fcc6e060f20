"""Dates as people write them, read into instants in UTC.

A cell is cut into a day, a clock and a zone, and Polars parses each distinct day and zone once.
"""

import re
from datetime import datetime
from typing import NamedTuple

import polars as pl

INSTANT = pl.Datetime("us")
MICROSECONDS = 1_000_000

CLOCK = (
    r"^(?P<before>.*?)(?:^|[\st_,:-])(?P<hour>\d{1,2}):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d(?:[.,]\d+)?))?\s*(?:(?P<half>[ap])\.?m\b\.?)?"
    r"\s*(?P<zone>(?:utc|gmt)?\s*[+-]\d\d?(?::?\d\d)?\b|(?:z|ut|utc|[a-z]{1,3}t|msk)\b)?(?P<after>.*)$"
)
# Mail and JavaScript repeat the zone in words: "-0800 (PST)", "+01:00[Europe/Paris]".
ZONE_IN_WORDS = r"([+-]\d\d:?\d\d)\s*(?:\(.*\)|\[.*\]|[a-z]{3,4})$"
COMPACT_CLOCK = r"^(\d{8})[t_ -]?(\d\d)(\d\d)(\d\d)"
FILLER = r"\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|at|of|the)\b"
OFFSET = re.compile(r"(?:utc|gmt)?\s*([+-])([01]?\d):?([0-5]\d)?")
# The names that mail defines, and others with one meaning. IST and BST have several.
ZONE_HOURS = {
    **{"z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "cest": 2},
    **{"eet": 2, "eest": 3, "msk": 3, "hkt": 8, "sgt": 8, "jst": 9, "kst": 9},
    **{"aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13},
    **{"edt": -4, "est": -5, "cdt": -5, "cst": -6, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8},
}


class Form(NamedTuple):
    """One way to write a day, once its parts are separated by single spaces."""

    shape: str
    pattern: str
    length: str = "1d"  # of the stretch of time that it names


PLAIN_FORMS = [
    Form(r"\d{4} \d\d? \d\d?", "%Y %m %d"),
    Form(r"(19|20)\d{6}", "%Y%m%d"),
    Form(r"\d\d? [a-z]+ \d{4}", "%d %B %Y"),
    Form(r"[a-z]+ \d\d? \d{4}", "%B %d %Y"),
    Form(r"\d{4} [a-z]+ \d\d?", "%Y %B %d"),
    Form(r"[a-z]+ \d\d? \d\d", "%B %d %y"),
    Form(r"\d{4} \d\d?", "%Y %m", "1mo"),
    Form(r"\d\d? \d{4}", "%m %Y", "1mo"),
    Form(r"(19|20)\d{4}", "%Y%m", "1mo"),
    Form(r"[a-z]+ \d{4}", "%B %Y", "1mo"),
]
YEAR = Form(r"(1[5-9]|20)\d\d", "%Y", "1y")
LONG_YEAR, SHORT_YEAR, SHORT_NAMED = r"\d\d? \d\d? \d{4}", r"\d\d? \d\d? \d\d", r"\d\d? [a-z]+ \d\d"
ORDERS = {
    "day-first": [
        Form(LONG_YEAR, "%d %m %Y"),
        Form(SHORT_YEAR, "%d %m %y"),
        Form(SHORT_NAMED, "%d %B %y"),
    ],
    "month-first": [Form(LONG_YEAR, "%m %d %Y"), Form(SHORT_YEAR, "%m %d %y")],
    "year-first": [Form(r"\d\d \d\d? \d\d?", "%y %m %d"), Form(r"\d\d [a-z]+ \d\d?", "%y %B %d")],
}


class Count(NamedTuple):
    """A date as a number. No two kinds overlap, so the size of a number tells its unit."""

    least: float
    most: float
    microseconds: float
    at_1970: int = 0


COUNTS = [
    Count(10_000, 80_000, 86_400 * MICROSECONDS, at_1970=25_569),  # a spreadsheet's days
    Count(1e8, 4.2e9, MICROSECONDS),
    Count(3e11, 4.2e12, 1_000),
    Count(3e14, 4.2e15, 1),
    Count(3e17, 4.2e18, 0.001),
]


class Reading(NamedTuple):
    instants: pl.Series  # null where a cell cannot be read
    lengths: pl.Series  # "1d", "1mo" or "1y" where a cell has no clock
    has_zone: pl.Series


def readings(cells: pl.Series, time_format: str | None = None) -> dict[str, Reading]:
    """The readings that fit most cells, by the order of day and month. Several are a question."""
    if time_format is not None and time_format not in ORDERS:
        return {time_format: by_pattern(cells, time_format)}
    parts = taken_apart(cells)
    days = tidy_days(parts["day"].unique())
    orders = [time_format] if time_format else likely_orders(days["tidy"])
    by_order = {order: read_days(days, order) for order in orders}
    fewest = min(one["start"].null_count() for one in by_order.values())
    best: dict[str, pl.DataFrame] = {}
    for order, one in by_order.items():
        if one["start"].null_count() == fewest and not any(map(one.equals, best.values())):
            best[order] = one
    return {order: put_together(parts, one) for order, one in best.items()}


def by_pattern(cells: pl.Series, pattern: str) -> Reading:
    instants = cells.str.strip_chars().str.to_datetime(pattern, time_unit="us", strict=False)
    has_clock = re.search(r"%[-_0]?[HIklRTXcrs+]", pattern)
    return Reading(
        instants.dt.replace_time_zone(None),
        pl.repeat(None if has_clock else "1d", len(cells), dtype=pl.String, eager=True),
        pl.repeat(pattern.endswith("z"), len(cells), eager=True),
    )


def taken_apart(cells: pl.Series) -> pl.DataFrame:
    """Each cell as a number that counts time, or else as a day, a clock and a zone."""
    cell = pl.col("cell")
    tidy = (
        cell.str.strip_chars()
        .str.to_lowercase()
        .str.replace(r"^(\d+)\.0$", "$1")
        .str.replace(COMPACT_CLOCK + r"([z+-].*|\.\d+z?)?$", "$1 $2:$3:$4$5")
        .str.replace(ZONE_IN_WORDS, "$1")
    )
    parts = (
        cells.to_frame("cell")
        .select(tidy)
        .with_columns(cell.str.extract_groups(CLOCK).struct.unnest(), counted=as_count(cell))
    )
    day = pl.coalesce(pl.col("before") + " " + pl.col("after"), cell)
    zones = {zone: offset_minutes(zone) for zone in parts["zone"].drop_nulls().unique()}
    offset = pl.col("zone").fill_null("").replace_strict(zones | {"": 0}, return_dtype=pl.Int64)
    return parts.select(
        "counted",
        day=pl.when(pl.col("counted").is_null()).then(day).otherwise(pl.lit("")),
        since_midnight=since_midnight() - offset * 60 * MICROSECONDS,
        has_clock=pl.col("hour").is_not_null(),
        has_zone=pl.col("zone").is_not_null(),
        is_serial_day=cell.str.contains(r"^\d{5}$"),
    )


def as_count(cell: pl.Expr) -> pl.Expr:
    number = cell.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    kinds = []
    for count in COUNTS:
        since_1970 = (number - count.at_1970) * count.microseconds
        if count.at_1970:  # a fraction of a day is good to about a millisecond
            since_1970 = (since_1970 / 1_000).round() * 1_000
        kinds.append(pl.when(number.is_between(count.least, count.most)).then(since_1970))
    return pl.coalesce(kinds).round().cast(pl.Int64).cast(INSTANT)


def since_midnight() -> pl.Expr:
    """In microseconds. Null for a clock that does not exist."""
    hour, minute = (pl.col(part).cast(pl.Int64, strict=False) for part in ("hour", "minute"))
    second = pl.col("second").fill_null("0").str.replace(",", ".").cast(pl.Float64, strict=False)
    half = pl.col("half")
    exists = (
        (hour <= pl.when(half.is_null()).then(23).otherwise(12)) & (minute < 60) & (second < 61)
    )
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    total = ((hour * 3600 + minute * 60 + second) * MICROSECONDS).round().cast(pl.Int64)
    return pl.when(pl.col("hour").is_null()).then(0).when(exists).then(total)


def offset_minutes(zone: str) -> int | None:
    if match := OFFSET.fullmatch(zone):
        sign, hours, minutes = match.groups(default="0")
        return int(f"{sign}1") * (60 * int(hours) + int(minutes))
    return 60 * ZONE_HOURS[zone] if zone in ZONE_HOURS else None


def tidy_days(days: pl.Series) -> pl.DataFrame:
    tidy = (
        days.str.replace_all(r"(\d)(?:st|nd|rd|th)\b", "$1")
        .str.replace_all(r"(\d)([a-z])", "$1 $2")
        .str.replace_all(r"([a-z])(\d)", "$1 $2")
        .str.replace_all(FILLER, " ")
        .str.replace(r"\bsept\b", "sep")
        .str.replace_all(r"[\s,./'年月日-]+", " ")
        .str.strip_chars()
    )
    return pl.DataFrame({"day": days, "tidy": tidy})


def likely_orders(days: pl.Series) -> list[str]:
    """A year of two digits is at the end that varies far less than the other, if one does."""
    short = days.filter(days.str.contains(r"^\d\d? \w+ \d\d?$")).str.split(" ")
    firsts, lasts = short.list.first().n_unique(), short.list.last().n_unique()
    if firsts > 2 * lasts:
        return ["day-first", "month-first"]
    # Under month-first, the first part is a month and may vary little too.
    return ["month-first", "year-first"] if lasts > 2 * firsts else list(ORDERS)


def read_days(days: pl.DataFrame, order: str) -> pl.DataFrame:
    tidy = pl.col("tidy")
    # Among fuller dates, a bare year is a fault and no date.
    written = days["tidy"].filter(days["tidy"] != "")
    are_years = 2 * written.str.contains(f"^{YEAR.shape}$").sum() > len(written)
    forms = [*PLAIN_FORMS, *ORDERS[order], *([YEAR] if are_years else [])]
    starts, lengths = [], []
    for form in forms:
        fitting = pl.when(tidy.str.contains(f"^{form.shape}$")).then(tidy)
        starts.append(fitting.str.to_date(form.pattern, strict=False))
        lengths.append(pl.when(fitting.is_not_null()).then(pl.lit(form.length)))
    start = pl.coalesce(starts).cast(INSTANT)
    # Databases write the years 1 and 9999 for "unknown".
    is_real = start.is_between(datetime(1000, 1, 1), datetime(2999, 1, 1))
    return days.select("day", start=pl.when(is_real).then(start), length=pl.coalesce(lengths))


def put_together(parts: pl.DataFrame, days: pl.DataFrame) -> Reading:
    written = pl.col("start") + pl.duration(microseconds="since_midnight")
    whole = parts.join(days, on="day", how="left", maintain_order="left").select(
        instant=pl.coalesce("counted", written),
        length=pl.when("is_serial_day")
        .then(pl.lit("1d"))
        .when(~pl.col("has_clock"))
        .then("length"),
    )
    return Reading(whole["instant"], whole["length"], parts["has_zone"])
