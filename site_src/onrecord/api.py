"""The Python API: data in, results and a site out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from html import escape
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

lazy import polars as pl

from onrecord import pipeline
from onrecord.records.language import Language
from onrecord.records.values import Cited
from onrecord.results import Figure, Finding
from onrecord.site.downloads import one_line, table_markdown
from onrecord.site.headline import headline
from onrecord.site.summary import Summary
from onrecord.site.tables import Tables
from onrecord.study.reports import report_study
from onrecord.study.study import Study
lazy from onrecord.data.reading.table import from_frame
lazy from onrecord.shipping.classifier import unwrapped

Place = str | PathLike[str]


class Report:
    """A built site and its results. In a notebook it shows as a summary table."""

    def __init__(self, built: pipeline.Build) -> None:
        self._evaluation = built.evaluation
        self._figures = built.figures
        results = built.figures.results
        self.site: Path = built.site / "index.html"
        self.local_copy: Path = built.local_copy / "index.html"
        self.best: str | None = results.best
        self.subject: str = results.shipped(results.subject)
        self.checks: Mapping[str, Finding] = results.checks
        self.notes: Sequence[str] = [*results.data.notes, *built.warnings]
        self.unmet: Sequence[str] = built.unmet
        self.to_revisit: Sequence[str] = list(built.to_revisit)

    def model(self, name: str | None = None) -> Any:
        """A fitted model, by its name, "best" or "subject". By default, the one `predict` uses.

        A built-in model is like one from `onrecord.load`. Your own estimator comes as itself,
        unless it needs our features, domains or names for its labels.
        """
        return unwrapped(self._evaluation.classifier(name))

    def __getitem__(self, expression: str) -> Figure:
        """A figure by id, such as "best.auc", or a difference, such as "best.auc - length.auc"."""
        value = Language(self._figures).evaluate(expression)
        return (value if isinstance(value, Cited) else self._figures[expression]).figure

    def summary(self) -> pl.DataFrame:
        """One row for each model and headline metric, with its interval."""
        cells = [
            c for row in Tables(self._figures).models().rows for c in row if isinstance(c, Cited)
        ]
        figures = [cell.figure for cell in cells]
        rows = [(f.key.model, f.key.metric, f.value, f.low, f.high) for f in figures if f.key]
        return pl.DataFrame(rows, ["model", "metric", "value", "low", "high"], orient="row")

    def _findings(self) -> list[str]:
        failed = Summary(self._figures.results).checks("fail")
        return [
            headline(self._figures),
            *(f"Failed {name}: {found.message}" for name, found in failed),
        ]

    def __repr__(self) -> str:
        table = table_markdown(Tables(self._figures).models())
        return "\n".join([*self._findings(), "", table, f"Open {self.site}"])

    def _repr_html_(self) -> str:
        table = Tables(self._figures).models()
        rows = [("th", table.columns), *(("td", list(map(one_line, row))) for row in table.rows)]
        body = "".join(
            f"<tr>{''.join(f'<{t}>{escape(c)}</{t}>' for c in row)}</tr>" for t, row in rows
        )
        words = "".join(f"<p>{escape(line)}</p>" for line in self._findings())
        return f"{words}<table>{body}</table><p>Open <code>{escape(str(self.site))}</code></p>"


def quietly(step: str) -> None:
    """A library call reports no progress."""


def report(
    data: Any,
    *,
    out: Place = "site",
    text: str | Sequence[str] | None = None,
    label: str | Sequence[str] | None = None,
    label_separator: str | None = None,
    label_names: Place | None = None,
    label_from_filename: bool = False,
    id: str | None = None,
    domain: str | None = None,
    group: str | None = None,
    slices: str | Sequence[str] | None = None,
    positive: str | int | bool | None = None,
    test: Any = None,
    split: str | None = None,
    folds: int | None = None,
    holdout: bool = False,
    time: str | None = None,
    time_format: str | None = None,
    test_after: str | date | None = None,
    models: Sequence[str] | Mapping[str, Any] = (),
    pretrained: bool = False,
    predictions: Mapping[str, Any] | None = None,
    metric: str = "macro_f1",
    title: str | None = None,
    examples: bool = False,
    header: bool | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    quote: str | None = None,
    sheet: str | None = None,
    seed: int = 0,
) -> Report:
    """Evaluate models on labelled text, and write the site.

    `data` and `test` are pandas or Polars frames, paths, or lists of paths. `models` lists presets,
    or maps names to scikit-learn estimators, presets, or settings as in `[models.NAME]`.
    `predictions` maps names to paths or frames.
    """
    options = {name: value for name, value in locals().items() if name != "out"}
    with TemporaryDirectory() as scratch:
        given = enumerate((predictions or {}).items())
        options["predictions"] = {n: as_file(p, Path(scratch, f"frame-{i}")) for i, (n, p) in given}
        frames = [n for n, p in (predictions or {}).items() if not isinstance(p, str | PathLike)]
        study = replace(report_study(**options), prediction_frames=frames)
        return Report(pipeline.build(study, Path(out), quietly))


def as_file(predictions: Any, path: Path) -> Place:
    if isinstance(predictions, str | PathLike):
        return predictions
    table = from_frame(predictions, "A frame of predictions")
    table.frame.select(*map(table.printed, table.columns)).write_parquet(path)
    return path


def build(study: Place = ".", *, out: Place | None = None) -> Report:
    """Build the site of a study: a folder with an `onrecord.toml`."""
    return Report(
        pipeline.build(Study.open(Path(study)), Path(out or Path(study, "site")), quietly)
    )
