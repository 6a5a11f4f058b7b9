"""A parametric bootstrap of the distance between the data and the fit, and what it means."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from codelength.data.empirical import Empirical, single_numbers
from codelength.formatting import distinct_numbers, number
from codelength.inference.checking.cuts import cuts_for
from codelength.inference.checking.life_table import LifeTable
from codelength.inference.checking.refit import CellModel
from codelength.numerics.arrays import Floats
from codelength.numerics.parallel import quiet
from codelength.results.report import Report, Result
from codelength.selection.lengths import BatchLengths, Entry

RATE = 0.05
REPLICATES = 199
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
    """Whether it was made from a summary's sketch, which shows only a gross misfit."""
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
            return [f"The summarized data shows no gross misfit of the {name} family."]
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
        if self.rivals is None:
            return sentences
        if self.nothing_fits:
            return [*sentences, "Look at the plot for two modes, outliers or a change over time."]
        return sentences + self.rivals[-1].sentences()

    def report(self) -> Report:
        return Report(f"Does {self.family} fit?", sentences=self.sentences())

    def to_dict(self) -> dict[str, Any]:
        figures = {**vars(self), "rate": RATE, "misfit": self.misfit}
        if figures.pop("rivals") is not None:
            figures["rivals"] = [rival.to_dict() for rival in self.rivals or ()]
            figures["nothing_fits"] = self.nothing_fits
        return figures


def check_family(coded: BatchLengths, row: int, name: str) -> Check:
    return _check(coded.entries[name], row, _observations(coded, row))


def check_leaders(coded: BatchLengths, row: int, probabilities: Mapping[str, float]) -> Check:
    """Check the most probable family and, while each fails, the next."""
    data = _observations(coded, row)
    checks: list[Check] = []
    for name, share in probabilities.items():
        if checks and (checks[-1].verdict != "fails" or share < LEADING):
            break
        checks.append(_check(coded.entries[name], row, data))
    return replace(checks[0], rivals=tuple(checks[1:]) if len(coded.families) > 1 else None)


def _observations(coded: BatchLengths, row: int) -> Empirical | str:
    """The data, or the reason why it cannot serve."""
    if not single_numbers(coded):
        return "the check is for single numbers, not labels or vectors"
    data = Empirical.of(coded, row)
    if data is None:
        return "this summary holds only statistics of the values"
    return data.spread_out() if data.sketched else data


def _check(entry: Entry, row: int, data: Empirical | str) -> Check:
    if isinstance(data, str):
        return Check(entry.family.name, "unchecked", reason=data)
    place = int(entry.rows.searchsorted(row))
    with quiet():
        return _bootstrap(entry, {k: v[[place]] for k, v in entry.estimate.params.items()}, data)


def _bootstrap(entry: Entry, params: dict[str, Floats], data: Empirical) -> Check:
    family, free = entry.family, len(params)
    law = family.law(**params)
    cuts = cuts_for(law, data)
    if len(cuts.recorded) <= free or data.events.total <= free + 1:
        return Check(family.name, "unchecked", reason="there are too few different values")
    tables, model = LifeTable.of(data, cuts, law), CellModel(family, params, cuts.true)
    points, hazards = model.fit(tables, np.zeros((free, 1)), slice(None), turns=25)
    distances = tables.distance(hazards)
    best = int(distances.argmin())
    rounding = slice(best, best + 1)
    table = tables.take(rounding)
    hazard = np.broadcast_to(hazards, tables.failed.shape)[:, rounding]
    if not np.isfinite(hazard).all():
        return Check(family.name, "unchecked", reason="its distribution function overflows here")
    start = np.broadcast_to(points, (free, len(distances)))[:, rounding]

    copies = table.simulate(hazard, REPLICATES, np.random.default_rng(0))
    # Samples with too few failures would not have been checked either.
    copies = copies.take(copies.failed.sum(0) >= min(free + 2, table.failed.sum()))
    null = copies.distance(model.fit(copies, start, rounding, turns=6)[1])
    p_value = (1 + int((null >= distances[best] * (1 - 1e-6)).sum())) / (1 + len(null))

    # The misfit that is stated is that of the fit on show, not of the refit to the cells.
    seen, fitted = table.survival()[:, 0], law.beyond(cuts.true[:, rounding], True)[:, 0]
    gaps = np.nan_to_num(np.abs(seen - fitted))
    worst = int((gaps * np.sqrt(table.watched[:, 0])).argmax())
    verdict = _verdict(p_value, gaps, fitted)
    places = np.floor(cuts.recorded) if family.support.discrete else cuts.recorded
    at = float(distinct_numbers(places.tolist())[worst])
    observed, expected = float(1 - seen[worst]), float(1 - fitted[worst])
    return Check(
        family.name, verdict, p_value, at, observed, expected, None, cuts.heaped, data.sketched
    )


def _verdict(p_value: float, gaps: Floats, fitted: Floats) -> str:
    if p_value >= RATE:
        return "fits"
    # Limits rest on the tails, so there a trifle is a quarter of the tail, down to 1 in 2,000.
    allowed = np.clip(np.minimum(fitted, 1 - fitted) / 4, 0.0005, 0.01)
    return "close" if (gaps <= allowed).all() else "fails"
