"""A metric together with how each row moves it: all that an interval needs to know."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from onrecord.arrays import Floats, Mask


class Undefined(Exception):
    """The metric has no value on these rows. The message is the reason, as a short phrase."""


@dataclass(frozen=True)
class Measured:
    """A metric's value, taken apart by row."""

    value: float
    # The derivative of the value by each row's weight. Its squares sum to the variance.
    influence: Floats
    # How much each row counts, right or wrong. The shares sum to 1.
    shares: Floats
    # How far one more row of a rare kind would move the value.
    step: float
    # How far the most extreme row could move it, where that is further than a step.
    leap: float = 0.0
    # Whether rows are judged against their own class, as opposed to all rows.
    by_class: bool = False
    # How far a sample this small is expected to overstate the value.
    bias: float = 0.0
    # The value lies between floor and floor + span.
    floor: float = 0.0
    span: float = 1.0


def mean_over(rows: Mask, outcome: Floats | Mask, reason: str = "no rows") -> Measured:
    """The mean outcome among the chosen rows; undefined, for this reason, without any."""
    count = int(np.count_nonzero(rows))
    if count == 0:
        raise Undefined(reason)
    value = float(np.mean(outcome[rows]))
    shares = rows / count
    return Measured(value, (outcome - value) * shares, shares, step=1 / count)


def macro_average(parts: Iterable[Measured]) -> Measured:
    """It keeps one part at a time, as there may be hundreds."""
    total, values, steps, leaps, biases = None, [], [], [], []
    for part in parts:
        rows = np.array([part.influence, part.shares])
        total = rows if total is None else total + rows
        values.append(part.value)
        steps.append(part.step)
        leaps.append(max(part.leap, part.step))
        biases.append(part.bias)
    if total is None:
        raise Undefined("no label has rows both with and without it")
    return Measured(
        float(np.mean(values)),
        influence=total[0] / len(values),
        shares=total[1] / len(values),
        step=typical_step(np.array(steps) / len(values)),
        leap=typical_step(np.array(leaps) / len(values)),
        by_class=True,
        bias=float(np.mean(biases)),
        floor=part.floor,
        span=part.span,
    )


def mean_of_runs(runs: Sequence[Measured]) -> Measured:
    """Runs answer the same rows, so a row's influences are averaged and it still counts once."""
    if len(runs) == 1:
        return runs[0]
    parts = ("value", "step", "leap", "bias")
    return replace(
        runs[0],
        influence=np.mean([run.influence for run in runs], axis=0),
        shares=np.mean([run.shares for run in runs], axis=0),
        **{part: np.mean([getattr(run, part) for run in runs]).item() for part in parts},
    )


def typical_step(steps: Floats) -> float:
    """One step for several classes, leaning to the rare classes whose steps are large."""
    return float(np.square(steps).sum() / steps.sum())
