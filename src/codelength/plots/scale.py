"""The stretch of the axis that a picture shows, and the data laid along it."""

from typing import NamedTuple

import numpy as np

from codelength.data.empirical import Empirical, Frequencies
from codelength.distributions.law import Law
from codelength.distributions.recorded import AsRecorded
from codelength.numerics.arrays import Floats, Ints

MOST_POINTS = 400
MOST_BARS = 60


class Scale(NamedTuple):
    low: float
    high: float
    logarithmic: bool

    @classmethod
    def showing(cls, low: float, middle: float, high: float) -> "Scale":
        """Logarithmic if the lower half would otherwise be squeezed against 0."""
        if high <= low:
            return cls(low - (abs(low) or 2) / 2, low + (abs(low) or 2) / 2, False)
        return cls(low, high, low > 0 and high > 25 * middle)

    def forward(self, x: Floats) -> Floats:
        return np.log10(x) if self.logarithmic else x

    def spaced(self, count: int) -> Floats:
        return (np.geomspace if self.logarithmic else np.linspace)(self.low, self.high, count)

    def padded(self, law: Law) -> "Scale":
        if self.logarithmic:
            factor = (self.high / self.low) ** 0.04
            return Scale(self.low / factor, self.high * factor, True)
        margin, floor = (self.high - self.low) / 20, law.support.low - law.support.discrete / 2
        margin = max(margin, 0.4 * law.support.discrete)
        ceiling = max(law.support.high + law.support.discrete / 2, self.high)
        return Scale(
            max(self.low - margin, min(floor, self.low)), min(self.high + margin, ceiling), False
        )

    def points(self, discrete: bool) -> Floats:
        x = self.spaced(MOST_POINTS // 2)
        return (
            np.unique(np.clip(np.rint(x), np.ceil(self.low), np.floor(self.high)))
            if discrete
            else x
        )

    def density(self, law: Law, x: Floats) -> Floats:
        """Per unit of the axis, so that equal areas are equal chances."""
        density = np.exp(law.logpdf(x[:, None]))[:, 0]
        if law.support.has_spike and not law.support.discrete:
            # A spike has no density of its own, so each point stands for the stretch around it.
            smooth = law.law if isinstance(law, AsRecorded) else law
            edges = np.concatenate(
                [[1.5 * x[0] - x[1] / 2], (x[1:] + x[:-1]) / 2, [1.5 * x[-1] - x[-2] / 2]]
            )
            density = np.diff(smooth.beyond(edges[:, None], False)[:, 0]) / np.diff(edges)
        density[~law.support.holds(x)] = np.nan
        return density * x * np.log(10) if self.logarithmic else density


def quantiles(events: Frequencies, *shares: float) -> list[float]:
    places = np.cumsum(events.counts).searchsorted(np.array(shares) * events.total)
    return [float(value) for value in events.values[places]]


def bulk_of(events: Frequencies) -> Scale:
    """All the values, unless a far few would leave the rest in one bar."""
    low, middle, high = quantiles(events, 0.05, 0.5, 0.95)
    whole = Scale.showing(events.values[0], middle, events.values[-1])
    if whole.logarithmic or low == high:
        return whole
    reach = 2 * (high - low)
    near = events.values[(events.values >= low - reach) & (events.values <= high + reach)]
    return Scale(near[0], near[-1], False)


def bars(data: Empirical, scale: Scale, step: float) -> tuple[Floats, Floats]:
    """Edges and densities. Rounded values get bars of whole steps, or ties would make a comb."""
    events = data.events
    count = int(np.clip(2.2 * events.total ** (1 / 3), 5, MOST_BARS))
    edges, origin = scale.spaced(count + 1), events.values[0]
    if step and scale.logarithmic:
        edges = np.unique(np.floor(edges / step + 0.5) + 0.5) * step
        edges = np.append(max(scale.low - step / 2, scale.low / 2), edges)
    elif step:
        steps = (scale.high - scale.low) / step
        width = step * (1 if steps <= 25 else np.ceil(steps / count))
        start = origin + step * (np.rint((scale.low - origin) / step) - 0.5)
        edges = start + width * np.arange(np.floor((scale.high - start) / width) + 2)
    if data.sketched:
        below = np.interp(edges, events.values, np.cumsum(events.counts) - events.counts / 2)
    else:
        below = np.append(events.up_to(edges[0], inclusive=False), events.up_to(edges[1:]))
    return edges, np.diff(below) / events.total / np.diff(scale.forward(edges))


def spread_out(heights: Floats, count: int = MOST_POINTS) -> Ints:
    """Places in a rising sequence that show its shape, with both ends."""
    if len(heights) <= count:
        return np.arange(len(heights))
    places = heights.searchsorted(np.linspace(heights[0], heights[-1], count))
    return np.unique(np.append(places, len(heights) - 1))
