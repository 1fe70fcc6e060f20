"""Plots and tables on a page, and the files that they can be downloaded as."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

lazy from matplotlib.axes import Axes

from onrecord.cache import digest
from onrecord.errors import InputError, listed, suggestion
from onrecord.records.figures import Figures
from onrecord.site import downloads
from onrecord.site.history import History
from onrecord.site.latex import table_latex
from onrecord.site.plots import Plot
from onrecord.site.tables import DisplayTable, Tables
lazy from onrecord.site.plots.canvas import render
lazy from onrecord.site.plots.charts import Charts
lazy from onrecord.site.plots.history import score_by_snapshot


def call_by_name(owner: object, kind: str, name: str, options: dict[str, Any]) -> Any:
    known = [method for method in vars(type(owner)) if not method.startswith("_")]
    if name not in known:
        raise InputError(f"There is no {kind} {name!r}. {suggestion(name, known)}")
    method: Callable[..., Any] = getattr(owner, name)
    signature = inspect.signature(method)
    try:
        signature.bind(**options)
    except TypeError as error:
        allowed = ", ".join([*signature.parameters, "caption"])
        raise InputError(f"The {kind} {name!r} {error}. It takes: {allowed}.") from error
    for option, value in options.items():
        if not isinstance(value, str | list if option in ("models", "metrics") else str):
            raise InputError(f"The {kind} {name!r} cannot take {value!r} as its {option}.")
    return method(**options)


@dataclass
class Exhibits:
    figures: Figures
    files: dict[str, str | bytes] = field(default_factory=dict)
    lacking_glyphs: set[str] = field(default_factory=set)

    @property
    def warnings(self) -> list[str]:
        warning = (
            f"No font here has every character of {listed(sorted(self.lacking_glyphs))}, so some "
            "are drawn as boxes. Use the SVG, whose text is drawn by whatever shows it."
        )
        return [warning] if self.lacking_glyphs else []

    @property
    def folder(self) -> str:
        snapshot = self.figures.snapshot
        return f"downloads/snapshots/{snapshot.name}" if snapshot else "downloads"

    def plot(self, name: str, caption: str | None = None, **options: Any) -> tuple[Plot, str]:
        """The plot, and the address of its files less their extension."""

        def draw(axes: Axes) -> tuple[str, str]:
            return call_by_name(Charts(self.figures, axes), "plot", name, options)

        plot, stem = self.drawn(f"{name}-{digest(options)[:6]}", (name, options), draw)
        return plot._replace(caption=str(caption or plot.caption)), stem

    def history_plot(self, history: History) -> tuple[Plot, str]:
        def draw(axes: Axes) -> tuple[str, str]:
            return score_by_snapshot(history, axes)

        return self.drawn("history", history.decisions, draw)

    def drawn(
        self, name: str, key: object, draw: Callable[[Axes], tuple[str, str]]
    ) -> tuple[Plot, str]:
        stem = f"{self.folder}/{name}"

        def rendered() -> Plot:
            return render(draw, stem)

        plot = self.figures.cache.get(("plot", self.figures.key, name, key), rendered)
        self.files.update({f"{stem}.svg": plot.svg, f"{stem}.png": plot.png})
        if plot.lacks_glyphs:
            self.lacking_glyphs.add(f"{stem}.png")
        return plot, stem

    def table(
        self, name: str, caption: str | None = None, **options: Any
    ) -> tuple[DisplayTable, str]:
        table = call_by_name(Tables(self.figures), "table", name, options)
        table = replace(table, caption=str(caption or table.caption))
        asked = options | ({"caption": caption} if caption else {})
        stem = f"{self.folder}/{name}" + (f"-{digest(asked)[:6]}" if asked else "")
        self.files[f"{stem}.csv"] = downloads.table_csv(table)
        self.files[f"{stem}.tex"] = table_latex(table)
        self.files[f"{stem}.md"] = downloads.table_markdown(table)
        return table, stem
