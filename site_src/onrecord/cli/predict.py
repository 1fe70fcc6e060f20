"""`onrecord predict`: label new rows with a study's model, or with one from a file."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from onrecord.arrays import Floats
from onrecord.data.columns import infer_id, possible_texts, profiles_of, the_only
from onrecord.data.label_cells import ABSTAINED
from onrecord.data.labels import label_cells, label_key
from onrecord.data.reading.archives import is_archive, unzipped
from onrecord.data.reading.formats import Reader
from onrecord.data.reading.layout import read_texts
from onrecord.data.reading.names import plain
from onrecord.data.reading.table import Table
from onrecord.data.row_ids import content_keys, ids_from_content
from onrecord.data.sources import reader_for, text_columns
from onrecord.errors import InputError, listed
from onrecord.results import LABEL_SEPARATOR
from onrecord.shipping import model_file
from onrecord.shipping.predictor import Inputs, Predictor
from onrecord.stats.labelling import is_answered
from onrecord.stats.values import Output
from onrecord.study.fingerprint import files_under
from onrecord.study.settings import NO_SEPARATOR, DataSettings
from onrecord.study.study import Study, parse_section
from onrecord.target import Target
from onrecord.wording import counted, quoted
lazy from onrecord.evaluator import Evaluator
lazy from onrecord.fitted import predictor_of


def find_predictor(model: str | None, study: Path, say: Callable[[str], None]) -> Predictor:
    """An identifier names a model of the study. Anything else is the path of a model file."""
    if model and not model.isidentifier():
        return model_file.read(Path(model))[0]
    try:
        return predictor_of(Evaluator.of(Study.open(study), say), model or None)
    except InputError as error:
        if model and Path(model).is_file():
            raise InputError(f"{error} For the file {model}, give --model ./{model}") from error
        raise


def answers_for(
    predictor: Predictor,
    table: Table,
    text: list[str],
    domain: str | None,
    abstain: bool,
    separator: str,
) -> pl.DataFrame:
    """One row out for each row in, in order."""
    if table.frame.is_empty():
        raise InputError(f"{table.name} has no rows.")
    target, text = predictor.model.target, text_names(table, predictor.inputs.text, text)
    output = predictor.output(table, text, predictor.domains(table, domain, "--domain"))
    labels = predictor.abstain(output) if abstain else output.predicted
    assert labels is not None
    answers: dict[str, Any] = {
        "id": row_ids(table, predictor.inputs.id, text),
        "label": label_cells(labels, target.classes, separator),
    }
    if abstain:
        is_unsure = ~is_answered(labels)
        left = "unanswered" if target.is_multilabel else "without a label"
        table.notes.append(f"Left {is_unsure.sum():,} of {counted(len(labels), 'row')} {left}.")
        answers |= {ABSTAINED: is_unsure} if target.is_multilabel else {}
    return pl.DataFrame(answers | probability_columns(output, target))


def probability_columns(output: Output, target: Target) -> dict[str, Floats | None]:
    scores = output.scores
    if target.is_multilabel:
        classes = enumerate(target.classes)
        return {} if scores is None else {f"p_{label}": scores[:, k] for k, label in classes}
    reported = output.predicted if target.positive is None else target.positive
    return {"probability": None if scores is None else scores[np.arange(len(scores)), reported]}


def separator_of(given: str | None, target: Target) -> str:
    if given is None:
        return LABEL_SEPARATOR
    stated = parse_section(DataSettings, {"label_separator": given}, "The options").label_separator
    if not target.is_multilabel or stated == NO_SEPARATOR:
        raise InputError(
            "--label-separator gives what stands between a row's labels, for a model that gives "
            "several to a text."
        )
    return str(stated)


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
    """A leaderboard's columns: ids and labels, or ids and the probability of each label named."""
    names = [name.strip() for name in headers.split(",")]
    scored = {label_key(c[2:]): c for c in answers.columns if c.startswith("p_")}
    columns = [scored.get(label_key(name), "") for name in names[1:]]
    columns = ["label"] if len(names) == 2 else columns
    if not columns or "" in columns or len(set(names) - {""}) != len(names):
        by_label = ", or one for the id and then labels" if scored else ""
        raise InputError(
            f"--submission takes two headers, as in Id,Predicted{by_label}, not {headers!r}."
        )
    if ABSTAINED in answers.columns:
        raise InputError(
            "A submission could not tell an unsure row from one with no label. Give --submission "
            "or --abstain, not both."
        )
    return pl.DataFrame(dict(zip(names, answers.select("id", *columns), strict=True)))
