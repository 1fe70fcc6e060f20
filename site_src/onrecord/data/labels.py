"""From the values in a label column to a fixed list of classes."""

import re
import unicodedata
from collections import defaultdict

import polars as pl

from onrecord.arrays import Ints
from onrecord.data.dataset import MIN_CLASS_GROUPS
from onrecord.data.label_cells import joined_cell
from onrecord.errors import InputError, listed, suggestion
from onrecord.limits import MAX_CLASSES, MAX_LABELS
from onrecord.results import LABEL_SEPARATOR
from onrecord.stats.labelling import is_multilabel, names_of

POSITIVE_NAMES = ("1", "+1", "true", "yes", "pos", "positive")
TOO_RARE = "(too rare to be a class)"
MOST_CODES = 30  # fractions such as 1.1 are codes if they are this few, and each is used often
SPLIT_HINT = "If a cell holds several labels, give --label-separator."
INTEGER = re.compile(r"[-+]?\d+")
FRACTION = re.compile(r"[-+]?\d*[.,]\d+(e[-+]?\d+)?")


def tidy(label: str) -> str:
    return re.sub(r"^([-+]?\d+)(?:\.0+|,0)$", r"\1", unicodedata.normalize("NFC", label).strip())


def label_key(label: str) -> str:
    """Equal for labels that differ only in case, padding or a trailing .0."""
    return tidy(label).casefold()


def commonest_first(values: pl.Series) -> dict[str, int]:
    counts = values.alias("value").value_counts().iter_rows()
    return dict(sorted(counts, key=lambda row: (-row[1], row[0])))


def merge_spellings(labels: pl.Series) -> tuple[pl.Series, list[list[str]]]:
    """The labels in their commonest spelling, and each set of spellings that was merged."""
    counts = commonest_first(labels)
    spellings: dict[str, list[str]] = defaultdict(list)
    for label in counts:
        spellings[label_key(label)].append(label)
    chosen = {label: tidy(same[0]) for same in spellings.values() for label in same}
    merged = [same for key, same in spellings.items() if key and len(same) > 1]
    return labels.replace_strict(chosen, return_dtype=pl.String), merged


def each_label(lists: pl.Series) -> pl.Series:
    """All the rows' labels, end to end."""
    return lists.explode().drop_nulls()


def merge_spellings_in(lists: pl.Series) -> tuple[pl.Series, list[list[str]]]:
    """As `merge_spellings`, for a list of labels in each row. They come sorted, each once."""
    typed = each_label(lists)
    merged, spellings = merge_spellings(typed)
    pairs = pl.DataFrame([typed.alias("typed"), merged.alias("merged")]).unique()
    chosen = pl.element().replace(pairs["typed"], pairs["merged"]).replace("", None)
    return lists.list.eval(chosen).list.drop_nulls().list.unique().list.sort(), spellings


def in_order(labels: list[str]) -> list[str]:
    if all(map(INTEGER.fullmatch, labels)):
        return sorted(labels, key=lambda label: (int(label), label))
    return sorted(labels, key=str.casefold)


def count_labels(labels: pl.Series) -> dict[str, int]:
    counts = commonest_first(labels)
    return {label: counts[label] for label in in_order(list(counts))}


def count_shown(labels: pl.Series, shown: list[str]) -> dict[str, int]:
    counts = count_labels(labels.filter(labels.is_in(shown)))
    hidden = len(labels) - sum(counts.values())
    return counts | ({TOO_RARE: hidden} if hidden else {})


def refuse_other_tasks(labels: pl.Series, where: str) -> None:
    """A regression would otherwise pass for a great many classes."""
    values = labels.unique().sort().to_list()
    fractions = [value for value in values if FRACTION.fullmatch(value)]
    are_numbers = all(FRACTION.fullmatch(v) or INTEGER.fullmatch(v) for v in values)
    are_codes = len(values) <= min(MOST_CODES, len(labels) / (2 * MIN_CLASS_GROUPS))
    if fractions and are_numbers and not are_codes:
        raise InputError(
            f"{where} holds fractions such as {fractions[0]}, a continuous target. "
            "onrecord classifies: bin the values into classes, or name another --label."
            + (f" {SPLIT_HINT}" if "," in fractions[0] else "")
        )
    if len(values) > 10 and 2 * len(values) > len(labels):
        raise InputError(
            f"{where} has {len(values):,} different values in {len(labels):,} rows, so it is "
            "an id or a continuous target, not a set of classes. Name another --label. "
            + SPLIT_HINT
        )
    if len(values) > MAX_CLASSES:
        raise InputError(
            f"{where} has {len(values):,} classes; the limit is {MAX_CLASSES:,}. {SPLIT_HINT}"
        )


def refuse_too_many_labels(labels: pl.Series, where: str) -> None:
    """Rare ones will be set aside, so they do not count."""
    common = int((labels.unique_counts() >= MIN_CLASS_GROUPS).sum())
    if common > MAX_LABELS:
        raise InputError(
            f"{where} has {common:,} labels on {MIN_CLASS_GROUPS} rows or more; the limit is "
            f"{MAX_LABELS:,}. Keep the commonest, or merge some."
        )


def label_cells(labels: Ints, classes: list[str], separator: str = LABEL_SEPARATOR) -> pl.Series:
    """Each row's labels in one cell, which is empty if it has none."""
    if not is_multilabel(labels):
        return pl.Series("label", [*classes, None])[labels]
    cells = [joined_cell(names_of(row, classes), separator) or None for row in labels]
    return pl.Series("label", cells, pl.String)


def choose_positive(counts: dict[str, int], named: str | None) -> int | None:
    classes = list(counts)
    identities = [label_key(label) for label in classes]
    if len(classes) > 2:
        if named is not None:
            raise InputError(f"--positive needs two classes, and there are {listed(classes)}.")
        return None
    if named is not None:
        if label_key(named) not in identities:
            hint = suggestion(named, classes)
            raise InputError(f"--positive: there is no class {named!r}. {hint}")
        return identities.index(label_key(named))
    for name in POSITIVE_NAMES:
        if name in identities:
            return identities.index(name)
    return 0 if counts[classes[0]] < counts[classes[1]] else 1
