"""What a build says in the terminal. Progress goes to stderr, and the outcome to stdout."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.text import Text

from onrecord.errors import OnrecordError
from onrecord.wording import counted, joined, quoted
lazy from onrecord.pipeline import Build
lazy from onrecord.results import Results
lazy from onrecord.site.citations import on_today
lazy from onrecord.site.headline import headline
lazy from onrecord.site.summary import Summary

COLOURS = {"fail": "bold red", "accepted": "yellow", "note": "yellow"}
FEW_ROWS, FEW_ROWS_A_CLASS = 5_000, 100
MOST_NAMED = 8


def tell(*parts: str | tuple[str, str], aside: bool = False) -> None:
    """Parts are never read as markup, and the data's control characters are blanked."""
    text = Text.assemble(*parts)
    text.plain = "".join(c if c.isprintable() or c == "\n" else " " for c in text.plain)
    Console(stderr=aside, soft_wrap=True).print(text)


class Progress:
    def __init__(self) -> None:
        self.started = time.perf_counter()

    def __call__(self, step: str) -> None:
        tell((f"{time.perf_counter() - self.started:5.1f} s  {step}", "dim"), aside=True)


@contextmanager
def plain_errors() -> Iterator[None]:
    """A user's error ends as one message and an exit status, with no traceback."""
    try:
        yield
    except (OnrecordError, OSError) as error:
        tell(("error: ", "bold red"), str(error), aside=True)
        sys.exit(getattr(error, "exit_status", 2))
    except KeyboardInterrupt:
        sys.exit(130)


def reading(results: Results) -> Iterator[str]:
    data, columns = results.data, results.data.reading
    by_size = sorted(data.labels.items(), key=lambda pair: -pair[1])
    counts = ", ".join(f"{quoted(label)} {rows:,}" for label, rows in by_size[:MOST_NAMED])
    more = f" and {len(by_size) - MOST_NAMED} more" if len(by_size) > MOST_NAMED else ""
    yield f"Read {counted(data.rows, 'labelled row')}: {counts}{more}."
    texts = joined(map(quoted, columns["text"]))
    roles = {
        "text": f"{texts} (token ids)" if columns["tokens"] == "ids" else texts,
        "label": label_source(columns.get("label")),
        "id": quoted(columns["id"]) if "id" in columns else "from the text",
    } | {
        role: quoted(columns[role])
        for role in ("positive", "domain", "group", "time", "split")
        if role in columns
    }
    yield "Using " + "; ".join(f"{role}: {value}" for role, value in roles.items()) + "."
    yield from data.notes
    yield f"The test set is {results.split.origin}."
    for card in results.models.values():
        if card.notes:
            yield f"{card.name}: {' '.join(card.notes)}"


def label_source(columns: str | list[str] | None) -> str:
    if not isinstance(columns, list):
        return quoted(columns) if columns else "from the files"
    more = [f"{len(columns) - MOST_NAMED} more"] if len(columns) > MOST_NAMED else []
    return joined([*map(quoted, columns[:MOST_NAMED]), *more])


def suggestions(results: Results) -> Iterator[str]:
    """For `report` and `init`, which take the flag."""
    has_encoder = any(card.pretrained for card in results.models.values())
    if results.trained and results.data.reading["tokens"] != "ids" and not has_encoder:
        rows = results.figures["data.train_rows"].value
        if rows < max(FEW_ROWS, FEW_ROWS_A_CLASS * len(results.target.classes)):
            yield "With so few rows, a pretrained encoder often does better. Try --pretrained."


def shown(path: Path) -> str:
    near = path.resolve().is_relative_to(Path.cwd())
    return os.path.relpath(path) if near else str(path.resolve())


def announce(build: Build) -> None:
    results = build.figures.results
    tell("\n", "\n".join(reading(results)))
    for card in results.models.values():
        if not card.converged:
            tell(("warning: ", "yellow"), f"the fit of {card.name} did not converge.", aside=True)
    for warning in build.warnings:
        tell(("warning: ", "yellow"), warning, aside=True)
    for name, found in Summary(results).checks(*COLOURS):
        remedy = f" {found.remedy}" if found.status == "fail" else ""
        tell("\n", (f"{found.status}: {name}. ", COLOURS[found.status]), found.message + remedy)
    for name, claims in build.to_revisit.items():
        lapsed = (f"\n  {claim.source}. {on_today(claim).evidence}" for claim in claims)
        what = f"What it claimed as of {claims[0].as_of} no longer holds:"
        tell("\n", (f"revisit: {name}. ", "yellow"), what, *lapsed)
    tell("\n", (headline(build.figures), "bold"), "\n")
    for line in suggestions(results) if build.evaluation.study.is_report else ():
        tell(line)
    tell(f"Local copy, with texts (keep it private): {shown(build.local_copy / 'index.html')}")
    tell("Open ", (shown(build.site / "index.html"), "bold"))
    exit_if_unmet(build.unmet)


def exit_if_unmet(checks: list[str]) -> None:
    if checks:
        tell(("error: ", "bold red"), f"required checks failed: {joined(checks)}.", aside=True)
        sys.exit(1)
