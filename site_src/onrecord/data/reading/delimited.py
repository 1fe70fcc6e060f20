"""Delimited text as rows of cells. The plain reading stands unless it fails."""

import csv
import io
import re
from dataclasses import dataclass, replace

lazy from clevercsv.consistency import ConsistencyDetector
lazy from clevercsv.dialect import SimpleDialect

from onrecord.data.reading.grid import usual_width
from onrecord.data.reading.header import Row
from onrecord.data.reading.options import ReadOptions
from onrecord.data.reading.profiles import profile_rows
from onrecord.errors import InputError

DELIMITERS = (",", "\t", ";", "|")
QUOTES = {"double": '"', "single": "'", "none": None}
DIALECT_SAMPLE = 40_000
LINE_BREAK = re.compile(r"\r\n?|\n")
# Noncharacters, which no real text holds, stand in for what the csv module cannot be told about.
HIDDEN_BREAK, LONG_DELIMITER, NO_DELIMITER = "\ufdee", "\ufdef", "\ufded"


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str | None = '"'
    escape: str | None = None
    one_line_ending: bool = False  # other line breaks than the file's commonest are part of a text

    def parse(self, text: str, name: str) -> list[Row]:
        is_long = len(self.delimiter) > 1
        text = text.replace(self.delimiter, LONG_DELIMITER) if is_long else text
        text = hide_odd_breaks(text) if self.one_line_ending else text
        csv.field_size_limit(2**31 - 1)
        reader = csv.reader(
            io.StringIO(text, newline=""),
            delimiter=LONG_DELIMITER if is_long else self.delimiter,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=True,
            strict=True,
        )
        rows, line = [], 1
        try:
            for cells in reader:
                rows.append(Row(line, cells))
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{name}, row {line}: a quoted text does not end where it should ({error}). "
                "The file may be cut short; a quote inside a quoted text must be doubled. "
                "If no text is quoted, give --quote none."
            ) from error
        if is_long or self.one_line_ending:
            restored = str.maketrans({HIDDEN_BREAK: "\n", LONG_DELIMITER: self.delimiter})
            return [Row(n, [cell.translate(restored) for cell in cells]) for n, cells in rows]
        return rows


def hide_odd_breaks(text: str) -> str:
    breaks = LINE_BREAK.findall(text)
    usual = max(("\n", "\r\n", "\r"), key=breaks.count)
    return LINE_BREAK.sub(lambda found: usual if found[0] == usual else HIDDEN_BREAK, text)


def delimited_rows(text: str, name: str, options: ReadOptions) -> list[Row]:
    if not text.strip():
        raise InputError(f"{name} is empty.")
    plain, *others = dialects(text, options)
    try:
        rows = plain.parse(text, name)
    except InputError:
        if (rows_otherwise := best_of(others, text, name, text.count("\n") // 100)) is None:
            raise
        return rows_otherwise
    if misfits := count_misfits(rows):
        if rows_otherwise := best_of(others, text, name, misfits - 1):
            return rows_otherwise
        if options.delimiter is None and options.is_column_name(first_line(text).strip('"')):
            return one_column(text, name)
    if options.quote is None and plain.quote:
        refuse_swallowed_rows(rows, text, name, plain)
    return rows


def first_line(text: str) -> str:
    return LINE_BREAK.split(text[:DIALECT_SAMPLE].lstrip("\r\n"), maxsplit=1)[0]


def one_column(text: str, name: str) -> list[Row]:
    """Under a lone column name, a comma is part of the text."""
    try:
        return Dialect(NO_DELIMITER).parse(text, name)
    except InputError:
        return Dialect(NO_DELIMITER, None).parse(text, name)


def dialects(text: str, options: ReadOptions) -> list[Dialect]:
    """The plain reading, and then those to try if it fails."""
    delimiter = options.delimiter or sniff_delimiter(text)
    cells = [cell.strip() for cell in first_line(text).split(delimiter) if cell.strip()]
    quotes: list[str | None] = ['"', None, "'"]
    for quote in "\"'":
        if len(cells) > 1 and all(re.fullmatch(f"{quote}.*{quote}", cell) for cell in cells):
            quotes = [quote]
    if options.quote:
        quotes = [QUOTES[options.quote]]
    found = []
    for mark in quotes:
        found.append(Dialect(delimiter, mark))
        if mark and "\\" in text:
            found.append(Dialect(delimiter, mark, escape="\\"))
    if "\r" in text:
        found += [replace(dialect, one_line_ending=True) for dialect in found]
    return [dialect for dialect in found if dialect.quote != delimiter]


def sniff_delimiter(text: str) -> str:
    # Its sniffer would also weigh escape characters, and finds them in ordinary texts.
    candidates = [SimpleDialect(one, quote, "") for one in DELIMITERS for quote in ('"', "", "'")]
    sample = text[: text.find("\n", DIALECT_SAMPLE) + 1 or 4 * DIALECT_SAMPLE]
    scores = ConsistencyDetector().compute_consistency_scores(sample, candidates)
    return str(max(candidates, key=lambda dialect: scores[dialect].P).delimiter)


def count_misfits(rows: list[Row]) -> int:
    """Rows of another width than the table's, apart from any titles above it."""
    width = usual_width(rows)
    widths = [len(row.cells) for row in rows if row.cells]
    return sum(other != width for other in widths[widths.index(width) :])


def best_of(dialects: list[Dialect], text: str, name: str, most_misfits: int) -> list[Row] | None:
    best = None
    for dialect in dialects:
        if most_misfits < 0:
            break
        try:
            rows = dialect.parse(text, name)
        except InputError:
            continue
        if (misfits := count_misfits(rows)) <= most_misfits:
            best, most_misfits = rows, misfits - 1
    return best


def refuse_swallowed_rows(rows: list[Row], text: str, name: str, plain: Dialect) -> None:
    """In a file that quotes nothing, two stray quotes make one text of all the rows between."""
    width = usual_width(rows)
    suspects = [r for r in rows if any("\n" in c and plain.delimiter in c for c in r.cells)]
    if width < 2 or not suspects:
        return
    columns = profile_rows([row.cells for row in rows], width)

    def is_a_row(line: str) -> bool:
        cells = line.split(plain.delimiter)
        return len(cells) == width and not any(
            column.is_unlike(cell) or (column.filled == 1 and not cell)
            for cell, column in zip(cells, columns, strict=True)
            if column.repeats or column.kind != "prose"
        )

    for row in suspects:
        lines = filter(None, LINE_BREAK.split(plain.delimiter.join(row.cells)))
        if not all(map(is_a_row, lines)):
            continue
        if best_of([replace(plain, quote=None)], text, name, count_misfits(rows)):
            raise InputError(
                f"{name}, row {row.number}: a quote opens here and closes on a later line, and "
                "the lines between look like rows. Give --quote none if they are rows, or "
                "--quote double (or single) if they are one text."
            )
        return
