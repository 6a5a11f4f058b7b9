"""The times of events as a series of gaps."""

import numpy as np

from codelength.data.step import recording_step
from codelength.numerics.arrays import Floats


def untied(gaps: Floats, step: float | None) -> tuple[Floats, int]:
    """The gaps, and how many events have the time of the one before."""
    tied = int(np.count_nonzero(gaps == 0))
    if 0 < tied < len(gaps):
        gaps = _spread(gaps, step or float(recording_step(gaps[:, None], True).step[0]))
    return gaps, tied


def _spread(gaps: Floats, tick: float) -> Floats:
    """Spread the events of one time evenly over its tick, which leaves the rate as it was."""
    moment = np.append(0, np.cumsum(gaps > 0))
    rank = np.arange(len(moment)) - np.searchsorted(moment, moment)
    shifts: Floats = np.diff((rank + 0.5) / np.bincount(moment)[moment])
    width: float = min(tick, gaps[gaps > 0].min())
    return gaps + width * shifts
