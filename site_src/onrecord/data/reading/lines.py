"""A text on each line, bare or with fastText's labels."""

import csv
import re

import polars as pl

from onrecord.data.reading.delimited import DIALECT_SAMPLE, LINE_BREAK, first_line
from onrecord.data.reading.options import ReadOptions
from onrecord.data.reading.table import FILE, ROW, Table, from_rows, make_table

FASTTEXT_LABEL = re.compile(r'(?<![^\s"])__label__([^\s,;"]+)(?:\s+,(?=\s))?(?:\s+|$)')
DOCCANO_COMMENT = " __comment__"


def sample_lines(text: str) -> list[str]:
    lines = LINE_BREAK.split(text[:DIALECT_SAMPLE])
    whole = lines if len(text) <= DIALECT_SAMPLE else lines[:-1] or lines
    return [line for line in whole if line.strip()]


def is_delimited(text: str, options: ReadOptions) -> bool:
    """Whether the user says so, or a header does."""
    if options.delimiter or options.header:
        return True
    cells = [cell.strip(' "') for cell in re.split(r"[,;|\t]", first_line(text))]
    names = sum(map(options.is_column_name, cells))
    return names > 1 or (names == 1 and all(len(cell.split()) == 1 for cell in cells))


def is_table(text: str, options: ReadOptions) -> bool:
    """Prose has commas in it too, so it takes a header, or a tab on every line."""
    return is_delimited(text, options) or all("\t" in line.strip() for line in sample_lines(text))


def is_fasttext(text: str, options: ReadOptions) -> bool:
    if is_delimited(text, options):
        return False
    lines = sample_lines(text)
    return 2 * sum(bool(FASTTEXT_LABEL.search(line)) for line in lines) > len(lines)


def read_lines(text: str, name: str, options: ReadOptions) -> Table:
    lines = LINE_BREAK.split(text.rstrip("\r\n"))
    keeps_all = options.keeps_empty_rows
    numbers = [n for n, line in enumerate(lines, start=1) if line.strip() or keeps_all]
    frame = pl.DataFrame({"text": [lines[n - 1] for n in numbers]}, {"text": pl.String})
    table = make_table(frame, name, numbers)
    table.note("skipped {}", len(lines) - len(numbers), "empty line")
    return table


def read_fasttext(text: str, name: str, options: ReadOptions) -> Table:
    lines = read_lines(text, name, options)
    table = from_rows(map(fasttext_row, lines.frame["text"]), name)
    table.frame = lines.frame.with_columns(*table.frame.drop(FILE, ROW))
    table.notes, table.label_columns = lines.notes, {"label"}
    return table


def fasttext_row(line: str) -> dict[str, object]:
    """As in fastText, a label may stand anywhere in the line."""
    if line.startswith('"__label__'):  # a CSV writer quotes a line that holds a comma
        line = next(csv.reader([line]))[0]
    labels = list(dict.fromkeys(FASTTEXT_LABEL.findall(line)))
    return {"text": FASTTEXT_LABEL.sub("", line).partition(DOCCANO_COMMENT)[0], "label": labels}
