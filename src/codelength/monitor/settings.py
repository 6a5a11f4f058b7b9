"""A family and a false-alarm rate, as the compiled code takes them."""

import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from codelength.families import Family
from codelength.monitor import layout
from codelength.monitor.layout import Record

LARGEST = 1e100
LONGEST_RUN = 1e30
# By title and known parameter.
_KINDS = {
    ("exponential",): layout.GAMMA,
    ("gamma", "shape"): layout.GAMMA,
    ("normal",): layout.NORMAL,
    ("lognormal",): layout.NORMAL,
    ("normal", "sd"): layout.LEVEL,
    ("poisson",): layout.POISSON,
    ("geometric",): layout.NEGATIVE_BINOMIAL,
    ("negative_binomial", "size"): layout.NEGATIVE_BINOMIAL,
    ("bernoulli",): layout.BERNOULLI,
}
# A false alarm often brings a second, when the stream is seen to be as it was. Set by simulation,
# these keep the mean run between alarms above what was asked for as well.
_MARGINS = {layout.GAMMA: 1.1, layout.NORMAL: 1.3, layout.BERNOULLI: 1.8}
_USUAL_MARGIN = 1.25
KNOWN_RANGES = {"shape": (0.01, 1e12), "size": (0.01, 1e12), "sd": (1 / LARGEST, LARGEST)}


def needs_known(title: str) -> list[str] | None:
    """The parameters that a family must be given to be monitored, or None if it cannot be."""
    return next((known for name, *known in _KINDS if name == title), None)


def _kind(family: Family) -> int:
    kind = _KINDS.get((family.title, *family.known))
    if kind is None:
        names = [f"{title}({known[0]}=...)" if known else title for title, *known in _KINDS]
        raise ValueError(
            f"A monitor cannot use {family.name}. It takes {', '.join(names)}, "
            "with a number in place of the dots."
        )
    for name, value in family.known.items():
        low, high = KNOWN_RANGES[name]
        if not low <= value <= high:
            raise ValueError(f"A monitor takes a {name} from {low:g} to {high:g}, not {value:g}.")
    return kind


def new_memory(family: Family, false_alarm_every: float) -> NDArray[Any]:
    if not isinstance(false_alarm_every, Real) or not 2 <= false_alarm_every <= LONGEST_RUN:
        raise ValueError(
            f"false_alarm_every is a number of values from 2 to {LONGEST_RUN:g}, such as 10000, "
            f"not {false_alarm_every!r:.40}."
        )
    memory = np.zeros(1, layout.STATE)
    state, support = memory[0], family.support
    state["kind"] = kind = _kind(family)
    state["known"] = next(iter(family.known.values()), 1.0)
    state["logged"] = family.title == "lognormal"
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


def estimates(family: Family, group: Record) -> dict[str, float]:
    """A segment's parameters by maximum likelihood, under the family's names for them."""
    n, mean, squares = group.item()
    if family.title in ("exponential", "gamma"):
        found = [family.known.get("shape", 1.0) / mean if mean else math.inf]
    else:
        found = [1 / (1 + mean) if family.title == "geometric" else mean, math.sqrt(squares / n)]
    return dict(zip(family.parameters, found, strict=False))
