"""Progress and time left, on stderr, for work that may take many minutes."""

import sys
from typing import Any

lazy from tqdm import tqdm

QUIET_SECONDS = 15  # between lines in a log, where a bar cannot be redrawn


def countdown(step: str, total: int, is_shown: bool = True) -> Any:
    """A context whose `update` takes the amount of work just done."""
    return tqdm(
        desc=step,
        total=total,
        disable=not is_shown,
        bar_format="{desc}: {percentage:.0f}% in {elapsed}, {remaining} left",
        mininterval=0.5 if sys.stderr.isatty() else QUIET_SECONDS,
        smoothing=0.1,
    )
