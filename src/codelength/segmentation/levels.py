"""What a solution's segments are like, in the user's units."""

import math
from functools import cached_property

import numpy as np

from codelength.numerics.arrays import Floats, Ints
from codelength.segmentation.encoding import PowerLawEncoding
from codelength.segmentation.problem import Problem, isolated
from codelength.series import constants
from codelength.series.costs.statistics import Products, SegmentStatistics
from codelength.series.cycles import swing_at

# What describes a segment that was found by ranks.
_QUANTILES = {"q0.05": 0.05, "median": 0.5, "q0.95": 0.95}


class Levels:
    """A level is a mean or, for logs and ranks, a median."""

    def __init__(self, problem: Problem, edges: Ints) -> None:
        self.problem, self.edges = problem, edges
        self.series, self.model = problem.encoding.series, problem.encoding.model
        self.starts = self._first_values()

    def _first_values(self) -> Ints:
        """Outliers between two segments go with the one whose values they are nearer."""
        problem, values = self.problem, self.problem.encoding.values
        if not len(problem.outliers):
            return self.edges[:-1]
        starts, before = problem.index(self.edges[:-1]), problem.index(self.edges[1:-1] - 1)
        for at in np.flatnonzero(starts[1:] > before + 1):
            old, new = values[before[at]], values[starts[at + 1]]
            between = values[before[at] + 1 : starts[at + 1]]
            starts[at + 1] -= np.cumprod((abs(between - new) < abs(between - old))[::-1]).sum()
        starts[0] = 0
        return starts

    @cached_property
    def outliers(self) -> Ints:
        """Ranks set none aside, so theirs are lone values far beyond the rest of a segment."""
        if not self.model.ranked:
            return self.problem.outliers
        found = []
        for start, part in zip(
            self.starts, np.split(self.series.values, self.starts[1:]), strict=True
        ):
            edge = math.isqrt(len(part) - 1)
            low, middle, high = np.sort(part)[[edge, len(part) // 2, -1 - edge]]
            reach = constants.SPIKE * max(
                high - middle, middle - low, self.series.step * (low < high)
            )
            found.append(start + np.flatnonzero(np.abs(part - middle) > reach))
        return isolated(np.concatenate(found))

    @cached_property
    def stats(self) -> SegmentStatistics:
        return self.problem.search.survey(self.edges)[0]

    @cached_property
    def fitted(self) -> dict[str, Floats]:
        """The parameters on the model's own scale."""
        return self.problem.encoding.params(self.problem.cost, self.stats)

    @cached_property
    def params(self) -> dict[str, Floats]:
        if not self.model.ranked:
            return self.fitted
        kept = self.starts - np.searchsorted(self.outliers, self.starts)
        parts = np.split(np.delete(self.series.values, self.outliers), kept[1:])
        figures = [[*np.quantile(p, list(_QUANTILES.values())), p.mean(), p.std()] for p in parts]
        params = dict(zip([*_QUANTILES, "mean", "sd"], np.transpose(figures), strict=True))
        if self.model.trend:
            first, last = self.ends
            places = self.series.clock.places[[self.starts, self.lasts]]
            params["slope"] = (last - first) / np.maximum(places[1] - places[0], 1)
        return params | ({"ar1": self.fitted["ar1"]} if self.model.ar1 else {})

    @property
    def lasts(self) -> Ints:
        lasts: Ints = np.append(self.starts[1:], len(self.series)) - 1
        return lasts

    @cached_property
    def _ranked(self) -> tuple[Floats, Floats]:
        return np.sort(self.series.scores), np.sort(self.series.values)

    def from_scale(self, levels: Floats, beyond: bool = False) -> Floats:
        """Ranks stay within the values, unless they may go `beyond` at the slope of each half."""
        if self.model.ranked:
            scores, values = self._ranked
            ends = np.where(levels > 0, -1, 0)
            slopes = (values[ends] - values[len(values) // 2]) / scores[ends]
            past = levels - np.clip(levels, scores[0], scores[-1])
            found: Floats = np.interp(levels, scores, values) + (slopes * past if beyond else 0)
            return found
        if not self.model.takes_logs:
            return levels
        if "ceiling" in self.fitted:
            ceiling: float = self.fitted["ceiling"][0]
            return ceiling - np.exp(levels)
        return np.exp(levels) + (self.fitted["floor"][0] if "floor" in self.fitted else 0)

    def on_scale(self, segment: Ints, places: Floats) -> Floats:
        """A normal model's level, on its own scale and without its cycles."""
        level = self.fitted["meanlog" if self.model.takes_logs else "mean"][segment]
        if self.model.trend and isinstance(self.stats, Products):
            level = level + self.fitted["slope"][segment] * (places - self.stats.t[segment])
        return level

    def at(self, segment: Ints, index: Ints, with_cycles: bool = False) -> Floats:
        """The level that these segments give to the values at these places."""
        params, law = (
            {name: column[segment] for name, column in self.fitted.items()},
            self.model.form.law,
        )
        encoding = self.problem.encoding
        if isinstance(encoding, PowerLawEncoding):
            shares = np.cumsum(self.series.positive)[index] / encoding.end
            return params["mtbf"] * shares ** (1 - encoding.beta)
        if "rate" in params:
            return params["rate"] if law == "poisson" else params.get("shape", 1) / params["rate"]
        if "p" in params:
            return (
                params["p"] if law == "bernoulli" else params.get("size", 1) * (1 / params["p"] - 1)
            )
        if self.model.ranked and not (self.model.trend or encoding.cycles):
            medians = self.params["median"]
            # Among heavy ties the median may not move at all.
            return (medians if np.diff(medians).all() else self.params["mean"])[segment]
        level = self.on_scale(segment, self.series.clock.places[index])
        if with_cycles and encoding.cycles:
            level = level + swing_at(encoding.cycles, self.series.clock.places[index])
        return self.from_scale(level)

    @cached_property
    def ends(self) -> tuple[Floats, Floats]:
        """Each segment's level at its first value and at its last."""
        segments = np.arange(len(self.starts))
        return self.at(segments, self.starts), self.at(segments, self.lasts)

    @property
    def before(self) -> Floats:
        return self.ends[1][:-1]

    @property
    def after(self) -> Floats:
        return self.ends[0][1:]

    def sizes(self) -> Floats:
        """How far each change moves the level, its course or the spread."""
        sizes = np.abs(self.after - self.before)
        if self.model.trend:
            continued = self.at(np.arange(len(sizes)), self.lasts[1:])
            sizes = np.fmax(sizes, np.abs(self.ends[1][1:] - continued))
        if self.model.is_gaussian and not self.model.shared_sd:
            logs = self.model.takes_logs
            spreads = self.params["sdlog"] * self.ends[0] if logs else self.params["sd"]
            sizes = np.fmax(sizes, np.abs(np.diff(spreads)))
        return sizes
