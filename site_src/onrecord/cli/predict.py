"""`onrecord predict`: label new rows with a study's model, or with one from a file."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from onrecord.data.columns import infer_id, possible_texts, profiles_of, the_only
from onrecord.data.reading.archives import is_archive, unzipped
from onrecord.data.reading.formats import Reader
from onrecord.data.reading.layout import read_texts
from onrecord.data.reading.names import plain
from onrecord.data.reading.table import Table
from onrecord.data.row_ids import content_keys, ids_from_content
from onrecord.data.sources import reader_for, text_columns
from onrecord.errors import InputError, listed
from onrecord.shipping import model_file
from onrecord.shipping.predictor import Inputs, Predictor
from onrecord.stats.values import NO_ANSWER
from onrecord.study.fingerprint import files_under
from onrecord.study.settings import DataSettings
from onrecord.study.study import Study, parse_section
from onrecord.wording import counted, quoted


def find_predictor(model: str | None, study: Path, say: Callable[[str], None]) -> Predictor:
    """An identifier names a model of the study. Anything else is the path of a model file."""
    if model and not model.isidentifier():
        return model_file.read(Path(model))[0]
    from onrecord.evaluator import Evaluator
    from onrecord.fitted import predictor_of

    try:
        return predictor_of(Evaluator.of(Study.open(study), say), model or None)
    except InputError as error:
        if model and Path(model).is_file():
            raise InputError(f"{error} For the file {model}, give --model ./{model}") from error
        raise


def answers_for(
    predictor: Predictor, table: Table, text: list[str], domain: str | None, abstain: bool
) -> pl.DataFrame:
    """One row out for each row in, in order."""
    if table.frame.is_empty():
        raise InputError(f"{table.name} has no rows.")
    target, text = predictor.model.target, text_names(table, predictor.inputs.text, text)
    output = predictor.output(table, text, predictor.domains(table, domain, "--domain"))
    assert output.predicted is not None
    rows = np.arange(len(table.frame))
    reported = output.predicted if target.positive is None else target.positive
    labels = predictor.abstain(output) if abstain else output.predicted
    if abstain:
        unsure = int(np.sum(labels == NO_ANSWER))
        table.notes.append(f"Left {unsure:,} of {counted(len(rows), 'row')} without a label.")
    answers = {
        "id": row_ids(table, predictor.inputs.id, text),
        "label": pl.Series([*target.classes, None])[labels],
        "probability": None if output.scores is None else output.scores[rows, reported],
    }
    return pl.DataFrame(answers)


def row_ids(table: Table, trained_with: str | None, text: list[str]) -> pl.Series:
    if column := table.find(trained_with or "id") or infer_id(table, table.columns):
        return table.frame[column]
    return ids_from_content(content_keys(text_columns(table, text)))


def text_names(table: Table, trained_on: list[str], named: list[str]) -> list[str]:
    if named and len(named) != len(trained_on):
        raise InputError(f"The model reads {listed(trained_on)}, so give --text once for each.")
    # Columns without a header go by number, which shifts when the label column is missing.
    is_found = table.find(trained_on[0]) and not trained_on[0].isdigit()
    if named or len(trained_on) > 1 or is_found:
        return [table.column(name, "--text") for name in named or trained_on]
    if len(table.columns) == 1:
        return table.columns
    exact = [name for name in table.columns if plain(name) == "text"]
    found = the_only(exact or list(possible_texts(table, profiles_of(table, set()))), "text", table)
    table.notes.append(f"Using text: {quoted(found)}.")
    return [found]


def read_new_rows(path: Path, inputs: Inputs, text: list[str], **how: Any) -> Table:
    """`how` says how to read this file, which need not be saved as the study's data was."""
    stated = reader_for(parse_section(DataSettings, how, "The options"))
    reader = replace(stated, named=[*inputs.columns, *text], keeps_empty_rows=True)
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
