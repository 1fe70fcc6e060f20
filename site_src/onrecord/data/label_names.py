"""A file that gives names to label numbers."""

import json
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from onrecord.data.labels import INTEGER, each_label, label_key, tidy
from onrecord.data.reading.nested import cell_text
from onrecord.errors import InputError, listed
from onrecord.study.text_files import read_text

NUMBERED = re.compile(r'"?(\d+)"?\s*[\t,;:=]\s*"?(.*?)"?')


def read_label_names(path: Path) -> dict[str, str]:
    """Each name, by its number."""
    if not path.is_file():
        raise InputError(f"--label-names: {path} does not exist.")
    text = read_text(path)
    pairs = from_json(text) or from_lines(text)
    names = {number: tidy(name) for number, name in pairs}
    if not names or not all(map(INTEGER.fullmatch, names)) or "" in names.values():
        raise InputError(
            f"--label-names: {path} must have a name on each line, with no empty line between "
            "them, or a number and a name on each, or be JSON with a name for each number."
        )
    uses = Counter([*(number for number, _ in pairs), *(f" {label_key(n)}" for _, n in pairs)])
    if repeated := [one.strip() for one, count in uses.items() if count > 1]:
        raise InputError(f"--label-names: {path} repeats {listed(repeated)}.")
    return names


def from_json(text: str) -> list[tuple[str, str]]:
    """A list, a mapping in either direction, or a Hugging Face model's config.json."""
    value: Any = None
    with suppress(ValueError, RecursionError):
        value = json.loads(text)
    if isinstance(value, list):
        value = dict(enumerate(value))
    value = value.get("id2label", value) if isinstance(value, dict) else None
    if not isinstance(value, dict):
        return []
    pairs = [(str(key), cell_text(inner)) for key, inner in value.items()]
    is_by_number = all(INTEGER.fullmatch(key) for key, _ in pairs)
    return pairs if is_by_number else [(number, name) for name, number in pairs]


def from_lines(text: str) -> list[tuple[str, str]]:
    lines = [line.strip() for line in text.strip().splitlines()]
    numbered = [NUMBERED.fullmatch(line) for line in lines if line]
    if len(numbered) > 1 and all(numbered[1:]):  # the first may be a header
        return [(str(int(found[1])), found[2]) for found in numbered if found]
    return [(str(number), line) for number, line in enumerate(lines)]


def named(labels: pl.Series, names: dict[str, str], file: str) -> pl.Series:
    """`labels` has a list for each row."""
    given = each_label(labels).unique().sort()
    numbers = {label: str(int(tidy(label))) for label in given if INTEGER.fullmatch(tidy(label))}
    if not numbers:
        raise InputError(f"--label-names names numbers, and the labels are {listed(given, 5)}.")
    if unnamed := [number for number in numbers.values() if number not in names]:
        raise InputError(
            f"--label-names: {file} has no name for {listed(unnamed, 5)}. It names "
            f"{min(map(int, names))} to {max(map(int, names))}. To count from elsewhere than 0, "
            "put each number before its name, as in 1,joy."
        )
    by_label = {label: names[number] for label, number in numbers.items()}
    return labels.list.eval(pl.element().replace(by_label))
