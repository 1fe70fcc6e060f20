"""The probe, trained on earlier rows alone, and scored both on others of those and on later."""

from typing import NamedTuple

import numpy as np

from onrecord.arrays import Instants, Ints, Mask
from onrecord.evaluation.probe import OUT_OF_FOLD_TURNS, Probe
from onrecord.results import Predictions
from onrecord.splits.split import Fold
from onrecord.splits.time import TEST_SHARE, latest, looking_forward

# A change that began before the latest fifth is partly learnt by then, so look further back too.
LATER_SHARES = (TEST_SHARE, 2 * TEST_SHARE)
ONE_TURN_ROWS = 6_000  # a third of this many is enough to score


class Forward(NamedTuple):
    column: str
    later_share: float  # of the rows with a date
    earlier: Predictions
    later: Predictions


def forward_tests(probe: Probe) -> list[Forward]:
    dataset, split, found = probe.setup.dataset, probe.setup.split, []
    for column, dates in dataset.dates.items():
        cuts = [latest(dates, share) for share in LATER_SHARES]
        if split.method == "time" and column == dataset.settings.time:
            cuts[0] = dataset.mask(split.test)
        for is_later in {int(cut.sum()): cut for cut in cuts if cut.any()}.values():
            fold = looking_forward(dataset, dated(dates, ~is_later), dated(dates, is_later))
            if probe.can_learn_from(fold.train):
                share = is_later.sum() / np.sum(~np.isnat(dates))
                found.append(Forward(column, float(share), *on_both_sides(probe, fold)))
    return found


def dated(dates: Instants, among: Mask) -> Ints:
    return np.flatnonzero(among & ~np.isnat(dates))


def on_both_sides(probe: Probe, fold: Fold) -> tuple[Predictions, Predictions]:
    """The same fits score both sides, so only the rows differ, and not how much was learnt."""
    groups = probe.setup.dataset.groups
    earlier, later = probe.sampled(fold.train), probe.sampled(fold.test)
    earlier_turns = probe.folds(earlier, groups[earlier], OUT_OF_FOLD_TURNS)
    turns = 1 if len(earlier) >= ONE_TURN_ROWS else OUT_OF_FOLD_TURNS
    later_turns = probe.folds(later, groups[later], turns)
    before, after = [], []
    for turn in range(turns):
        held_out, asked = earlier[earlier_turns == turn], later[later_turns == turn]
        if len(both := np.concatenate([held_out, asked])):
            (scores,) = probe.scores(earlier[earlier_turns != turn], both)
            before.append(probe.predictions(held_out, scores[: len(held_out)]))
            after.append(probe.predictions(asked, scores[len(held_out) :]))
    return Predictions.pooled(before), Predictions.pooled(after)
