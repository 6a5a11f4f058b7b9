"""Pick a family to monitor from past values."""

from contextlib import suppress
from itertools import pairwise

import numpy as np

from codelength.errors import DataError
from codelength.families import COUNTS, Family, resolve
from codelength.monitor.monitor import Monitor
from codelength.monitor.settings import DISPERSIONS, kind_of
from codelength.numerics.arrays import Floats
from codelength.ranking import rank

# A shorter segment says too little about a shape.
_FEWEST_VALUES = 30
# A sharper family places a change better, and may find another.
_ROUNDS = 3


def choose_family(
    past: Floats, *, continuous: bool = False, to_come: Floats | None = None
) -> Family:
    """The shortest-coding family that a monitor takes, with any shape or size fixed at its fit.

    If the past changed, its last segment decides: a fit across a change is so wide that the monitor
    would miss the next. The family must be able to hold all the past, or the values `to_come`.
    """
    if len(past) < 2 or np.ptp(past) == 0:
        raise DataError("It takes two different values to pick a family. Name one with --family.")
    later = past if to_come is None else to_come
    family, used = _best(past, later, continuous), slice(0, len(past))
    for _ in range(_ROUNDS):
        segment = _last_segment(past, family) or used
        if segment == used:
            break
        used = segment
        with suppress(DataError):
            family = _best(past[segment], later, continuous)
    return family


def _last_segment(past: Floats, family: Family) -> slice | None:
    """The latest stretch without a change that has enough in it to pick a family by."""
    # Strict enough that a false alarm seldom cuts a long, steady past short.
    monitor = Monitor(family, false_alarm_every=max(10_000, 100 * len(past)))
    starts = [change.start for change in monitor.update_many(past).changes]
    for first, end in reversed(list(pairwise([0, *starts, len(past)]))):
        if end - first >= _FEWEST_VALUES and np.ptp(past[first:end]) > 0:
            return slice(first, end)
    return None


def _best(past: Floats, later: Floats, continuous: bool) -> Family:
    for families in ("continuous",) if continuous else (None, "counts", "continuous"):
        if families == "counts" and not COUNTS.holds(later).all():
            continue
        ranking = rank(past, families)
        for fit in (ranking[place] for place in range(len(ranking))):
            family: Family = fit.family
            form = family.series_form
            if form is None or not family.support._replace(open=False).holds(later).all():
                continue
            if kind_of(form) is not None:
                return family
            name, low, high = DISPERSIONS[form.law]
            # Three digits, so that the name that is printed gives the same monitor.
            return resolve(f"{family.title}({name}={np.clip(fit.params[name], low, high):.3g})")
    raise DataError("No family that a monitor takes fits these values. Name one with --family.")
