"""What a regression predicts at given covariates."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from codelength.data.groups import Groups
from codelength.distributions.compound import AtLeastZero, Blend, Mixture, Share, settled_mean
from codelength.distributions.law import Law
from codelength.errors import BadValue, DataError
from codelength.families.base.quantity import Quantity, checked_level
from codelength.formatting import counted, listing, number, percent
from codelength.numerics.arrays import Bools, Floats, Ints
from codelength.numerics.deferred import special
from codelength.numerics.parallel import quiet
from codelength.numerics.quadrature import heaviest
from codelength.numerics.search import first_float
from codelength.prediction.distribution import Distribution, Figures
from codelength.prediction.mixing import Part
from codelength.prediction.predictive import all_levels, shown_limits
from codelength.regression.coefficients import estimated
from codelength.regression.covariates import Covariate
from codelength.regression.fits import Fitted
from codelength.regression.study import Study
from codelength.results.check import Check
from codelength.results.report import MAX_ROWS, Plain, Report, Result

MISFIT = "the model fails its check of fit, so the limits may not hold"
MOST_ROWS = 200_000
_ROWS_AT_ONCE = 256
# The log of a level, past which a limit would overflow.
_FARTHEST = 300.0


class Estimated(NamedTuple):
    estimate: Figures
    lower: Figures
    upper: Figures


def _predictive(fit: Fitted, matrix: Floats, sizes: Floats | None) -> Law:
    """The level's nodes are close enough that the family's own spread covers the gaps."""
    model, posterior = fit.model, fit.posterior
    means, sds = posterior.along(matrix[fit.best.point.columns])
    middle, log_spread = posterior.weights.argmax(), posterior.means.log_spread

    def law_at(level: Floats, log_spread: Floats) -> Law:
        law = model.law(level, log_spread)
        return law if sizes is None else law.over(sizes)

    like = law_at(means[middle], log_spread[middle] + 0 * means[middle])
    width = model.stride(log_spread[middle])
    if model.of_counts:
        centre, spread = like.bulk()
        width = np.fmin(spread / centre, 1.0)
    step = float(np.clip(0.6 * np.min(width / sds[middle]), 0.05, 1.2))
    scores = np.arange(-np.ceil(4.8 / step), np.ceil(4.8 / step) + 1)[:, None, None] * step
    weights = np.exp(-scores * scores / 2) * posterior.weights[:, None]
    arrays = np.broadcast_arrays(weights / weights.sum(), means + sds * scores, log_spread)
    weights, *at = heaviest(*(each.reshape(-1, matrix.shape[1]) for each in arrays), loss=1e-9)
    components = law_at(*at)
    return Mixture(components, weights, like, settled_mean(components, weights))


class RegressionPredictive(Distribution, Result):
    """The methods of `scipy.stats`. With several rows of covariates, each gives an array."""

    def __init__(
        self,
        study: Study,
        fits: list[tuple[Fitted, float]],
        covariates: Mapping[str, Covariate],
        sizes: Floats | None,
        rows: int | None,
        plugin: bool,
        check: Callable[[], Check],
    ) -> None:
        if (rows or 1) > MOST_ROWS:
            raise DataError(f"Predict for at most {MOST_ROWS:,} rows at a time, not {rows:,}.")
        self._study, self._fits, self._covariates, self._sizes = study, fits, covariates, sizes
        self._matrix, self._plugin = study.fitter.design.matrix(covariates, rows or 1), plugin
        self._check, best = check, fits[0][0]
        levels = estimated(best) @ self._matrix[best.best.point.columns]
        if best.model.link.scale != "identity" and (far := np.abs(levels) > _FARTHEST).any():
            raise BadValue(
                "The covariates are too far from the data for any prediction",
                int(far.argmax()),
                "Check their units.",
            )
        runs = np.array_split(np.arange(rows or 1), -(-(rows or 1) // _ROWS_AT_ONCE))
        parts = [Part(run, self._law(run)) for run in runs]
        super().__init__(parts, rows, study.some.sample.unit, False)

    def _law(self, rows: Ints) -> Law:
        matrix, shares = self._matrix[:, rows], []
        sizes = None if self._sizes is None else self._sizes[rows]
        for fit, share in self._fits:
            law = self._fitted_law(fit, rows) if self._plugin else _predictive(fit, matrix, sizes)
            if law.support.low < 0 and self._never_negative:
                law = AtLeastZero(law)
            shares.append(Share(law, np.arange(len(rows)), np.full(len(rows), share)))
        return shares[0].law if len(shares) == 1 else Blend(shares, len(rows))

    def _fitted_law(self, fit: Fitted, rows: Ints | slice) -> Law:
        at = fit.best.point
        level = estimated(fit) @ self._matrix[at.columns][:, rows]
        law = fit.model.law(level, at.log_spread[0] + 0 * level)
        return law if self._sizes is None else law.over(self._sizes[rows])

    @property
    def _never_negative(self) -> bool:
        rows = self._study.some.rows
        return self._study.some.sample.lifetimes and not any(
            ((kind.values < 0) & (kind.values > -np.inf)).any() for kind in rows.kinds
        )

    def _shaped(self, column: Floats) -> Figures:
        return column if self._groups else column[0]

    def estimate(self, name: str | float = "median", level: float = 0.95) -> Estimated:
        """The `"mean"`, the `"median"` or a quantile such as `"B10"`, with its confidence limits.

        The estimate is the best model's. The limits allow for the other terms and families too.
        """
        quantity, tail = Quantity.of(name), (1 - checked_level(level)) / 2
        best = self._fits[0][0]
        if quantity.share and best.model.of_counts:
            raise ValueError("For counts, estimate the mean. For limits on the next one, use ppf.")

        def of(law: Law) -> Floats:
            return law.inverse(np.asarray(quantity.share), False) if quantity.share else law.mean()

        sizes = np.ones(1) if self._sizes is None else self._sizes
        with quiet():
            normals = []
            for fit, share in self._fits:
                model, posterior = fit.model, fit.posterior
                means, sds = posterior.along(self._matrix[fit.best.point.columns])
                log_spread, units = (
                    posterior.means.log_spread,
                    sizes * model.family.known.get("trials", 1),
                )
                offsets = (
                    0.0
                    if model.of_counts
                    else model.link.forward(of(model.law(0 * log_spread, log_spread)))
                )
                normals.append((share * posterior.weights, model.link, units, means + offsets, sds))

            def below(value: Floats) -> Floats:
                total = np.zeros((2, self._matrix.shape[1]))
                for weights, link, units, means, sds in normals:
                    inside = np.clip(
                        value / units,
                        *{"log": (0, None), "logit": (0, 1)}.get(link.scale, (-np.inf, None)),
                    )
                    total += weights @ np.nan_to_num(
                        special.ndtr((link.forward(inside)[:, None] - means) / sds)
                    )
                return total

            goal = np.array([[tail], [1 - tail]])
            limits = first_float(lambda value: below(np.atleast_2d(value)) >= goal, -np.inf, np.inf)
            figures = np.vstack(
                [of(self._fitted_law(best, slice(None))), np.where(limits > 1e308, np.inf, limits)]
            )
        return Estimated(
            *map(self._shaped, np.maximum(figures, 0.0) if self._never_negative else figures)
        )

    @cached_property
    def _outside(self) -> dict[str, Bools]:
        """Each way in which a row can lie beyond the data, with the rows that do."""
        study, best = self._study, self._fits[0][0]
        found, names = (
            {},
            {study.fitter.design.terms[at].covariate for fit, _ in self._fits for at in fit.chosen},
        )
        for name, values in self._covariates.items():
            least, greatest, levels = study.outline.ranges[name]
            if name in names and levels is None and not isinstance(values, Groups):
                span = f"{name} is outside the data's {number(least)} to {number(greatest)}"
                found[span] = (values < least) | (values > greatest)
        columns = best.best.point.columns
        seen = study.leverages(study.fitter.some.design, columns).max()
        apart = study.leverages(self._matrix, columns) > 1.5 * seen
        found["the data has no such combination"] = apart & ~np.any([*found.values(), 0 * apart], 0)
        return found

    @property
    def extrapolates(self) -> Bools | bool:
        """Whether the covariates lie beyond those of the data, where the terms are a guess."""
        found = np.any(list(self._outside.values()), 0)
        return found if self._groups else bool(found[0])

    def _given(self) -> dict[str, list[object]]:
        columns: dict[str, list[object]] = {
            name: [column.labels[code] for code in column.codes]
            if isinstance(column, Groups)
            else column.tolist()
            for name, column in self._covariates.items()
        }
        if self._sizes is not None:
            columns[str(self._study.some.sample.out_of)] = self._sizes.tolist()
        return columns

    def _quantities(self) -> list[str]:
        if self._fits[0][0].model.of_counts:
            return ["mean"]
        return ["median", *["B10"] * self._study.some.sample.lifetimes] * (self.age is None)

    def to_dict(self, levels: Iterable[float] = ()) -> Plain:
        """A row for each set of covariates, with a column such as `q0.99` for each quantile."""
        table: Plain = self._given()
        table |= {f"q{level}": np.ravel(self.ppf(level)).tolist() for level in all_levels(levels)}
        for name in self._quantities():
            for end, column in zip(("", "_lower", "_upper"), self.estimate(name), strict=True):
                table[name + end] = np.ravel(column).tolist()
        doubt = MISFIT if self._check().verdict == "fails" else None
        outside = np.ravel(self.extrapolates).tolist()
        return table | {"extrapolates": outside, "doubt": [doubt] * len(outside)}

    def to_table(self, levels: Iterable[float] = ()) -> Plain:
        return self.to_dict(levels)

    def report(self, levels: Iterable[float] = ()) -> Report:
        levels, given, names = all_levels(levels), self._given(), self._quantities()
        table, size = self.to_dict(levels), self._matrix.shape[1]
        rows = [
            [
                *(
                    number(c[at], 6) if isinstance(c[at], float) else str(c[at])
                    for c in map(table.get, given)
                    if c
                ),
                *shown_limits([table[f"q{level}"][at] for level in levels]),
                *(
                    "{} ({} to {})".format(
                        *(number(table[name + end][at]) for end in ("", "_lower", "_upper"))
                    )
                    for name in names
                ),
            ]
            for at in range(min(size, MAX_ROWS))
        ]
        lifetimes = bool(self._study.counts["censored"])
        subject = "lives" if lifetimes else "future values"
        sentences = [
            f"Each % column gives the limit that this share of {subject} should not pass.",
            *[f"The last figures are the fit's own {listing(names or [''])}, with 95% intervals."]
            * bool(names),
            *[f"{MISFIT.capitalize()}."] * bool(table["doubt"][0]),
            *["The count is for a size of 1, unless you give another."]
            * (self._sizes is not None and bool((self._sizes == 1).all())),
            *[f"These are the first {MAX_ROWS} of {size:,} rows."] * (size > MAX_ROWS),
            *["The limits take the fit for the truth, so they are too narrow."] * self._plugin,
        ]
        for why, where in self._outside.items():
            if where.any():
                which = f" in {counted(where.sum(), 'row')}" * (size > 1)
                sentences.append(
                    f"This extrapolates{which}: {why}. The limits assume that the terms still hold."
                )
        title = "The life of a new unit" if lifetimes else "What comes next"
        header = [*given, *map(percent, levels), *names]
        align = "l" * len(given) + "r" * len(levels) + "l" * len(names)
        return Report(
            title if self.age is None else "Remaining life", header, align, rows, sentences
        )
