"""Input that is not a column of numbers: labels, and rows of several numbers."""

from collections.abc import Hashable
from typing import Protocol, cast

import numpy as np

from codelength.data.batch import Batch, Extent
from codelength.data.columns import Measured, UserColumn, as_column, as_numbers, refuse
from codelength.data.groups import Groups, as_groups
from codelength.data.points import Points
from codelength.data.sample import Data, Sample
from codelength.data.support import Support
from codelength.errors import BadValue, DataError
from codelength.families.base.family import Family
from codelength.numerics.arrays import Floats, Ints

MOST_CELLS = 50_000_000


def prepare(
    x: UserColumn, families: list[Family], options: dict[str, UserColumn]
) -> tuple[Data, list[Family]] | None:
    """The data, and the families bound to its labels or columns; None for ordinary input."""
    if any(family.takes == "rows" for family in families):
        return _rows(x, families, options)
    if any(family.takes == "labels" for family in families):
        return _labels(x, families, options)
    return None


class Labelled(Protocol):
    """A family that takes labels."""

    labels: list[Hashable]
    unordered: bool

    @property
    def levels(self) -> Floats: ...


class LabelSample(Sample):
    """Labels, as the numbers that stand for them. No summary could restore them."""


def _labels(
    x: UserColumn, families: list[Family], options: dict[str, UserColumn]
) -> tuple[Data, list[Family]]:
    given = Measured.of(x)
    column = as_column(given.values, "x", exact=True)
    found = as_groups(column, len(column))
    bound = [family.bound_to(found.labels) for family in families]
    chosen = cast(Labelled, [family for family in bound if family.takes == "labels"][-1])
    values = _coded(found, chosen)
    if chosen.unordered and len(bound) > 1:
        raise DataError(
            "These labels are not whole numbers, so no other family can be compared with the "
            "categorical. Name it alone."
        )
    plain = all(family.known for family in bound if family.takes == "labels")
    data = (Sample if plain else LabelSample)(
        Measured(values, None, None, given.omitted), **options
    )
    if len(chosen.labels) * len(data.unstarted) > MOST_CELLS:
        raise DataError(
            f"{len(chosen.labels):,} categories in {len(data.unstarted):,} groups pass the limit "
            f"of {MOST_CELLS:,} chances. Use fewer of either."
        )
    return data, bound


def _coded(found: Groups, family: Labelled) -> Floats:
    """The level of each row, or NaN if its label is missing."""
    level_of = (
        dict(zip(family.labels, family.levels.tolist(), strict=True)) if family.labels else {}
    )
    for code, label in enumerate(found.labels):
        if label not in level_of:
            raise BadValue(
                f"x has {label!r:.60}, which is not among the categories,",
                int((found.codes == code).argmax()),
                "Correct it, or add it to them.",
            )
    return np.array([*map(level_of.__getitem__, found.labels), np.nan])[found.codes]


class VectorSample(Sample):
    """Rows of several numbers. The sample proper holds their positions."""

    def __init__(self, columns: Floats, **options: UserColumn) -> None:
        self.columns = columns
        missing = np.isnan(columns).any(0)
        super().__init__(np.where(missing, np.nan, np.arange(columns.shape[1])), **options)

    def batch(self, groups: Ints, needs_values: bool) -> Batch:
        places = self.rows.events.points(groups)
        events = Points(self.columns[:, places.values.astype(np.int64)], places.weights)
        ones = np.ones(len(groups))
        return Batch(Extent(places.n, places.n, 0 * ones, -ones, ones, -ones), events)

    def refuse_outside(self, support: Support, family: str, zero_is_cell: bool) -> None:
        pass


def _rows(
    x: UserColumn, families: list[Family], options: dict[str, UserColumn]
) -> tuple[Data, list[Family]]:
    if len(families) > 1:
        raise ValueError("No other family takes rows, so name the multivariate normal alone.")
    if any(
        options.get(name) is not None
        for name in ("censored", "upper", "below", "entry", "exposure", "trials")
    ):
        raise DataError("The multivariate normal takes only exact values, and none still running.")
    x = Measured.of(x).values
    try:
        table = np.asanyarray(x)
    except ValueError:
        raise DataError("The rows of x differ in length. Give each the same columns.") from None
    if table.dtype.kind in "US":
        table = np.asarray(x, dtype=object)
    if table.ndim != 2 or not table.shape[1]:
        raise DataError(
            f"The multivariate normal needs a 2-D array with a row for each value, but the shape "
            f"of x is {table.shape}. For one column, use the normal."
        )
    family = families[0].bound_to(list(range(table.shape[1])))
    columns = np.empty(table.shape[::-1])
    for at, column in enumerate(columns):
        column[:] = as_numbers(table[:, at], f"Column {at} of x")
        refuse(np.isinf(column), column, f"Column {at} of x has the value {{}}", "Remove its row.")
    return VectorSample(columns, **options), [family]
