"""`onrecord diff`: what changed since a snapshot, and whether the subject got worse."""

import math
import subprocess
import sys
from typing import NamedTuple

from rich.cells import cell_len

from onrecord.cli.terminal import tell
from onrecord.errors import InputError
from onrecord.history.snapshots import HEADER, TODAY, Snapshot, Snapshots
from onrecord.pipeline import Say, evaluate
from onrecord.records.figures import Figures
from onrecord.site.diffs import DiffText, as_markdown, described, diff_of, gate_words, name_of
from onrecord.site.downloads import one_line
from onrecord.site.tables import DisplayTable
from onrecord.study.study import SNAPSHOTS_FOLDER, Study

NO_MATCH = 1  # git grep's status


class Ends(NamedTuple):
    old: Snapshot
    new: Snapshot | None  # None for today


def named_ends(study: Study, snapshots: Snapshots, old: str | None, new: str | None) -> Ends:
    earlier = snapshots.latest if old is None else snapshots[old]
    if earlier is None:
        raise InputError("The study has no snapshots. Take one with `onrecord snapshot v1`.")
    if new not in (None, TODAY):
        return Ends(earlier, snapshots[str(new)])
    if missing := missing_data(study):
        raise InputError(
            f"{missing}, so today's results cannot be computed. Two snapshots can be compared "
            "without the data: onrecord diff OLD NEW"
        )
    return Ends(earlier, None)


def ends_since(study: Study, snapshots: Snapshots, commit: str) -> Ends | str:
    """From a commit's latest snapshot to today or, with no data, the latest added. Or why not."""
    held = headers_in(study, commit)
    old = next((s for s in reversed(list(snapshots)) if s.header["checksum"] in held), None)
    if old is None:
        return f"Nothing was compared: {commit} holds none of the study's snapshots."
    if not missing_data(study):
        return Ends(old, None)
    added = [snapshot for snapshot in snapshots if snapshot.header["checksum"] not in held]
    if not added:
        return (
            "Nothing was compared: the data is not here, and this change adds no snapshot. To "
            "have a change to the data or the models judged, commit a snapshot with it."
        )
    return Ends(old, added[-1])  # on another branch, it may be no later than the old one


def headers_in(study: Study, commit: str) -> str:
    """The lines with the checksums of a commit's snapshots. A name alone may have been reused."""
    if commit.startswith("-"):
        raise InputError(f"--since takes a commit, not {commit!r}.")
    command = [
        "git",
        "grep",
        "-h",
        "-e",
        "checksum",
        commit,
        "--",
        f"{SNAPSHOTS_FOLDER}/*/{HEADER}",
    ]
    found = subprocess.run(command, cwd=study.folder, capture_output=True, check=False)
    if found.returncode not in (0, NO_MATCH):
        raise InputError(f"--since {commit}: git says {found.stderr.decode(errors='replace')}")
    return found.stdout.decode(errors="replace")


def missing_data(study: Study) -> str:
    return next((f"{path} does not exist" for path in study.named_paths() if not path.exists()), "")


def diff(
    study: Study,
    names: tuple[str | None, str | None],
    since: str | None,
    margin: float | None,
    markdown: bool,
    say: Say,
) -> bool:
    """Prints the diff. Returns whether the gate fails."""
    if margin is not None and not (math.isfinite(margin) and 0 <= margin < 1):
        raise InputError("--fail-if-worse takes a margin from 0 to under 1. One point is 0.01.")
    if since is not None and any(names):
        raise InputError("--since chooses the snapshots itself, so name none beside it.")
    snapshots = Snapshots.of(study, study.cache())
    ends = (
        named_ends(study, snapshots, *names)
        if since is None
        else ends_since(study, snapshots, since)
    )
    if isinstance(ends, str):
        tell(ends)
        return False
    new = Figures.of(ends.new, snapshots) if ends.new else evaluate(study, say).figures
    found = diff_of(new.at(ends.old.name), new, study.settings)
    text = described(found, ends.old.name, name_of(new))
    fails, gate = (False, "") if margin is None else gate_words(found, margin)
    if markdown:
        sys.stdout.write(as_markdown(text, gate))
    else:
        show(text)
        if gate:
            tell("\n", (gate, "bold red" if fails else "bold"))
    return fails


def show(text: DiffText) -> None:
    tell((text.title, "bold"))
    for section in text.sections:
        tell("\n", (section.title, "bold"), *(f"\n  {words}" for words in section.sentences))
        if table := section.table:
            tell(*(f"  {line}\n" for line in aligned(table)), (f"  {table.caption}", "dim"))
    tell("\n", (text.finding, "bold"))


def aligned(table: DisplayTable) -> list[str]:
    rows = [list(map(one_line, table.columns)), *(list(map(one_line, row)) for row in table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    padded = (
        [cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in rows
    )
    return ["   ".join(row).rstrip() for row in padded]
