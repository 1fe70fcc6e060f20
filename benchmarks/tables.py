"""Markdown tables, printed a row at a time since each row is slow to come."""

from collections.abc import Sequence


def print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(titles: Sequence[str]) -> None:
    print_row(titles)
    print("|---" * len(titles) + "|")
