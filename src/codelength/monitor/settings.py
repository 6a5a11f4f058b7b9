"""A family and a false-alarm rate, as the compiled code takes them."""

import math
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from codelength.families import Family
from codelength.families.base.series_form import SeriesForm
from codelength.monitor import layout
from codelength.monitor.layout import Memory
from codelength.series.clock import Length, Period
from codelength.series.resolution import LeastChange

LARGEST = 1e100
LONGEST_RUN = 1e30
# By law, and whether its dispersion is known.
_KINDS = {
    ("gamma", True): layout.GAMMA,
    ("normal", False): layout.NORMAL,
    ("normal", True): layout.LEVEL,
    ("poisson", False): layout.POISSON,
    ("negative_binomial", True): layout.NEGATIVE_BINOMIAL,
    ("bernoulli", False): layout.BERNOULLI,
}
# A false alarm often brings a second, when the stream is seen to be as it was. Set by simulation,
# these keep the mean run between alarms above what was asked for as well.
_MARGINS = {layout.GAMMA: 1.1, layout.NORMAL: 1.3, layout.BERNOULLI: 1.8}
_USUAL_MARGIN = 1.25
# What each law calls its dispersion, and the least and greatest that a monitor takes.
DISPERSIONS = {
    "gamma": ("shape", 0.01, 1e12),
    "negative_binomial": ("size", 0.01, 1e12),
    "normal": ("sd", 1 / LARGEST, LARGEST),
}


def kind_of(form: SeriesForm) -> int | None:
    """Which of the compiled forms this is, if a monitor takes it."""
    return _KINDS.get((form.law, form.dispersion is not None)) if form.mean is None else None


def _checked_form(family: Family) -> tuple[SeriesForm, int]:
    form = family.series_form
    if form is None or (kind := kind_of(form)) is None:
        raise ValueError(
            f"A monitor cannot use {family.name}. It takes exponential, gamma(shape=...), normal, "
            "lognormal, normal(sd=...), poisson, geometric, negative_binomial(size=...), "
            "bernoulli, with a number in place of the dots."
        )
    if form.dispersion is not None:
        name, low, high = DISPERSIONS[form.law]
        if not low <= form.dispersion <= high:
            raise ValueError(
                f"A monitor takes a {name} from {low:g} to {high:g}, not {form.dispersion:g}."
            )
    return form, kind


DIRECTIONS = {"both": 0, "up": 1, "down": -1}


class Settings(NamedTuple):
    """What the user chose, besides the family."""

    false_alarm_every: float
    period: Length | None = None
    direction: str = "both"
    min_change: LeastChange | None = None

    @classmethod
    def of(
        cls, every: float, period: Period | None, direction: str, min_change: float | str | None
    ) -> "Settings":
        if not isinstance(every, Real) or not 2 <= every <= LONGEST_RUN:
            raise ValueError(
                f"false_alarm_every is a number of values from 2 to {LONGEST_RUN:g}, such as "
                f"10000, not {every!r:.40}."
            )
        if direction not in DIRECTIONS:
            raise ValueError(f"direction is 'both', 'up' or 'down', not {direction!r:.40}.")
        least = None if min_change is None else LeastChange.of(min_change)
        return cls(float(every), None if period is None else Length.of(period), direction, least)

    def to_dict(self) -> dict[str, Any]:
        """As `Monitor` takes them."""
        period = self.period and (
            f"{self.period.size:.9f}s" if self.period.timed else self.period.size
        )
        least = self.min_change and (
            f"{self.min_change.size * 100:.15g}%"
            if self.min_change.relative
            else self.min_change.size
        )
        return {
            "false_alarm_every": self.false_alarm_every,
            "period": period,
            "direction": self.direction,
            "min_change": least,
        }

    def matters(self, old: float, new: float) -> bool:
        least = 0.0 if self.min_change is None else float(self.min_change.at(np.array(old)))
        return (new - old) * DIRECTIONS[self.direction] >= 0 and abs(new - old) >= least


def new_memory(family: Family, settings: Settings) -> Memory:
    if settings.period is not None:
        raise ValueError("A named family has no cycle. Leave out the family, or the period.")
    false_alarm_every = settings.false_alarm_every
    memory = np.zeros(1, layout.STATE)
    state, support = memory[0], family.support
    form, kind = _checked_form(family)
    state["kind"], state["known"], state["logged"] = kind, form.dispersion or 1.0, form.logs
    state["lifts_zero"] = support.open
    state["lowest"] = max(support.low, -LARGEST)
    state["highest"] = min(support.high, 2.0**53 if support.discrete else LARGEST)
    # Squares of smaller values would vanish.
    state["finest"] = 1 / LARGEST if kind == layout.NORMAL and not state["logged"] else 0.0
    state["false_alarm_every"] = false_alarm_every
    state["threshold"] = false_alarm_every * _MARGINS.get(kind, _USUAL_MARGIN)
    # Any rarer, and one value could raise an alarm by itself.
    state["wild_tail"] = min(max(0.1 / false_alarm_every, 1e-6), 1e-4)
    return memory


def estimates(family: Family, moments: np.void) -> dict[str, float]:
    """A segment's parameters by maximum likelihood, under the family's names for them."""
    n, mean, squares = moments.item()
    form = family.series_form
    assert form is not None
    known = form.dispersion or 1.0
    if form.law == "gamma":
        found = [known / mean if mean else math.inf]
    elif form.law == "negative_binomial" and "p" in family.parameters:
        found = [known / (known + mean)]
    else:
        found = [mean, math.sqrt(squares / n)]
    return dict(zip(family.parameters, found, strict=False))


def level_of(family: Family, moments: np.void) -> float:
    """A segment's mean or, if of logs, its median."""
    form, mean = family.series_form, float(moments["mean"])
    return math.exp(mean) if form and form.logs else mean
