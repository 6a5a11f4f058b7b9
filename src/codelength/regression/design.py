"""The columns of all the terms, on a scale that keeps their digits."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from codelength.errors import DataError
from codelength.numerics.arrays import Floats, Ints
from codelength.regression.covariates import MOST_LEVELS, Covariate, Range
from codelength.regression.terms import Term

MOST_COLUMNS = 300

Chosen = tuple[int, ...]
"""Some of a design's terms, by their places, in order."""


def given_terms(terms: Sequence[Term], ranges: Mapping[str, Range]) -> list[Term]:
    for term in terms:
        if why := _obstacle(ranges[term.covariate]):
            raise DataError(f"The term {term.name} cannot be fitted: {term.covariate!r} {why}.")
    return [term._replace(levels=ranges[term.covariate].levels) for term in terms]


def possible_terms(
    ranges: Mapping[str, Range], sample: Mapping[str, Covariate]
) -> tuple[list[Term], dict[str, str]]:
    """Each covariate, and its log if it is positive; and why any is left out."""
    terms, left_out = [], {}
    for name, (least, greatest, levels) in ranges.items():
        if why := _obstacle(ranges[name]):
            left_out[name] = why
            continue
        terms.append(Term(name, "", levels))
        values = np.asarray(sample[name]) if levels is None else np.empty(0)
        # On two values, the log is the same term.
        if least > 0 and ((values > least) & (values < greatest)).any():
            terms.append(Term(name, "log"))
    return terms, left_out


def _obstacle(seen: Range) -> str | None:
    if seen.is_constant:
        return "is the same in every row"
    return f"has over {MOST_LEVELS} levels" if len(seen.levels or ()) > MOST_LEVELS else None


class Design(NamedTuple):
    """The first column is the intercept's. Each other has `centres` taken off, over `scales`."""

    terms: list[Term]
    owners: Ints
    """The term of each column; −1 for the intercept."""
    centres: Floats
    scales: Floats

    @classmethod
    def of(
        cls, terms: list[Term], ranges: Mapping[str, Range], sample: Mapping[str, Covariate]
    ) -> "Design":
        widths = [1, *(len(term.column_names) for term in terms)]
        if sum(widths) > MOST_COLUMNS:
            raise DataError(
                f"The terms have {sum(widths):,} coefficients, past the limit of {MOST_COLUMNS}. "
                "For many groups, use compare or pool=True."
            )
        owners = np.arange(-1, len(terms)).repeat(widths)
        centres, scales = np.zeros(len(owners)), np.ones(len(owners))
        for at, term in enumerate(terms):
            if term.levels is None:
                seen = np.append(np.asarray(sample[term.covariate]), ranges[term.covariate][:2])
                values = term.columns(seen)
                centres[owners == at], scales[owners == at] = values.mean(), values.std() or 1.0
        return cls(terms, owners, centres, scales)

    def columns_of(self, chosen: Chosen) -> Ints:
        return np.flatnonzero(np.isin(self.owners, (-1, *chosen)))

    def matrix(self, covariates: Mapping[str, Covariate], size: int) -> Floats:
        """Of shape (columns, rows). Those of an absent covariate are 0."""
        matrix = np.zeros((len(self.owners), size))
        matrix[0] = 1.0
        for at, term in enumerate(self.terms):
            if term.covariate in covariates:
                first, values = (
                    self.owners.searchsorted(at),
                    term.columns(covariates[term.covariate]),
                )
                matrix[first : first + len(values)] = (values - self.centres[first]) / self.scales[
                    first
                ]
        matrix[np.isnan(matrix)] = 0.0
        return matrix
