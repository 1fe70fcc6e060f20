"""The labels in one cell: a printed list, or values joined by a separator."""

import ast
import csv
import json
import re
from collections.abc import Sequence
from contextlib import suppress

from onrecord.data.reading.nested import cell_text, choices_or

SEPARATORS = ("|", ";", "#", ",")  # a comma comes last, since names often hold one
BRACKETED = re.compile(r"\[.*\]|\{.*\}|\(.*\)|set\(\)", re.DOTALL)
QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
ITEM = re.compile(rf"{QUOTED}|[-+]?\d+(?:\.\d*)?(?![\d.])|True|False")
NUMPY_SCALAR = re.compile(rf"np\.\w+\(({ITEM.pattern})\)")
ITEMS = re.compile(rf"(?:(?:{ITEM.pattern})[\s,]*)*")
STAND_IN = "\x1f"  # for the separator, since `csv` takes only one character, and no line break
ABSTAINED = "abstained"  # a column, since an empty cell of labels already says that none applies
YES = ("1", "true", "yes", "y", "t", "x", "✓", "✔")
NO = ("0", "false", "no", "n", "f")


def printed_list(cell: str) -> list[str] | None:
    """As JSON, Python, NumPy or Label Studio's CSV print one. None for any other cell."""
    if not BRACKETED.fullmatch(cell := cell.strip()):
        return None
    with suppress(ValueError, RecursionError):
        value = choices_or(json.loads(cell, parse_int=str, parse_float=str))
        if isinstance(value, list):
            return list(map(cell_text, value))
    inner = "" if cell == "set()" else NUMPY_SCALAR.sub(r"\1", cell[1:-1]).strip()
    is_aside = cell.startswith("(") and inner and "," not in inner  # (1) is no tuple
    if is_aside or not ITEMS.fullmatch(inner):
        return None
    with suppress(ValueError, SyntaxError):
        return [cell_text(ast.literal_eval(item)) for item in ITEM.findall(inner)]
    return None


def bracketed_list(cell: str) -> list[str] | None:
    """Also with no quotes, as Spark prints `[a, b]` and PostgreSQL `{a,b}`."""
    found, cell = printed_list(cell), cell.strip()
    is_unquoted = found is None and cell[:1] + cell[-1:] in ("[]", "{}") and '":' not in cell
    return split_cell(cell[1:-1], ",") if is_unquoted else found


def split_cell(cell: str, separator: str) -> list[str]:
    """As in CSV, double quotes keep whole a label that holds the separator."""
    parts = cell.split(separator)
    if '"' in cell:
        with suppress(csv.Error):
            line = cell.replace(separator, STAND_IN)
            fields = next(csv.reader([line], delimiter=STAND_IN, skipinitialspace=True))
            parts = [field.replace(STAND_IN, separator) for field in fields]
    return [part.strip() for part in parts if part.strip()]


def joined_cell(labels: Sequence[str], separator: str) -> str:
    """What `split_cell` reads back."""
    return separator.join(
        '"' + label.replace('"', '""') + '"' if separator in label or label[0] == '"' else label
        for label in labels
    )


def are_indicators(lists: Sequence[Sequence[str]]) -> bool:
    """Whether each list has a yes or a no for every label, as [0, 1, 1] does."""
    items = {re.sub(r"\.0*$", "", item).lower() for one in lists for item in one}
    lengths = set(map(len, lists))
    return len(lengths) == 1 and min(lengths) > 1 and items <= {"0", "1", "true", "false"}


def numbers_indicated(indicators: Sequence[str]) -> list[str]:
    return [str(place) for place, item in enumerate(indicators) if item[0] in "1tT"]
