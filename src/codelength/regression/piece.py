"""Some rows of a regression, checked, with what the whole needs to know of them."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import NamedTuple

import numpy as np

from codelength.data.columns import (
    FILL_IN,
    Column,
    Measured,
    UserColumn,
    as_column,
    as_numbers,
    check_same_order,
    refuse,
)
from codelength.data.groups import Groups
from codelength.data.sample import Sample, omits_missing
from codelength.errors import DataError
from codelength.inference.checking.residuals import MOST_ROWS
from codelength.inference.linked.rows import OwnedRows
from codelength.numerics.arrays import Bools, Floats
from codelength.regression.covariates import (
    Covariate,
    Range,
    as_covariate,
    as_labels,
    missing_in,
    rows_of,
)
from codelength.regression.terms import Term


class Given(NamedTuple):
    """Columns as the user passed them: `x` and those that describe it, and the covariates."""

    columns: dict[str, UserColumn]
    covariates: dict[str, UserColumn]


class Outline(NamedTuple):
    """Of any number of pieces. `some` holds a few thousand of their rows."""

    counts: Floats
    """Of rows: in all, still running, with an upper end, and skipped."""
    ranges: dict[str, Range]
    some: Given

    @staticmethod
    def merged(parts: "Sequence[Outline]") -> "Outline":
        parts = [part for part in parts if part.counts[0]] + [p for p in parts if not p.counts[0]]
        ranges, counts = parts[0].ranges, sum((part.counts for part in parts), np.zeros(4))
        for part in parts[1:]:
            ranges = {name: seen.joined(part.ranges[name]) for name, seen in ranges.items()}
        # The least rows come first, and the rest are in random order, so any start of them is fair.
        sizes = [int(MOST_ROWS * part.counts[0] / max(counts[0], 1)) + 2 for part in parts]
        columns, covariates = (
            {name: _joined([each[name] for each in kind], sizes) for name in kind[0]}
            for kind in zip(*(part.some for part in parts), strict=True)
        )
        x = np.asarray(columns["x"])
        ends, order = _ends(x), np.random.default_rng(0).permutation(len(x))
        order = np.append(ends, order[~np.isin(order, ends)])
        return Outline(counts, ranges, _taken(Given(columns, covariates), order))


def _joined(columns: list[Covariate], sizes: list[int]) -> Covariate:
    parts = [rows_of(column, slice(size)) for column, size in zip(columns, sizes, strict=True)]
    if not any(isinstance(part, Groups) for part in parts):
        return np.concatenate([np.asarray(part) for part in parts])
    labelled = map(as_labels, parts)
    return Groups.of_labels([labels[code] for labels, codes in labelled for code in codes.tolist()])


def _ends(x: Column) -> Column:
    """The rows of the least and the greatest value, which decide the families that can compete."""
    known = np.flatnonzero(x == x)
    return np.unique(known[[x[known].argmin(), x[known].argmax()]]) if len(known) else known


def _taken(given: Given, rows: Column) -> Given:
    return Given(
        *({name: rows_of(column, rows) for name, column in kind.items()} for kind in given)
    )


class Piece:
    """Each row is a group of its own in `sample`. One that is skipped owns nothing."""

    def __init__(
        self, given: Given, terms: Sequence[Term], options: Mapping[str, UserColumn]
    ) -> None:
        measured = Measured.of(given.columns["x"])
        x = measured.values
        check_same_order(x, **given.covariates)
        check_same_order(x, **{key: each for key, each in given.columns.items() if key != "x"})
        x = as_numbers(x, "x", times=True)
        if x.dtype.kind == "M":
            raise DataError("x holds dates. Give the age of each unit, or the length of each wait.")
        self.covariates = {
            key: as_covariate(each, key, len(x)) for key, each in given.covariates.items()
        }
        codes, omit = np.arange(len(x)), omits_missing(options["nan_policy"])
        for key, column in self.covariates.items():
            missing = missing_in(column)
            if not omit:
                refuse(missing, missing, f"The covariate {key!r} is missing (NaN)", FILL_IN)
            codes[missing] = -1
        for term in terms:
            term.check(self.covariates[term.covariate])
        self.columns = {
            key: as_column(np.full(len(x), each) if isinstance(each, Real) else each, key, len(x))
            for key, each in (given.columns | {"x": x}).items()
        }
        by = Groups(range(len(x)), codes)  # type: ignore[arg-type]
        columns: dict[str, UserColumn] = self.columns | {"x": measured._replace(values=x)}
        self.sample = Sample(**columns, by=by, **options, allow_empty=True, passing=True)
        self.rows, self._terms = OwnedRows.of(self.sample.rows), terms
        self.weights = self.rows.failures + self.rows.count("running")

    @property
    def used(self) -> Bools:
        return self.weights > 0

    def outline(self) -> Outline:
        rows, unstarted = np.flatnonzero(self.used), self.sample.unstarted.sum()
        factors = {term.covariate for term in self._terms if term.form == "factor"}
        kept = slice(None) if len(rows) == self.rows.size else rows
        ranges = {
            name: Range.of(rows_of(column, kept), name in factors)
            for name, column in self.covariates.items()
        }
        n, failures = self.weights.sum() + unstarted, self.rows.failures.sum()
        if len(rows) > MOST_ROWS:
            ends, failed = (
                rows[_ends(self.columns["x"][kept])],
                np.flatnonzero(self.rows.failures)[:2],
            )
            picked = np.random.default_rng(0).choice(rows, MOST_ROWS, replace=False)
            first = np.append(ends, np.setdiff1d(failed, ends))
            rows = np.append(first, picked[~np.isin(picked, first)])
        counts = np.array([n, n - failures, failures, self.sample.omitted])
        return Outline(counts, ranges, _taken(Given(self.columns, self.covariates), rows))

    def blanked(self) -> dict[str, Covariate]:
        """The covariates, with those of the skipped rows missing."""
        if self.used.all():
            return self.covariates
        return {
            name: column._replace(codes=np.where(self.used, column.codes, -1))
            if isinstance(column, Groups)
            else np.where(self.used, column, np.nan)
            for name, column in self.covariates.items()
        }
