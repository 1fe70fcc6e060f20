"""`onrecord predict`: label new rows with one of a study's models."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from onrecord.arrays import Ints
from onrecord.data.columns import infer_id, possible_texts, profiles_of, the_only
from onrecord.data.dataset import Dataset
from onrecord.data.domains import BLANK, OTHER
from onrecord.data.labels import label_key
from onrecord.data.reading.archives import is_archive, unzipped
from onrecord.data.reading.formats import Reader
from onrecord.data.reading.layout import read_texts
from onrecord.data.reading.names import plain
from onrecord.data.reading.table import Table
from onrecord.data.row_ids import content_keys, ids_from_content
from onrecord.data.sources import reader_for, text_columns
from onrecord.errors import InputError, listed, suggestion
from onrecord.evaluation.selection import choose_best, named_subject
from onrecord.evaluator import Evaluator
from onrecord.models.model import Model
from onrecord.study.fingerprint import files_under
from onrecord.study.settings import DataSettings
from onrecord.study.study import parse_section
from onrecord.text.store import FeatureStore
from onrecord.text.texts import NO_DOMAIN, Texts
from onrecord.text.tokens import tokenise
from onrecord.wording import counted, quoted


@dataclass(frozen=True)
class Predictor:
    dataset: Dataset
    model: Model

    @classmethod
    def of(cls, evaluator: Evaluator, name: str | None) -> "Predictor":
        settings, specs = evaluator.study.settings, evaluator.specs
        subject = named_subject(settings)
        name = name or (subject if subject in specs else "best")
        if name == "best":
            evaluated_models = evaluator.done({name: evaluator.model_job(name) for name in specs})
            name = choose_best(evaluated_models, evaluator.setup.dataset, settings.metric)
        if name is None or (name in settings.models and name not in specs):
            raise InputError("A file of predictions cannot label new rows. Name a trained --model.")
        if name not in specs:
            raise InputError(f"The study has no model {name!r}. {suggestion(name, specs)}")
        model = evaluator.evaluated(name).model
        assert model is not None
        return cls(evaluator.setup.dataset, model)

    def predict(self, table: Table, text: list[str], domain: str | None) -> pl.DataFrame:
        """One row out for each row in, in order."""
        dataset = self.dataset
        if table.frame.is_empty():
            raise InputError(f"{table.name} has no rows.")
        columns = text_columns(table, self.text_names(table, text))
        columns.columns = dataset.settings.text
        tokens = tokenise(columns, dataset.settings.tokens or "words")
        rows = np.arange(len(columns))
        output = self.model.predict(
            FeatureStore(Texts(columns, tokens, self.domains(table, domain), table.frame)), rows
        )
        assert output.predicted is not None
        reported = output.predicted if dataset.target.positive is None else dataset.target.positive
        id_column = table.find(dataset.settings.id or "id") or infer_id(table, table.columns)
        answers = {
            "id": table.frame[id_column] if id_column else ids_from_content(content_keys(columns)),
            "label": pl.Series(dataset.target.classes)[output.predicted],
            "probability": None if output.scores is None else output.scores[rows, reported],
        }
        if empty := int(np.sum(tokens.lengths == 0)):
            table.notes.append(f"{counted(empty, 'row')} had no text, so the label is a guess.")
        return pl.DataFrame(answers)

    def text_names(self, table: Table, named: list[str]) -> list[str]:
        trained_on = self.dataset.settings.text
        if named and len(named) != len(trained_on):
            raise InputError(f"The model reads {listed(trained_on)}, so give --text once for each.")
        # Columns without a header go by number, which shifts when the label column is missing.
        is_found = table.find(trained_on[0]) and not trained_on[0].isdigit()
        if named or len(trained_on) > 1 or is_found:
            return [table.column(name, "--text") for name in named or trained_on]
        if len(table.columns) == 1:
            return table.columns
        exact = [name for name in table.columns if plain(name) == "text"]
        found = the_only(
            exact or list(possible_texts(table, profiles_of(table, set()))), "text", table
        )
        table.notes.append(f"Using text: {quoted(found)}.")
        return [found]

    def domains(self, table: Table, domain: str | None) -> Ints:
        """`domain` names a column, or else the one domain of every row."""
        names, pipelines = self.dataset.domain_names, self.model.pipelines
        if list(pipelines) == [NO_DOMAIN]:
            return np.full(len(table.frame), NO_DOMAIN)
        column = table.find(domain or self.dataset.settings.domain or "domain")
        if column is None and domain is None:
            raise InputError(
                f"This model is fitted per domain, and {table.name} does not say which. "
                f"Give --domain a column, or one of {listed(names)}."
            )
        values = table.frame[column].to_list() if column else [domain] * len(table.frame)
        places = {label_key(name): place for place, name in enumerate(names)}
        unseen = places.get(OTHER, NO_DOMAIN) if column else NO_DOMAIN
        found = np.array([places.get(label_key(str(value)) or BLANK, unseen) for value in values])
        if len(unknown := np.flatnonzero(found == NO_DOMAIN)):
            row = int(unknown[0])
            where = table.place(row) if column else "--domain"
            raise InputError(f"{where}: {values[row]!r} is not one of the domains {listed(names)}.")
        return found


def read_new_rows(path: Path, data: DataSettings, text: list[str], **how: Any) -> Table:
    """`how` says how to read this file, which need not be saved as the study's data was."""
    stated = reader_for(parse_section(DataSettings, how, "The options"))
    reader = replace(stated, named=[*reader_for(data).named, *text], keeps_empty_rows=True)
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if not is_archive(path):
        return read_rows_in(path, reader, may_be_lines=not text)
    with unzipped(path) as folder:
        first, *others = files_under(folder)
        return read_rows_in(folder if others else first, reader, may_be_lines=not text)


def read_rows_in(path: Path, reader: Reader, may_be_lines: bool) -> Table:
    if path.is_dir():
        return read_texts(path, reader)
    return reader.read(path, may_be_lines and ".txt" in map(str.lower, path.suffixes))


def numbered(answers: pl.DataFrame, first: int) -> pl.DataFrame:
    return answers.with_columns(id=pl.int_range(first, first + pl.len()))


def as_submission(answers: pl.DataFrame, headers: str) -> pl.DataFrame:
    """A leaderboard's two columns."""
    names = [name.strip() for name in headers.split(",")]
    if len(names) != 2 or len(set(names) - {""}) != 2:
        raise InputError(f"--submission takes two headers, as in Id,Predicted, not {headers!r}.")
    return answers.select(pl.col("id").alias(names[0]), pl.col("label").alias(names[1]))
