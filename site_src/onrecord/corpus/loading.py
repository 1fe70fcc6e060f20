"""From a study's settings to its corpus, counting every row that is left out on the way."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from onrecord.arrays import Ints, Mask
from onrecord.corpus.columns import resolve_columns
from onrecord.corpus.corpus import Corpus, Texts, stratify
from onrecord.corpus.domains import read_domains
from onrecord.corpus.duplicates import Duplicates, find_duplicates
from onrecord.corpus.folds import FOLDS, merge_groups
from onrecord.corpus.identity import checked_ids, content_keys, ids_from_content
from onrecord.corpus.labels import (
    TOO_RARE,
    choose_positive,
    commonest_first,
    count_labels,
    merge_spellings,
    refuse_other_tasks,
    tidy,
)
from onrecord.corpus.reading.table import (
    FILE,
    FILENAME_LABEL,
    GIVEN_DOMAIN,
    GIVEN_LABEL,
    GIVEN_PART,
    Table,
)
from onrecord.corpus.sources import gather, text_columns
from onrecord.corpus.split import Splitter, supplied_test
from onrecord.corpus.tokens import tokenise
from onrecord.errors import InputError, listed
from onrecord.study.settings import Data
from onrecord.study.study import Study
from onrecord.wording import counted, joined, quoted

LABEL, ID, CONTENT = "\0class", "\0id", "\0content"


def load_corpus(study: Study) -> Corpus:
    table = gather(study)
    data = resolve_columns(table, study.settings.data)
    rows = Rows.prepare(table, data)
    rows.set_aside(rows.column(LABEL) == "", "with no label")
    labels = rows.column(LABEL)
    rows.set_aside(lacks_text(table, data.text), "with no text")
    if table.frame.is_empty():
        raise InputError(f"{table.name}: no row has both a text and a label.")
    where = f"{table.name}: column {data.label!r}" if data.label else table.name
    refuse_other_tasks(rows.column(LABEL), data.label in table.list_columns, where)
    while (corpus := assemble(study, rows, labels)) is None:
        pass
    return corpus


def lacks_text(table: Table, columns: list[str]) -> pl.Series:
    is_empty = table.frame.select(pl.all_horizontal(pl.col(columns) == "")).to_series()
    files = table.frame[FILE]
    filled = set(files.filter(~is_empty).unique())
    for file, rows in commonest_first(files.filter(is_empty)).items():
        if filled and file not in filled and rows >= FOLDS:
            raise InputError(
                f"{file} has no text under {listed(columns)}, as the other files do. "
                "Give every file the same header."
            )
    return is_empty


@dataclass
class Rows:
    """The table while rows are still being set aside."""

    table: Table
    data: Data
    ids_set_aside: pl.Series
    merged: list[list[str]]  # the spellings of one label
    untrained: list[str] = field(default_factory=list)  # classes that only the test set holds

    @classmethod
    def prepare(cls, table: Table, data: Data) -> "Rows":
        column = FILENAME_LABEL if data.label_from_filename else data.label
        labels, merged = merge_spellings(table.given_or_read(GIVEN_LABEL, column))
        texts = text_columns(table, data.text)
        content = pl.Series(CONTENT, content_keys(texts))
        frame = table.frame.with_columns(*texts, labels.alias(LABEL), content)
        if data.id:
            frame = frame.with_columns(checked_ids(table, data.id).alias(ID))
        # Copies of one text are ordered by all else, so that the file's order never matters.
        ties = [GIVEN_PART, data.split, ID, LABEL, GIVEN_DOMAIN, *sorted(table.columns)]
        order = dict.fromkeys(c for c in ties if c in frame.columns and c not in data.text)
        frame = frame.sort(CONTENT, *order)
        if not data.id:
            frame = frame.with_columns(ids_from_content(frame[CONTENT].to_numpy()).alias(ID))
        table.frame = frame
        return cls(table, data, pl.Series("id", [], pl.String), merged)

    def column(self, name: str) -> pl.Series:
        return self.table.frame[name]

    def set_aside(self, unfit: pl.Series | Mask, reason: str) -> bool:
        unfit = pl.Series(unfit)
        if count := int(unfit.sum()):
            self.table.notes.append(f"Set aside {counted(count, 'row')} {reason}.")
            self.ids_set_aside.append(self.column(ID).filter(unfit))
            self.table.frame = self.table.frame.filter(~unfit)
        return count > 0


def assemble(study: Study, rows: Rows, labels: pl.Series) -> Corpus | None:
    """The corpus, or None if some class had to be set aside first. `labels` are all those read."""
    table, data, notes = rows.table, rows.data, list[str]()
    counts = count_labels(rows.column(LABEL))
    classes = list(counts)
    if len(classes) < 2:
        raise InputError(
            f"{table.name}: a study needs two classes with at least {FOLDS} distinct texts each, "
            f"and this has {listed(classes) or 'none'}. " + " ".join(table.notes)
        )
    truth = rows.column(LABEL).cast(pl.Enum(classes)).to_physical().to_numpy().astype(np.int64)
    tokens = tokenise(table.frame[data.text], data.tokens or "words")
    duplicates = find_duplicates(tokens)
    groups = form_groups(rows, duplicates, notes)
    groups_per_class = np.bincount(np.unique(groups * len(classes) + truth) % len(classes))
    # Such a label may be someone's words in the wrong cell, so it is counted and never named.
    is_rare = groups_per_class < FOLDS
    rare = counted(int(is_rare.sum()), "label")
    if rows.set_aside(is_rare[truth], f"under {rare} that fewer than {FOLDS} groups have"):
        return None

    domain_names, domains = read_domains(table, data)
    ids, content = rows.column(ID).alias("id"), rows.column(CONTENT).to_numpy()
    supplied = supplied_test(table, data.split, notes)
    splitter = Splitter(study, ids, groups, stratify(truth, domains), content, supplied, notes)
    is_test, origin = splitter.split()
    is_dropped = ~is_test & (duplicates.copies_of(is_test) | np.isin(groups, groups[is_test]))
    check_split(is_test, is_dropped, origin)
    untaught = np.bincount(truth[~is_test & ~is_dropped], minlength=len(classes)) == 0
    if untaught.any() and not is_test.all():
        names = [classes[place] for place in np.flatnonzero(untaught)]
        rows.untrained += names
        which = counted(len(names), "class", "classes")
        rows.set_aside(untaught[truth], f"in {which} with no training rows ({listed(names, 5)})")
        return None
    if len(tested := np.unique(truth[is_test])) == 1:
        raise InputError(
            f"The test set ({origin}) holds only {classes[tested[0]]!r}, so it cannot show that "
            "a model tells classes apart. Give it rows of another class."
        )
    if dropped := int(is_dropped.sum()):
        notes.append(
            f"Dropped {counted(dropped, 'training row')} for nearly duplicating a test row or "
            "sharing its group."
        )
    positive = choose_positive(counts, data.positive)
    merges = [
        f"Merged the labels {joined(map(quoted, spellings))}."
        for spellings in rows.merged
        if tidy(spellings[0]) in classes
    ]
    others = [c for c in table.columns if c not in {*data.text, data.label, data.id, data.split}]
    other_columns = pl.DataFrame([table.frame[name].str.strip_chars() for name in others])
    return Corpus(
        settings=data.model_copy(
            update={"positive": None if positive is None else classes[positive]}
        ),
        ids=ids,
        texts=Texts(table.frame[data.text], tokens, domains, other_columns),
        content=content,
        classes=classes,
        positive=positive,
        truth=truth,
        domain_names=domain_names,
        duplicates=duplicates,
        groups=groups,
        is_test=is_test,
        is_dropped=is_dropped,
        split_origin=origin,
        seed=study.settings.seed,
        labels_read=count_shown(labels, classes + rows.untrained),
        ids_set_aside=rows.ids_set_aside,
        notes=merges[:10] + table.notes + notes,
    )


def count_shown(labels: pl.Series, shown: list[str]) -> dict[str, int]:
    counts = count_labels(labels.filter(labels.is_in(shown)))
    hidden = len(labels) - sum(counts.values())
    return counts | ({TOO_RARE: hidden} if hidden else {})


def form_groups(rows: Rows, duplicates: Duplicates, notes: list[str]) -> Ints:
    groups = duplicates.clusters()
    if rows.data.group:
        values = rows.column(rows.data.group).str.strip_chars().replace("", None)
        named = values.rank("dense").cast(pl.Int64).fill_null(0).to_numpy()
        named = np.where(named > 0, named, -1 - groups)  # a blank joins nobody
        groups = merge_groups(groups, named)
        largest_named = np.unique(named, return_counts=True)[1].max()
        if np.bincount(groups).max() > max(2 * largest_named, len(groups) / (2 * FOLDS)):
            groups = merge_groups(named)
            notes.append(
                "Shared texts would chain many groups into one, so groups were not merged; "
                "training copies of test rows are dropped instead."
            )
    largest = np.bincount(groups).max()
    if largest > len(groups) / 2 and len(groups) >= 2 * FOLDS:
        cause = f"share one value of {rows.data.group!r} or " if rows.data.group else ""
        raise InputError(
            f"{rows.table.name}: {largest:,} of {len(groups):,} rows {cause}are copies of one "
            "text, so no fair split exists. Check the --text and --group columns."
        )
    return groups


def check_split(is_test: Mask, is_dropped: Mask, origin: str) -> None:
    if not is_test.any():
        raise InputError(
            f"The test set ({origin}) holds no row of the data. Check that the ids match."
        )
    if is_dropped.any() and (is_test | is_dropped).all():
        raise InputError(
            f"Every training row duplicates a row of the test set ({origin}) or shares its "
            "group, so nothing is left to train on."
        )
