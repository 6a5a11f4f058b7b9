"""What a monitor says about values."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from codelength.data.columns import UserColumn
from codelength.families import Family
from codelength.formatting import counted, parameters
from codelength.numerics.arrays import Bools, Floats
from codelength.results.report import MAX_ROWS, Plain, Report, Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FIGURES = ("tail", "surprise", "alarm", "outlier", "lower_tail", "hole")


def as_family(family: Family | None) -> str:
    return f" as {family.name}" if family else ""


@dataclass(frozen=True)
class Change:
    """An alarm: where it was raised, where the change most likely began, and the parameters.

    `index` and `start` count all the values that the monitor has seen, from 0.
    """

    index: int
    start: int
    before: dict[str, float]
    after: dict[str, float]

    def to_dict(self) -> Plain:
        return dict(vars(self))


class Reading(NamedTuple):
    """A value, judged by those before. `tail` and `surprise` are NaN while they are too few."""

    tail: float
    """The chance of a value at least this large."""
    surprise: float
    """Minus the log of its density or probability or, with no family, of its two-sided tail."""
    alarm: bool
    """Whether a lasting change has just been found."""
    outlier: bool
    """Whether the value is wild, and so left out of the model unless another soon follows."""
    change: Change | None
    """The details of an alarm."""
    lower_tail: float
    """The chance of a value at most this large."""
    hole: bool
    """Whether values that come at regular times were missing before this one."""

    def to_dict(self) -> Plain:
        return {**self._asdict(), "change": self.change and self.change.to_dict()}


@dataclass(frozen=True, repr=False, eq=False)
class Readings(Result):
    """The fields of `Reading` as arrays, and the `changes` found. `first` is the first's index."""

    family: Family | None
    first: int
    values: Floats
    tail: Floats
    surprise: Floats
    alarm: Bools
    outlier: Bools
    changes: list[Change]
    lower_tail: Floats
    hole: Bools
    times: UserColumn = None
    """The index of the values, if they had one."""

    def time_index(self) -> UserColumn:
        return self.times

    def __len__(self) -> int:
        return len(self.values)

    def report(self) -> Report:
        shown = self.changes[:MAX_ROWS]
        hidden = len(self.changes) - len(shown)
        return Report(
            f"{counted(len(self), 'value')} monitored{as_family(self.family)}: "
            f"{counted(len(self.changes), 'alarm')}, {counted(int(self.outlier.sum()), 'outlier')}",
            ("alarm at", "began at", "before", "after"),
            "rrll",
            [
                (str(c.index), str(c.start), parameters(c.before), parameters(c.after))
                for c in shown
            ],
            [f"And {hidden:,} more, in .changes."] if hidden else [],
        )

    def to_dict(self) -> Plain:
        return {
            "family": self.family and self.family.name,
            "n": len(self),
            **{name: getattr(self, name).tolist() for name in _FIGURES},
            "changes": [change.to_dict() for change in self.changes],
        }

    def to_table(self) -> Plain:
        """A row for each value. An alarm's row has the index at which the change began."""
        indices = range(self.first, self.first + len(self))
        starts = {change.index: change.start for change in self.changes}
        return {
            "index": list(indices),
            "value": self.values.tolist(),
            **{name: getattr(self, name).tolist() for name in _FIGURES},
            "change_start": list(map(starts.get, indices)),
        }

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        label: str = "value",
        at: UserColumn = None,
        place: str | None = None,
    ) -> "Axes":
        """A control chart of the values and their tails.

        `at` gives each a place or a time, and `place` names that axis.
        """
        from codelength.plots.control_chart import control_chart

        return control_chart(
            ax,
            np.arange(self.first, self.first + len(self)) if at is None else np.asarray(at),
            self.values,
            np.minimum(self.tail, self.lower_tail),
            self.outlier,
            [(max(c.start - self.first, 0), c.index - self.first) for c in self.changes],
            title=self.report().title,
            label=label,
            place=place or ("index" if at is None else "time"),
        )
