"""Plots and tables on a page, and the files that they can be downloaded as."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from onrecord.cache import digest
from onrecord.errors import InputError, suggestion
from onrecord.records.figures import Figures
from onrecord.site import downloads
from onrecord.site.plots import Plot
from onrecord.site.tables import DisplayTable, Tables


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

    def plot(self, name: str, caption: str | None = None, **options: Any) -> tuple[Plot, str]:
        """The plot, and the address of its files less their extension."""
        stem = f"downloads/{name}-{digest(options)[:6]}"

        def draw() -> Plot:
            from onrecord.site.plots.canvas import render
            from onrecord.site.plots.charts import Charts

            return render(
                lambda axes: call_by_name(Charts(self.figures, axes), "plot", name, options), stem
            )

        plot = self.figures.cache.get(("plot", self.figures.key, name, options), draw)
        self.files |= {f"{stem}.svg": plot.svg, f"{stem}.png": plot.png}
        return plot._replace(caption=str(caption or plot.caption)), stem

    def table(
        self, name: str, caption: str | None = None, **options: Any
    ) -> tuple[DisplayTable, str]:
        table = call_by_name(Tables(self.figures), "table", name, options)
        stem = f"downloads/{name}-{digest(options)[:6]}" if options else f"downloads/{name}"
        self.files[f"{stem}.csv"] = downloads.table_csv(table)
        self.files[f"{stem}.tex"] = downloads.table_latex(table)
        self.files[f"{stem}.md"] = downloads.table_markdown(table)
        return replace(table, caption=str(caption or table.caption)), stem
