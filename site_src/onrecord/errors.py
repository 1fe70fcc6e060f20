"""The errors that users can put right. Anything else is a bug and keeps its traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class OnrecordError(Exception):
    exit_status = 2


class InputError(OnrecordError):
    """The data, the settings, a record or a template cannot be used as it is."""


class FalseClaimError(OnrecordError):
    """A record that is in force claims something that the evidence does not show."""

    exit_status = 1


def listed(names: Iterable[object], most: int = 12) -> str:
    shown = [repr(str(name)[:60]) for name in names]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def suggestion(typed: str, known: Iterable[str]) -> str:
    """The sentence that follows a misspelt name."""
    names = list(known)
    nearest = get_close_matches(typed, names, n=3)
    return f"Did you mean {' or '.join(nearest)}?" if nearest else f"Choose from {listed(names)}."
