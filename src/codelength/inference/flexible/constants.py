"""What the flexible predictive has learned from real columns.

`benchmarks.accuracy.learn_flexible` fits these, and scores them on sources that it left out.
"""

from typing import NamedTuple


class Constants(NamedTuple):
    """Each is stated for 30 values."""

    odds: float = 5.5
    """Before the data is seen: the flexible code against the families. They grow as √n."""
    tie_odds: float = 16.9
    """The odds that ties are favourite values, and not chance."""
    even_odds: float = 0.3
    """The odds of an even spread between hard ends, against the tree."""
    smoothing: float = 0.72
    """How far the order statistics are averaged each way, in log-odds."""
    tail_gaps: float = 12.7
    """About how many of the outermost gaps set a tail."""
    upper_shape: float = -0.06
    """The prior mean of the upper tail's shape. That of the lower is 0."""
    upper_doubt: float = 0.98
    """What is added to that shape for the doubt in it, times the root of the number of gaps."""
    lower_doubt: float = 0.53


LEARNED = Constants()
