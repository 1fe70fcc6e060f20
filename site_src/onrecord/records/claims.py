"""What it takes for a comparison to hold."""

from dataclasses import dataclass
from operator import eq, ge, gt, le, lt, ne
from typing import Any, get_args

from onrecord.errors import InputError
from onrecord.records.figures import Figures
from onrecord.records.values import Cited, CitedCheck, Name, Test
from onrecord.results import Status, Verdict

OPERATORS: dict[str, Any] = {">": gt, "<": lt, ">=": ge, "<=": le, "==": eq, "!=": ne}
STATUSES = get_args(Status)


def is_estimate(value: object) -> bool:
    figure = value.figure if isinstance(value, Cited) else None
    return figure is not None and (figure.kind == "estimate" or figure.low is not None)


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def measured(*values: object) -> str:
    return "; ".join(f"{value.id} is {value}" for value in values if isinstance(value, Cited))


def untestable(cited: Cited) -> InputError:
    return InputError(f"There is no test of {cited.id}: {cited.figure.method.rstrip('.')}.")


def only_for_printing(verb: str, cited: Cited) -> InputError:
    return InputError(f"{verb} {cited.id} itself: its .{cited.part} is only for printing.")


def interval_of(cited: Cited) -> list[float]:
    if cited.figure.low is None or cited.figure.high is None:
        raise untestable(cited)
    return [cited.figure.low, cited.figure.high]


def verdict_of(gap: Cited) -> Verdict:
    """Where no test was run, nothing was shown: not even that the result is inconclusive."""
    if gap.verdict is None or gap.verdict.adjusted_p is None:
        raise untestable(gap)
    return gap.verdict


@dataclass(frozen=True)
class Judge:
    figures: Figures

    def compare(self, left: object, sign: str, right: object) -> Test:
        for side in (left, right):
            if isinstance(side, Cited) and side.varies:
                raise InputError("Timings vary, so compare them with faster(a, b, times=3).")
            if isinstance(side, Cited) and side.part:
                raise only_for_printing("Compare", side)
        if not (is_estimate(left) or is_estimate(right)):
            return self.exactly(left, sign, right)
        if sign not in "<>":
            raise InputError(
                f"An estimate cannot be tested with {sign}. Use >, <, inconclusive(a, b) or "
                "equivalent(a, b, within=0.01)."
            )
        high, low = (left, right) if sign == ">" else (right, left)
        if is_estimate(high) and is_estimate(low):
            gap = self.gap(high, low)
            return self.tested(verdict_of(gap).direction > 0, high, low, gap)
        if isinstance(high, Cited) and isinstance(low, int | float):
            holds = min(interval_of(high)) > low
        elif isinstance(low, Cited) and isinstance(high, int | float):
            holds = max(interval_of(low)) < high
        else:
            raise InputError(
                "An estimate can be tested against another estimate or a plain number. "
                "To use a figure that has no interval as a number, write its .value."
            )
        return Test(holds, f"{measured(high, low)}; the whole interval must clear the number", True)

    def exactly(self, left: object, sign: str, right: object) -> Test:
        if isinstance(right, CitedCheck):
            left, right = right, left
        if isinstance(left, CitedCheck):
            if sign not in ("==", "!=") or right not in STATUSES:
                raise InputError(f"A check is compared with == to one of {', '.join(STATUSES)}.")
            return Test(OPERATORS[sign](left.finding.status, right), self.outcome(left).evidence)
        if not any(isinstance(side, Cited | Name) for side in (left, right)) and is_number(left):
            raise InputError("There is no figure in this comparison, so it tests nothing.")
        a, b = (self.plain(side) for side in (left, right))
        if a is None or b is None:
            return Test(False, measured(left, right))
        are_numbers = is_number(a) and is_number(b)
        if not are_numbers and (type(a) is not type(b) or sign not in ("==", "!=")):
            raise InputError(f"{a!r} {sign} {b!r} is not a comparison that can be tested.")
        return Test(OPERATORS[sign](a, b), measured(left, right) or f"{a} {sign} {b}")

    def plain(self, value: object) -> object:
        if not isinstance(value, Name):
            return value.figure.value if isinstance(value, Cited) else value
        card = self.figures.card(value.id)
        return card.name if card else self.figures[value.id].figure.value

    def outcome(self, check: CitedCheck, *statuses: str) -> Test:
        finding = check.finding
        evidence = f"{check.name}: {finding.status}. {finding.message.rstrip('.')}"
        return Test(finding.status in statuses, evidence)

    def gap(self, a: object, b: object) -> Cited:
        a, b = (self.headline(side, self.figures.results.metric) for side in (a, b))
        are_estimates = is_estimate(a) and is_estimate(b)
        if not (isinstance(a, Cited) and isinstance(b, Cited) and are_estimates):
            raise InputError("This test needs two estimates, such as logreg.auc and length.auc.")
        for side in (a, b):
            if side.part in ("low", "high"):
                raise only_for_printing("Use", side)
        return self.figures.difference(a, b)

    def headline(self, value: object, figure: str) -> object:
        """A model stands for its headline figure."""
        if not isinstance(value, Name):
            return value
        is_model = self.figures.has_predictions(value.id)
        return self.figures[f"{value.id}.{figure}" if is_model else value.id]

    def tested(self, holds: bool, a: object, b: object, gap: Cited) -> Test:
        verdict = verdict_of(gap)
        p, pairs = verdict.adjusted_p or 0, verdict.pairs
        chance = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
        holm = f", Holm-adjusted over {pairs} pairs" if pairs > 1 else ""
        method = f"{gap.figure.method}; {chance}{holm}"
        evidence = f"{measured(a, b)}; the difference is {gap} ({method})"
        excludes_zero = (gap.figure.low or 0) * (gap.figure.high or 0) > 0
        if p >= 0.05 and excludes_zero:
            evidence += ". The interval alone excludes 0, but it does not allow for the other pairs"
        return Test(holds, evidence.removeprefix("; "), True)

    def inconclusive(self, a: object, b: object) -> Test:
        gap = self.gap(a, b)
        return self.tested(verdict_of(gap).direction == 0, a, b, gap)

    def equivalent(self, a: object, b: object, within: float = 0.01) -> Test:
        if not is_number(within) or within <= 0:
            raise InputError("`within` must be a number above 0.")
        gap = self.gap(a, b)
        test = self.tested(verdict_of(gap).is_within(within), a, b, gap)
        found = verdict_of(gap).difference
        limits = " to ".join(map(gap.number, (found.low90, found.high90)))
        rule = f"its 90% interval must lie within ±{within}, and is {limits}"
        return Test(test.holds, f"{test.evidence}; {rule}", True)

    def faster(self, a: object, b: object, times: float = 3) -> Test:
        sides = [self.headline(side, "fit_seconds") for side in (a, b)]
        figures = [side.figure for side in sides if isinstance(side, Cited)]
        timings = [figure.value for figure in figures if figure.kind == "seconds"]
        if len(timings) < 2:
            raise InputError("faster() compares two models or two timings.")
        if not is_number(times) or times <= 1:
            raise InputError("`times` must be above 1, since timings vary from build to build.")
        quick, slow = timings
        return Test(None not in timings and quick * times <= slow, measured(*sides), True)
