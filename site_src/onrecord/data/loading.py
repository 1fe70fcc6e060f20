"""From a study's settings to its dataset, counting every row that is left out on the way."""

import numpy as np
import polars as pl

from onrecord.arrays import Ints, Mask
from onrecord.data import labels
from onrecord.data.columns import resolve_columns
from onrecord.data.dataset import MIN_CLASS_GROUPS, Dataset
from onrecord.data.date_columns import other_dates, read_times
from onrecord.data.domains import read_domains
from onrecord.data.groups import form_groups
from onrecord.data.label_columns import read_label_columns
from onrecord.data.label_names import named, read_label_names
from onrecord.data.reading.table import GIVEN_DOMAIN, GIVEN_PART, ITEMS_OF
from onrecord.data.row_ids import checked_ids, content_keys, ids_from_content, row_hashes
from onrecord.data.sources import gather, lacks_text, supplied_parts, text_columns
from onrecord.errors import InputError, listed
from onrecord.study.study import Study
from onrecord.target import Target
from onrecord.text.duplicates import find_duplicates
from onrecord.text.texts import Texts
from onrecord.text.tokens import tokenise
from onrecord.wording import counted, joined, quoted

LABELS, ID, CONTENT = "\0classes", "\0id", "\0content"


class Loader:
    """Holds the table while rows are still being set aside."""

    def __init__(self, study: Study) -> None:
        self.table = table = gather(study)
        self.settings = data = resolve_columns(table, study.settings.data)
        self.ids_set_aside = pl.Series("id", [], pl.String)
        self.untrained: list[str] = []
        self.labels_set_aside: list[str] = []
        self.label_names = (
            read_label_names(study.path(data.label_names)) if data.label_names else {}
        )
        where = (
            f"{table.name}: column {data.label!r}" if isinstance(data.label, str) else table.name
        )
        table.frame = self.in_order_with_ids(self.read_labels(where))

        self.set_aside(table.frame[LABELS].is_null(), self.unlabelled)
        self.labels_read = table.frame[LABELS]
        self.set_aside(lacks_text(table, data.text), "with no text")
        if table.frame.is_empty():
            raise InputError(f"{table.name}: no row has both a text and a label.")
        refuse = labels.refuse_too_many_labels if self.is_multilabel else labels.refuse_other_tasks
        refuse(labels.each_label(table.frame[LABELS]), where)

    def read_labels(self, where: str) -> pl.Series:
        """A list for each row, or null if it was not labelled. This settles the kind of task."""
        table, data = self.table, self.settings
        given = read_label_columns(table, data, where)
        table.frame = table.frame.drop(ITEMS_OF + name for name in table.list_columns)
        lists = given.lists
        if data.label_names:
            lists = named(lists, self.label_names, data.label_names)
        lists, self.spellings = labels.merge_spellings_in(lists)
        sizes = lists.list.len()
        with_several, with_none = int((sizes > 1).sum()), int((sizes == 0).sum())
        self.is_multilabel = bool(with_several or (with_none and given.allows_none))
        self.settings = data.model_copy(update={"label_separator": given.separator})
        if not self.is_multilabel:
            self.unlabelled = "with no label"
            if with_none:
                table.notes.append(
                    f"No row has two labels, so {counted(with_none, 'empty list')} counted as "
                    "unlabelled. If no label applies to those, give --label-separator '|'."
                )
            return pl.select(pl.when(sizes > 0).then(lists)).to_series()
        if data.positive is not None:
            raise InputError(f"--positive needs two classes, and {where} has several to a text.")
        self.unlabelled = "whose labels are missing"
        table.notes.append(
            f"Read several labels to a text, from {given.form}: {counted(with_several, 'row')} "
            f"with more than one, and {with_none:,} with none."
        )
        return lists

    def in_order_with_ids(self, given: pl.Series) -> pl.DataFrame:
        table, data = self.table, self.settings
        texts = text_columns(table, data.text)
        content = pl.Series(CONTENT, content_keys(texts))
        frame = table.frame.with_columns(*texts, given.alias(LABELS), content)
        if data.id:
            frame = frame.with_columns(checked_ids(table, data.id).alias(ID))
        # Copies of one text are ordered by all else, so that the file's order never matters.
        ties = [GIVEN_PART, data.split, ID, LABELS, GIVEN_DOMAIN, *sorted(table.columns)]
        order = dict.fromkeys(c for c in ties if c in frame.columns and c not in data.text)
        frame = frame.sort(CONTENT, *order)
        if data.id:
            return frame
        return frame.with_columns(ids_from_content(frame[CONTENT].to_numpy()).alias(ID))

    def set_aside(self, unfit: pl.Series | Mask, reason: str) -> None:
        unfit = pl.Series(unfit)
        if count := int(unfit.sum()):
            self.table.notes.append(f"Set aside {counted(count, 'row')} {reason}.")
            self.ids_set_aside.append(self.table.frame[ID].filter(unfit))
            self.table.frame = self.table.frame.filter(~unfit)

    def has_any(self, names: list[str]) -> pl.Series:
        return self.table.frame[LABELS].list.eval(pl.element().is_in(names)).list.any()

    def take_off(self, names: list[str], which: str) -> None:
        """Set aside some of several labels. Their rows still show what the others do."""
        rows = counted(int(self.has_any(names).sum()), "row")
        self.table.notes.append(
            f"Set aside {counted(len(names), 'label')} {which}, on {rows}. The rows stay."
        )
        self.labels_set_aside += names
        kept = pl.col(LABELS).list.filter(~pl.element().is_in(names))
        self.table.frame = self.table.frame.with_columns(kept)

    def set_aside_untrained(self, classes: list[str]) -> None:
        self.untrained += classes
        which = f"with no training rows ({listed(classes, 5)})"
        if self.is_multilabel:
            self.take_off(classes, which)
        else:
            reason = f"in {counted(len(classes), 'class', 'classes')} {which}"
            self.set_aside(self.has_any(classes), reason)

    def set_aside_rare(self, groups: Ints) -> None:
        """Such a label may be someone's words in the wrong cell, so it is never named."""
        pairs = pl.DataFrame({"label": self.table.frame[LABELS], "group": groups}).explode("label")
        spread = labels.commonest_first(pairs.drop_nulls().unique()["label"])
        rare = [label for label, count in spread.items() if count < MIN_CLASS_GROUPS]
        which = f"that fewer than {MIN_CLASS_GROUPS} groups have"
        if rare and self.is_multilabel:
            self.take_off(rare, which)
        elif rare:
            self.set_aside(self.has_any(rare), f"under {counted(len(rare), 'label')} {which}")

    def class_counts(self) -> dict[str, int]:
        table = self.table
        counts = labels.count_labels(labels.each_label(table.frame[LABELS]))
        universal = [label for label, rows in counts.items() if rows == len(table.frame)]
        if self.is_multilabel and universal and len(table.frame) >= MIN_CLASS_GROUPS:
            self.untrained += universal
            self.take_off(universal, f"that every row has ({listed(universal, 5)})")
            return self.class_counts()
        if len(counts) < 2:
            raise InputError(
                f"{table.name}: a study needs two {'labels' if self.is_multilabel else 'classes'} "
                f"with at least {MIN_CLASS_GROUPS} distinct texts each, and this has "
                f"{listed(counts) or 'none'}. " + " ".join(table.notes)
            )
        return counts

    def truth(self, classes: list[str]) -> Ints:
        lists = self.table.frame[LABELS]
        places = labels.each_label(lists).cast(pl.Enum(classes)).to_physical().to_numpy()
        if not self.is_multilabel:
            return places.astype(np.int64)
        matrix = np.zeros((len(lists), len(classes)), dtype=np.int8)
        matrix[np.repeat(np.arange(len(lists)), lists.list.len().to_numpy()), places] = 1
        return matrix

    def dataset(self) -> Dataset:
        table, data, frame, notes = self.table, self.settings, self.table.frame, list[str]()
        self.class_counts()  # refuses too few, before any costly work
        tokens = tokenise(frame[data.text], data.tokens or "words")
        duplicates = find_duplicates(tokens)
        groups = form_groups(
            duplicates.clusters(), frame[data.group] if data.group else None, notes
        )
        self.refuse_giant_group(groups)
        self.set_aside_rare(groups)
        if len(table.frame) < len(frame):
            return self.dataset()

        counts = self.class_counts()
        classes = list(counts)
        positive = None if self.is_multilabel else labels.choose_positive(counts, data.positive)
        target = Target(classes, positive, self.is_multilabel)
        shown = labels.count_shown(labels.each_label(self.labels_read), classes + self.untrained)
        if self.is_multilabel:
            shown.pop(labels.TOO_RARE, None)  # it would not be a count of rows
        domain_names, domains = read_domains(table, data)
        roles = {*data.text, *data.label_columns, data.id, data.split, data.time}
        others = [frame[name].str.strip_chars() for name in table.columns if name not in roles]
        dates = read_times(table, data, notes) | other_dates(others)
        merges = [
            f"Merged the labels {joined(map(quoted, spellings))}."
            for spellings in self.spellings
            if labels.tidy(spellings[0]) in classes
        ]
        return Dataset(
            settings=data.model_copy(update={"positive": target.positive_label}),
            ids=frame[ID].alias("id"),
            content=frame[CONTENT].to_numpy(),
            hashes=row_hashes(frame[data.text], frame[CONTENT].to_numpy()),
            texts=Texts(frame[data.text], tokens, domains, pl.DataFrame(others)),
            target=target,
            truth=self.truth(classes),
            domain_names=domain_names,
            duplicates=duplicates,
            groups=groups,
            parts=supplied_parts(table, data.split),
            dates=dates,
            rows_read=len(self.labels_read),
            labels_read=shown,
            ids_set_aside=self.ids_set_aside,
            notes=merges[:10] + table.notes + notes,
            labels_set_aside=self.labels_set_aside,
            label_names=self.label_names,
        )

    def refuse_giant_group(self, groups: Ints) -> None:
        largest, column = np.bincount(groups).max(), self.settings.group
        if largest > len(groups) / 2 and len(groups) >= 2 * MIN_CLASS_GROUPS:
            cause = f"share one value of {column!r} or " if column else ""
            raise InputError(
                f"{self.table.name}: {largest:,} of {len(groups):,} rows {cause}are copies of one "
                "text, so no fair split exists. Check the --text and --group columns."
            )
