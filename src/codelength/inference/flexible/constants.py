"""What the flexible predictive has learned from real columns.

`benchmarks.accuracy.learn_flexible` fits these, and scores them on sources that it left out.
"""

from typing import NamedTuple


class Constants(NamedTuple):
    """Each is stated for 30 values."""

    odds: float = 5.0
    """Before the data is seen: the flexible code against the families. They grow as √n."""
    tie_odds: float = 3.0
    """The odds that ties are favourite values, and not chance."""
    smoothing: float = 0.66
    """How far the order statistics are averaged, in log-odds, at the median."""
    smoothing_decay: float = 0.45
    """The power of n by which that shrinks."""
    smoothing_outwards: float = 0.15
    """The power of 1/p(1 − p) by which it grows, since an outer rank is less certain."""
    tail_gaps: float = 11.0
    """About how many of the outermost gaps set a tail."""
    upper_shape: float = -0.18
    """The prior mean of the upper tail's shape. That of the lower is 0."""
    upper_doubt: float = 1.2
    """What is added to that shape for the doubt in it, times the root of the number of gaps."""
    lower_doubt: float = 0.5


LEARNED = Constants()
