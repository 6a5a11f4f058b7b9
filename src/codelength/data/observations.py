"""The one form of all data: each row is an interval, a weight and an entry age."""

from typing import NamedTuple

import numpy as np

from codelength.data.columns import Column, refuse
from codelength.data.groups import Groups
from codelength.data.ragged import Ragged, RowsByKind, no_rows
from codelength.data.support import Support
from codelength.numerics.arrays import Bools, Floats


class Observations(NamedTuple):
    """The value is above `lower` and at most `upper`, or else equal to both. NaN is missing."""

    lower: Column
    upper: Column
    """The very same array as `lower`, if every value is exact."""
    weights: Floats | None = None
    entry: Floats | None = None
    groups: Groups | None = None
    out_of: Floats | None = None

    def take(self, rows: Bools) -> "Observations":
        lower = self.lower[rows]
        return Observations(
            lower,
            lower if self.upper is self.lower else self.upper[rows],
            part_of(self.weights, rows),
            part_of(self.entry, rows),
            self.groups and Groups(self.groups.labels, self.groups.codes[rows]),
            part_of(self.out_of, rows),
        )

    def by_kind(self) -> tuple[RowsByKind, Floats]:
        """The rows of each kind, and each group's count of units still running at 0."""
        lower, upper, weights, entry, groups, out_of = self
        size = 1 if groups is None else len(groups.labels)
        if out_of is not None:
            counted = Ragged.of(np.array([lower, out_of], float), weights, groups)
            return RowsByKind(no_rows(size), out_of=counted), np.zeros(size)
        if upper is lower and entry is None:
            return RowsByKind(Ragged.of(lower, weights, groups)), np.zeros(size)

        def part(values: Floats, rows: Bools) -> Ragged:
            within = groups and Groups(groups.labels, groups.codes[rows])
            return Ragged.of(values[..., rows], part_of(weights, rows), within)

        def some(values: Floats | None, rows: Bools) -> Ragged | None:
            return part(values, rows) if values is not None and rows.any() else None

        exact, running, below = lower == upper, upper == np.inf, lower == -np.inf
        between = ~(exact | running | below)
        unstarted = running & (lower == 0)
        late = np.zeros_like(exact) if entry is None else ~unstarted
        counts = np.zeros(size)
        if unstarted.any() or entry is not None:
            codes = np.zeros(len(lower), np.int64) if groups is None else groups.codes
            # Among signed values, 0 is a level like any other.
            signed = np.bincount(codes[np.where(running, lower, upper) < 0], minlength=size) > 0
            unstarted &= ~signed[codes]
            counts += np.bincount(codes[unstarted], part_of(weights, unstarted), size)
            if entry is not None:
                late = np.where(signed[codes], entry > -np.inf, entry > 0)
        rows = RowsByKind(
            part(lower, exact),
            some(lower, running & ~unstarted),
            some(upper, below),
            some(np.array([lower, upper]) if between.any() else None, between),
            some(entry, late),
        )
        return rows, counts

    def refuse_outside(self, support: Support, family: str, zero_is_cell: bool) -> None:
        """Raise for the first row that the family cannot hold."""
        lower, upper = self.lower.astype(float), self.upper.astype(float)
        what = f"The {family} family needs {support}, but there is "
        present = np.ones(len(lower), bool) if self.weights is None else self.weights > 0
        exact, running = lower == upper, upper == np.inf
        outside = np.where(running, (lower < 0) & (support.low >= 0), exact & ~support.holds(lower))
        if zero_is_cell and support.low == 0:
            outside &= lower != 0
        refuse(outside & present, lower, what + "{}", "Correct the value, or use another family.")
        cure, partial = "Correct the row, or use another family.", present & (lower < upper)
        too_low = upper < support.low if support.discrete else upper <= support.low
        refuse(partial & too_low, upper.round(300) + 0.0, what + "a value below {}", cure)
        refuse(partial & (lower >= support.high), lower, what + "a value above {}", cure)


def part_of(column: Floats | None, rows: Bools) -> Floats | None:
    return None if column is None else column[rows]


def ends_of(
    x: Column, upper: Floats | None, censored: Column | None, below: Column | None
) -> tuple[Column, Column]:
    """Both ends of each row, from the ways in which a user can give them."""
    marks = [flags == 1 for flags in (censored, below) if flags is not None]
    if upper is None and not any(mark.any() for mark in marks):
        return x, x
    lower = x.astype(float)
    if upper is None:
        upper = lower.copy()
    else:
        refuse(
            upper < lower, upper, "The upper end {} is below the lower end", "Swap or mend them."
        )
        for end, wrong in ((lower, np.inf), (upper, -np.inf)):
            refuse(end == wrong, end, "An interval lies wholly at {}", "Correct or remove the row.")
        for mark in marks:
            cure = "Give the row either the flag or an upper end."
            refuse(mark & (upper > lower) & (upper < np.inf), upper, _FLAGGED_INTERVAL, cure)
            # The flag speaks of x, or of the upper end if that is all there is.
            lower = np.where(mark & np.isnan(lower), upper, lower)
            upper = np.where(mark, lower, upper)
        missing = ~(np.isfinite(lower) | np.isfinite(upper))
        lower = np.where(missing, np.nan, np.fmax(lower, -np.inf))
        upper = np.where(missing, np.nan, np.fmin(upper, np.inf))
    if len(marks) == 2:
        both = "The value {} is marked both as still running and as below"
        refuse(marks[0] & marks[1], lower, both, "Keep one of the two flags.")
    present = ~np.isnan(lower)
    if censored is not None:
        upper[marks[0] & present] = np.inf
    if below is not None:
        # Strictly below, which matters for counts and for the order of ties.
        rows = marks[-1] & present
        upper[rows], lower[rows] = np.nextafter(lower[rows], -np.inf), -np.inf
    return lower, upper


_FLAGGED_INTERVAL = "A row that is flagged as open at one end has the upper end {}"


def from_entry(lower: Column, upper: Column, entry: Floats) -> Column:
    """The lower ends, given that each unit lived to its entry age."""
    last_seen = np.where(upper < np.inf, upper, lower)
    late = (entry > last_seen) | ((entry == upper) & (lower < upper))
    cure = "Give the age at which the unit came under observation, on the same clock as its exit."
    refuse(late, entry, "The entry age {} is after the unit's exit", cure)
    if upper is lower:
        return lower
    # An entry at 0 says nothing, and must not close an open end.
    return np.where((entry > lower) & (entry != 0), entry, lower)
