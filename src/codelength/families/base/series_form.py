"""A family as `segment` and `Monitor` see it, which keep only running sums."""

from typing import Literal, NamedTuple


class SeriesForm(NamedTuple):
    """The law of the values or, with `logs`, of their logs."""

    law: Literal["gamma", "normal", "poisson", "negative_binomial", "bernoulli"]
    dispersion: float | None = None
    """The gamma's shape, the normal's sd or the negative binomial's size, if it is known."""
    mean: float | None = None
    """The normal's mean, if it is known."""
    logs: bool = False
