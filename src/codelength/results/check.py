"""The check of fit as a result, and what it means."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from codelength.data.empirical import Empirical
from codelength.families.base.catalogue import resolve
from codelength.families.base.family import Family
from codelength.families.base.parametrisation import Params
from codelength.formatting import distinct_numbers, number
from codelength.inference.checking import residuals
from codelength.inference.checking.bootstrap import RATE, bootstrap
from codelength.numerics.arrays import Floats
from codelength.numerics.parallel import quiet
from codelength.results.report import Plain, Report, Result, columns_of
from codelength.selection.lengths import BatchLengths

# A family less probable than this cannot rescue a ranking whose best fit fails.
LEADING = 0.001


@dataclass(frozen=True, repr=False)
class Check(Result):
    """Whether the data could have come from a family. A true one fails at most 5% of the time."""

    family: str
    verdict: str
    """`"fits"`, `"close"` (it fails, but by a trifle), `"fails"` or `"unchecked"`."""
    p_value: float | None = None
    """How often the family's own samples, refitted, are as far off. The least is 0.005."""
    at: float | None = None
    """The value at which the data and the fit differ most."""
    observed: float | None = None
    """The share of the data at or below `at`."""
    expected: float | None = None
    """The fit's share at or below `at`."""
    reason: str | None = None
    """Why there was no check."""
    heaped: bool = False
    """Whether most values lie on a few favourites, which was taken for coarse rounding."""
    coarse: bool = False
    """Whether it was made from a summary's sketch, which hides a misfit of 1 or 2 in 100."""
    of_residuals: bool = False
    """Whether `at` is no value, but a distance from what the fit expects of each row."""
    rivals: tuple["Check", ...] | None = None
    """In a ranking, the checks of the next families, made only while each one fails."""

    @property
    def rejected(self) -> bool:
        return self.verdict in ("close", "fails")

    @property
    def misfit(self) -> float | None:
        """The largest difference between the cumulative shares of the data and the fit."""
        if self.observed is None or self.expected is None:
            return None
        return abs(self.observed - self.expected)

    @property
    def nothing_fits(self) -> bool:
        """Whether this family fails, and so does every rival that was checked."""
        return all(check.verdict == "fails" for check in (self, *(self.rivals or ())))

    def sentences(self) -> list[str]:
        name = self.family
        if self.p_value is None:
            return [f"The fit was not checked: {self.reason}."]
        assert self.at is not None and self.observed is not None and self.expected is not None
        p = f"p {'=' if self.p_value > 0.0051 else '<='} {number(self.p_value, 2)}"
        if self.verdict == "fits" and self.coarse:
            return [f"The summarized data shows no misfit of the {name} family."]
        if self.verdict == "fits":
            allowing = ", allowing for values heaped on round numbers" * self.heaped
            return [f"The data is consistent with the {name} family{allowing} (check of fit: {p})."]
        if self.verdict == "close":
            return [
                f"The {name} fit is close but not exact ({p}): its cumulative share is off by "
                f"at most {number(100 * abs(self.observed - self.expected), 2)} in 100."
            ]
        observed, expected = distinct_numbers([100 * self.observed, 100 * self.expected], 2)
        if self.rivals is not None and self.nothing_fits:
            opening = f"No family fits. Even the best, {name}, fails the check of fit ({p})."
        else:
            opening = f"The {name} family does not fit (check of fit: {p})."
        sentences = [
            opening,
            f"{observed}% of the data is at or below {self.at:.15g}, "
            f"where {name} expects {expected}%.",
        ]
        if self.of_residuals:
            sentences[1] = f"{observed}% of the rows lie where it expects the lowest {expected}%."
        if self.rivals is None:
            return sentences
        if self.nothing_fits:
            return [*sentences, "Look at the plot for two modes, outliers or a change over time."]
        return sentences + self.rivals[-1].sentences()

    def report(self) -> Report:
        return Report(f"Does {self.family} fit?", sentences=self.sentences())

    def to_dict(self) -> Plain:
        figures = {**vars(self), "rate": RATE, "misfit": self.misfit}
        if figures.pop("rivals") is not None:
            figures["rivals"] = [rival.to_dict() for rival in self.rivals or ()]
            figures["nothing_fits"] = self.nothing_fits
        return figures

    def to_table(self) -> Plain:
        """A row for each family that was checked."""
        checks = (replace(check, rivals=None) for check in (self, *(self.rivals or ())))
        return columns_of(check.to_dict() for check in checks)


def check_family(coded: BatchLengths, row: int, name: str) -> Check:
    return _check(coded, name, row, _observations(coded, row))


def check_leaders(coded: BatchLengths, row: int, probabilities: Mapping[str, float]) -> Check:
    """Check the most probable family and, while each fails, the next."""
    data = _observations(coded, row)
    checks: list[Check] = []
    for name, share in probabilities.items():
        if checks and (checks[-1].verdict != "fails" or share < LEADING):
            break
        checks.append(_check(coded, name, row, data))
    return replace(checks[0], rivals=tuple(checks[1:]) if len(coded.families) > 1 else None)


def check_residuals(name: str, family: Family, params: Params, data: Empirical) -> Check:
    with quiet():
        found = bootstrap(family, params, data, 0.0)
    if isinstance(found, str):
        return Check(name, "unchecked", reason=found)
    return Check(name, *found[:5], of_residuals=True)


def check_scores(name: str, scores: Floats) -> Check:
    """Of residuals that are standard normal if the family is right."""
    params = {"mean": scores.mean(keepdims=True)}
    return check_residuals(name, resolve("normal(sd=1)"), params, residuals.as_sample(scores))


def _check_counts(coded: BatchLengths, name: str, row: int) -> Check:
    rows, fit = (coded.batch.every_pair() or coded.batch.rest).out_of, coded.fits[name]
    assert rows is not None
    counts, sizes = rows.values[:, residuals.some_rows(rows.frequencies()[:, row]), row]
    if (counts != np.rint(counts)).any():
        return Check(name, "unchecked", reason="this summary holds only a sketch of the counts")
    with quiet():
        law = fit.law_at(fit.rows.searchsorted([row])).over(sizes)
        return check_scores(name, residuals.normal_scores(law, counts - 1, counts))


def _observations(coded: BatchLengths, row: int) -> Empirical | str:
    """The data, or the reason why it cannot serve."""
    if not coded.single_numbers:
        return "the check is for single numbers, not labels or vectors"
    if coded.data.out_of:
        return "each count has a law of its own"
    if not coded.has_failures:
        return "no unit has failed"
    data = Empirical.of(coded.batch, row, coded.data.step)
    if data is None:
        return "this summary holds only statistics of the values"
    return data.spread_out() if data.sketched else data


def _check(coded: BatchLengths, name: str, row: int, data: Empirical | str) -> Check:
    if coded.data.out_of and coded.has_failures:
        return _check_counts(coded, name, row)
    if isinstance(data, str):
        return Check(name, "unchecked", reason=data)
    fit, cells = coded.fits[name], coded.continuous.rest.cells
    place = int(fit.rows.searchsorted(row))
    params = {parameter: values[[place]] for parameter, values in fit.estimate.params.items()}
    with quiet():
        found = bootstrap(
            fit.family, params, data, cells.step[row] if cells and cells.gaps else 0.0
        )
    if isinstance(found, str):
        return Check(name, "unchecked", reason=found)
    verdict, p_value, at, observed, expected, heaped = found
    return Check(name, verdict, p_value, at, observed, expected, None, heaped, data.sketched)
