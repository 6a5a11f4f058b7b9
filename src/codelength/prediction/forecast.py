"""From a series in order to values that stand for what comes next."""

from collections.abc import Hashable
from numbers import Integral
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from codelength.data.columns import Measured, UserColumn
from codelength.data.groups import Groups
from codelength.formatting import counted, listing
from codelength.numerics.arrays import Floats
from codelength.numerics.parallel import quiet
from codelength.results.report import Plain
from codelength.segmentation import Segmentation, segment
from codelength.series.ranks import normal_scores, shuffled_order
from codelength.series.times import Time

if TYPE_CHECKING:
    from codelength.segmentation.levels import Levels

_PAIRS = 4096
_SHAPES = {"trend": "its trend", "correlation": "the correlation between neighbours"}


class Basis(NamedTuple):
    """What a forecast used."""

    ahead: int
    start: int
    """The index of the current segment's first value."""
    start_time: Time
    n: int
    """The number of values from there on."""
    changes: int
    model: str
    terms: tuple[str, ...]
    """Any of trend, cycle and correlation."""
    sentence: str

    @classmethod
    def of(cls, found: Segmentation, levels: "Levels", ahead: int) -> "Basis":
        last, periods = found.segments[-1], [c.period for c in levels.problem.encoding.cycles]
        model, size = levels.model, len(levels.series) - int(levels.starts[-1])
        terms = {
            "trend": model.trend or model.power_law,
            "cycle": bool(periods),
            "correlation": model.ar1,
        }
        used = tuple(name for name, is_used in terms.items() if is_used)
        words = [_SHAPES.get(name) or levels.series.clock.describe_cycles(periods) for name in used]
        (place,) = found.places([last.start])
        since = f"the {counted(size, 'value')} since the last change, at {place}"
        sentence = (
            f"This is a forecast {counted(ahead, 'step')} ahead, from "
            + (since if found.changes else "the whole series")
            + (f", with {listing(words)}." if words else ".")
        )
        if not (found.changes or used):
            sentence = (
                "The series shows no change, trend, cycle or correlation, so all of it is used."
            )
        return cls(
            ahead,
            last.start,
            last.start_time,
            size,
            len(found.changes),
            found.model,
            used,
            sentence,
        )

    @property
    def is_plain(self) -> bool:
        return not (self.changes or self.terms)

    def to_dict(self) -> Plain:
        return {name: value for name, value in self._asdict().items() if name != "sentence"} | {
            "terms": list(self.terms)
        }


class Projection(NamedTuple):
    x: UserColumn
    by: UserColumn
    bases: dict[Hashable, Basis]
    """By group, or under None."""


def project(
    x: UserColumn, times: UserColumn, by: UserColumn, ahead: int, **options: UserColumn
) -> Projection:
    """The data as it is, if no series in it has any structure."""
    if not (isinstance(ahead, Integral) and 1 <= ahead <= 10**9):
        raise ValueError(f"ahead is a whole number of steps from 1, not {ahead!r}.")
    found = segment(x, times=times, by=by, **options)
    from codelength.segmentation.projection import current, projected

    results = {None: found} if isinstance(found, Segmentation) else dict(found.items())
    fitted = {label: each for label, each in results.items() if isinstance(each, Segmentation)}
    with quiet():
        levels = {label: current(each.levels) for label, each in fitted.items()}
    bases = {label: Basis.of(each, levels[label], ahead) for label, each in fitted.items()}
    if all(basis.is_plain for basis in bases.values()):
        return Projection(x, by, bases)
    with quiet():
        parts = {
            label: projected(each.levels, levels[label], ahead) for label, each in fitted.items()
        }
    codes = np.repeat(range(len(results)), [len(parts.get(label, ())) for label in results])
    given, values = Measured.of(x), np.concatenate(list(parts.values()))
    unit = next(iter(fitted.values())).levels.series.unit
    measured = Measured(values, given.name, unit, given.omitted + found.omitted)
    return Projection(measured, None if by is None else Groups(list(results), codes), bases)


def depends_on_order(values: Floats) -> bool:
    """Whether neighbours are clearly alike, though the values are not merely sorted."""
    at = np.arange(0, len(values) - 1, len(values) // _PAIRS + 1)
    steps = np.sign(values[at + 1] - values[at])
    if len(at) < 2 or abs(steps.sum()) >= 0.8 * np.abs(steps).sum():
        return False
    here, following = normal_scores(shuffled_order(values[[at, at + 1]].ravel())).reshape(2, -1)
    return bool(here @ following / len(at) > max(0.2, 4 / np.sqrt(len(at))))
