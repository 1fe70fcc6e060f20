"""What an expression in a record can come to."""

from dataclasses import dataclass, field
from typing import Any

from onrecord.results import Figure, Finding, Verdict
from onrecord.wording import decimals, percent, seconds, size


@dataclass(frozen=True)
class Name:
    """The first part of some figures' ids, such as a model."""

    id: str


@dataclass(frozen=True)
class Cited:
    id: str
    figure: Figure
    verdict: Verdict | None = None  # set on a difference
    part: str | None = None  # print only its value, low or high
    as_percent: bool = False
    is_compound: bool = False  # its id is an expression, such as a - b
    from_timing: bool = False

    @property
    def varies(self) -> bool:
        """Whether it differs from one build to the next, and so cannot be claimed exactly."""
        return self.from_timing or self.figure.kind == "seconds"

    def number(self, value: Any) -> str:
        kind = self.figure.kind
        if isinstance(value, bool | str | list):
            return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        if self.as_percent and self.verdict:
            return f"{100 * value:+.1f}"
        if self.as_percent or kind == "share":
            return percent(value)
        if kind in ("seconds", "bytes"):
            amount = seconds(abs(value)) if kind == "seconds" else size(abs(value))
            return f"-{amount}" if value < 0 and amount[0].isdigit() else amount
        if kind == "number" and abs(value) >= 100:
            return f"{value:,.0f}"
        if isinstance(value, int) or (kind == "count" and abs(value) >= 10):
            return f"{value:,.0f}"
        if self.figure.low is None and self.figure.key is None:
            if kind == "reported":
                return f"{value:,.10g}"
            return decimals(value) if 0.999 < value < 1 else f"{value:.3g}"
        return decimals(value, signed=self.verdict is not None)

    @property
    def point(self) -> str:
        value = getattr(self.figure, self.part or "value")
        unit = " points" if self.as_percent and self.verdict else ""
        return "undefined" if value is None else self.number(value) + unit

    @property
    def interval(self) -> str:
        if self.part or self.figure.low is None:
            return ""
        return f"({self.number(self.figure.low)} to {self.number(self.figure.high)})"

    def __str__(self) -> str:
        reason = f"({self.figure.method})" if self.figure.value is None else ""
        return f"{self.point} {self.interval or reason}".strip()


def joined_id(left: object, sign: str, right: object) -> str:
    """With brackets, so that (a - b) * 2 and a - b * 2 are never one figure."""

    def written(side: object) -> str:
        if not isinstance(side, Cited):
            return str(side)
        return f"({side.id})" if side.is_compound else side.id

    return f"{written(left)} {sign} {written(right)}"


@dataclass(frozen=True)
class Test:
    holds: bool
    evidence: str
    is_statistical: bool = False


@dataclass(frozen=True)
class Claim:
    test: Test
    source: str
    text: str
    as_of: str = ""  # the snapshot that it was tested on, if not today's results
    today: Test | str = ""  # then its test on those, or why there is none

    @property
    def has_lapsed(self) -> bool:
        return isinstance(self.today, Test) and self.test.holds and not self.today.holds


@dataclass(frozen=True)
class CitedCheck:
    name: str
    finding: Finding
    as_of: str = ""


@dataclass(frozen=True)
class Exhibit:
    """A plot or a table, with models and figures given by id."""

    kind: str
    name: str
    options: dict[str, Any] = field(default_factory=dict)
    as_of: str = ""
