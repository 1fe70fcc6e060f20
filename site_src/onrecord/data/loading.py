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
from onrecord.data.reading.table import FILENAME_LABEL, GIVEN_DOMAIN, GIVEN_LABEL, GIVEN_PART
from onrecord.data.row_ids import checked_ids, content_keys, ids_from_content, row_hashes
from onrecord.data.sources import gather, lacks_text, supplied_parts, text_columns
from onrecord.errors import InputError, listed
from onrecord.study.study import Study
from onrecord.target import Target
from onrecord.text.duplicates import find_duplicates
from onrecord.text.texts import Texts
from onrecord.text.tokens import tokenise
from onrecord.wording import counted, joined, quoted

LABEL, ID, CONTENT = "\0class", "\0id", "\0content"


class Loader:
    """Holds the table while rows are still being set aside."""

    def __init__(self, study: Study) -> None:
        self.table = table = gather(study)
        self.settings = data = resolve_columns(table, study.settings.data)
        self.ids_set_aside = pl.Series("id", [], pl.String)
        self.untrained: list[str] = []
        column = FILENAME_LABEL if data.label_from_filename else data.label
        given, self.spellings = labels.merge_spellings(table.given_or_read(GIVEN_LABEL, column))
        table.frame = self.in_order_with_ids(given)

        self.set_aside(table.frame[LABEL] == "", "with no label")
        self.labels_read = table.frame[LABEL]
        self.set_aside(lacks_text(table, data.text), "with no text")
        if table.frame.is_empty():
            raise InputError(f"{table.name}: no row has both a text and a label.")
        where = f"{table.name}: column {data.label!r}" if data.label else table.name
        labels.refuse_other_tasks(table.frame[LABEL], data.label in table.list_columns, where)

    def in_order_with_ids(self, given: pl.Series) -> pl.DataFrame:
        table, data = self.table, self.settings
        texts = text_columns(table, data.text)
        content = pl.Series(CONTENT, content_keys(texts))
        frame = table.frame.with_columns(*texts, given.alias(LABEL), content)
        if data.id:
            frame = frame.with_columns(checked_ids(table, data.id).alias(ID))
        # Copies of one text are ordered by all else, so that the file's order never matters.
        ties = [GIVEN_PART, data.split, ID, LABEL, GIVEN_DOMAIN, *sorted(table.columns)]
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

    def set_aside_untrained(self, classes: list[str]) -> None:
        self.untrained += classes
        which = counted(len(classes), "class", "classes")
        reason = f"in {which} with no training rows ({listed(classes, 5)})"
        self.set_aside(self.table.frame[LABEL].is_in(classes), reason)

    def dataset(self) -> Dataset:
        table, data, frame, notes = self.table, self.settings, self.table.frame, list[str]()
        counts = labels.count_labels(frame[LABEL])
        classes = list(counts)
        if len(classes) < 2:
            raise InputError(
                f"{table.name}: a study needs two classes with at least {MIN_CLASS_GROUPS} "
                f"distinct texts each, and this has {listed(classes) or 'none'}. "
                + " ".join(table.notes)
            )
        truth = frame[LABEL].cast(pl.Enum(classes)).to_physical().to_numpy().astype(np.int64)
        tokens = tokenise(frame[data.text], data.tokens or "words")
        duplicates = find_duplicates(tokens)
        groups = form_groups(
            duplicates.clusters(), frame[data.group] if data.group else None, notes
        )
        self.refuse_giant_group(groups)
        groups_per_class = np.bincount(np.unique(groups * len(classes) + truth) % len(classes))
        # Such a label may be someone's words in the wrong cell, so it is counted and never named.
        if (is_rare := groups_per_class < MIN_CLASS_GROUPS).any():
            rare = counted(int(is_rare.sum()), "label")
            reason = f"under {rare} that fewer than {MIN_CLASS_GROUPS} groups have"
            self.set_aside(is_rare[truth], reason)
            return self.dataset()

        target = Target(classes, labels.choose_positive(counts, data.positive))
        domain_names, domains = read_domains(table, data)
        roles = {*data.text, data.label, data.id, data.split, data.time}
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
            truth=truth,
            domain_names=domain_names,
            duplicates=duplicates,
            groups=groups,
            parts=supplied_parts(table, data.split),
            dates=dates,
            labels_read=labels.count_shown(self.labels_read, classes + self.untrained),
            ids_set_aside=self.ids_set_aside,
            notes=merges[:10] + table.notes + notes,
        )

    def refuse_giant_group(self, groups: Ints) -> None:
        largest, column = np.bincount(groups).max(), self.settings.group
        if largest > len(groups) / 2 and len(groups) >= 2 * MIN_CLASS_GROUPS:
            cause = f"share one value of {column!r} or " if column else ""
            raise InputError(
                f"{self.table.name}: {largest:,} of {len(groups):,} rows {cause}are copies of one "
                "text, so no fair split exists. Check the --text and --group columns."
            )
