"""A regression, as a result."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from codelength.data.columns import UserColumn, refuse
from codelength.data.out_of import checked_sizes, given_sizes
from codelength.errors import DataError
from codelength.families.base.quantity import checked_level
from codelength.formatting import chance, listing, number, parameters
from codelength.numerics.parallel import quiet
from codelength.plots import Panels
from codelength.regression import residuals
from codelength.regression.coefficients import Coefficient, coefficients_of
from codelength.regression.covariates import as_covariate, missing_in, named_columns
from codelength.regression.fits import Fitted
from codelength.regression.prediction import RegressionPredictive
from codelength.regression.search import Standings
from codelength.regression.study import Study
from codelength.regression.terms import Term
from codelength.results.check import Check, check_residuals, check_scores
from codelength.results.report import Plain, Report, Result, columns_of
from codelength.results.verdicts import skipped_sentences, verdict
from codelength.selection.lengths import close_to_best

_MISFIT = (
    "This fails the check of fit, so the intervals and limits may not hold. The family "
    "may be wrong, or a term missing, such as a square. Look at the plot."
)


class Regression(Result):
    """The best `family` and `terms`. Predictions weigh the other good ones too."""

    def __init__(
        self,
        study: Study,
        standings: Standings,
        chosen: bool,
        skipped: dict[str, str],
        left_out: dict[str, str],
    ) -> None:
        self._study, self._standings, self._chosen = study, standings, chosen
        self._best, self._design = standings.fits[0], study.fitter.design
        self.skipped = skipped
        """Why each family that was not fitted was left out."""
        self.left_out = left_out
        """The same for covariates."""
        self.family, self.n = self._best.model.family, study.counts["n"]
        self.terms = [self._design.terms[at].name for at in self._best.chosen]
        self.log_likelihood = self._best.log_likelihood
        self.length = standings.lengths[self._best.model, self._best.chosen]

    @property
    def params(self) -> dict[str, float]:
        """The parameter of shape or spread that all rows share, if the family has one."""
        model, at = self._best.model, self._best.best.point
        params = model.params(np.zeros(1), at.log_spread[0])
        return {name: float(params[name][0]) for name in filter(None, [model.link.shape])}

    @cached_property
    def coefficients(self) -> dict[str, Coefficient]:
        """By name, such as `log(volts)` or `supplier=B`, with 95% intervals for these terms."""
        return self.intervals()

    def intervals(self, level: float = 0.95) -> dict[str, Coefficient]:
        """The coefficients, with intervals at another level."""
        with quiet():
            return coefficients_of(self._design, self._best, checked_level(level))

    @cached_property
    def inclusion(self) -> dict[str, float]:
        """The probability of each term that was tried. A covariate's forms are rivals."""
        keys, totals = self._standings.lengths, np.zeros(len(self._design.terms))
        for (_, chosen), share in zip(keys, self._standings.shares(keys), strict=True):
            totals[list(chosen)] += share
        return {
            term.name: min(total, 1.0)
            for term, total in zip(self._design.terms, totals.tolist(), strict=True)
        }

    @cached_property
    def probabilities(self) -> dict[str, float]:
        """Each family's, over all its sets of terms; the most probable first."""
        keys, totals = self._standings.lengths, dict[str, float]()
        for (model, _), share in zip(keys, self._standings.shares(keys).tolist(), strict=True):
            totals[model.family.name] = totals.get(model.family.name, 0.0) + share
        return dict(sorted(totals.items(), key=lambda item: -item[1]))

    @cached_property
    def _check(self) -> Check:
        name, best = self.family.name, self._best
        with quiet():
            if not best.model.of_counts:
                data, params = residuals.at_the_middle(self._study, best)
                return check_residuals(name, self.family, params, data)
            if self._study.some.sample.lifetimes:
                return Check(name, "unchecked", reason="the check of counts needs them exact")
            return check_scores(name, residuals.count_scores(self._study, best))

    def check(self) -> Check:
        """Whether the family describes the scatter that the terms leave. It is seeded."""
        return self._check

    def _weighed(self, known: set[str]) -> list[tuple[Fitted, float]]:
        """The models that can be mixed with the best, among those whose covariates are known."""
        needed = (self._design.terms[at].covariate for at in self._best.chosen)
        if missing := [name for name in dict.fromkeys(needed) if name not in known]:
            raise DataError(f"A prediction needs a value of {listing(missing)}.")
        fits = [
            fit
            for fit in self._standings.fits
            if fit.model.of_counts == self._best.model.of_counts
            and known >= {self._design.terms[at].covariate for at in fit.chosen}
        ]
        shares = self._standings.shares((fit.model, fit.chosen) for fit in fits)
        return list(zip(fits, shares.tolist(), strict=True))

    def predict(
        self,
        frame: Any = None,
        /,
        *,
        exposure: UserColumn = None,
        trials: UserColumn = None,
        method: str = "universal",
        **values: UserColumn,
    ) -> RegressionPredictive:
        """The next value at these covariates, given by name or as a frame or mapping.

        It allows for the doubt in the coefficients, the terms and the family, unless `method` is
        `"plugin"`. A count is for an `exposure` or `trials` of 1 by default.
        """
        if method not in ("universal", "plugin"):
            raise ValueError(f"Unknown method {method!r}. The methods are universal and plugin.")
        ranges, own = self._study.outline.ranges, self._study.some.sample.out_of
        if unknown := [name for name in values if name not in ranges]:
            raise DataError(
                f"{unknown[0]!r} is no covariate here. They are {', '.join(ranges) or 'none'}."
            )
        given = {
            k: v for k, v in named_columns({} if frame is None else frame).items() if k in ranges
        } | values
        fits = self._weighed(set(given))
        used = {self._design.terms[at].covariate for fit, _ in fits for at in fit.chosen}
        kind, sizes = given_sizes(exposure, trials)
        if kind not in (None, own):
            raise DataError(f"The data had no {kind}, so a prediction takes none.")
        lengths = [len(each) for each in (*given.values(), sizes) if np.ndim(each)]
        rows = max(lengths, default=None)
        if rows == 0:
            raise DataError("There are no rows to predict for.")

        def spread(column: UserColumn) -> UserColumn:
            return column if np.ndim(column) else [column] * (rows or 1)

        covariates = {
            name: as_covariate(spread(given[name]), name, rows or 1)
            for name in given
            if name in used
        }
        for name, column in covariates.items():
            refuse(
                missing_in(column),
                missing_in(column),
                f"The covariate {name!r} is missing (NaN)",
                "Fill it in.",
            )
        for term in (self._design.terms[at] for fit, _ in fits[:1] for at in fit.chosen):
            term.check(covariates[term.covariate])
        if own:
            sizes = checked_sizes(spread(1.0 if sizes is None else sizes), own, rows or 1)
            refuse(~(sizes > 0), sizes, own + " is {}", "Give a number above 0.")
        fits = (
            fits[:1]
            if method == "plugin"
            else [each for each in fits if self._holds(each[0], covariates)]
        )
        total = sum(share for _, share in fits)
        with quiet():
            shares = [(fit, share / total) for fit, share in fits]
            return RegressionPredictive(
                self._study, shares, covariates, sizes, rows, method == "plugin", self.check
            )

    def _holds(self, fit: Fitted, covariates: dict[str, Any]) -> bool:
        """A rival that takes a log has nothing to say where the covariate is not positive."""
        terms = (self._design.terms[at] for at in fit.chosen)
        return all(term.form != "log" or (covariates[term.covariate] > 0).all() for term in terms)

    def plot(self, ax: "Panels | None" = None, *, label: str | None = None) -> Panels:
        """Draw the values against the strongest term, and a probability plot of what is left."""
        from codelength.regression.picture import plot_regression

        return plot_regression(self._study, self._best, self.check(), ax, label)

    def to_table(self) -> Plain:
        """A row for each coefficient."""
        terms = [
            None,
            *(
                self._design.terms[at].name
                for at in self._best.chosen
                for _ in self._design.terms[at].column_names
            ),
        ]
        return columns_of(
            {
                "coefficient": name,
                "term": term,
                **figures._asdict(),
                "probability": self.inclusion[term] if term else 1.0,
            }
            for term, (name, figures) in zip(terms, self.coefficients.items(), strict=True)
        )

    def to_dict(self) -> Plain:
        return {
            **self._study.counts,
            "unit": self._study.some.sample.unit,
            "family": self.family.name,
            "params": self.params,
            "scale": self._best.model.link.scale,
            "terms": self.terms,
            "coefficients": {name: each._asdict() for name, each in self.coefficients.items()},
            "log_likelihood": self.log_likelihood,
            "length": self.length,
            "inclusion": self.inclusion,
            "probabilities": self.probabilities,
            "skipped": self.skipped,
            "left_out": self.left_out,
            "check": self.check().to_dict(),
        }

    def _steps(self, term: Term) -> Iterator[tuple[float, str]]:
        """For each column, a change of it that a person can picture, and that in words."""
        if term.levels is not None:
            yield from ((1.0, f"against {term.levels[0]}") for _ in term.levels[1:])
            return
        least, greatest, _ = self._study.outline.ranges[term.covariate]
        if term.form == "log":
            yield np.log(2), "for each doubling"
        elif term.form:
            ends = term.columns(np.array([least, greatest]))[0]
            yield ends[1] - ends[0], f"from {number(least)} to {number(greatest)}"
        else:
            step = (
                10 ** np.floor(np.log10((greatest - least) / 2)) if greatest - least != 1 else 1.0
            )
            yield step, f"for each {number(step)} more"

    def _rows(self) -> Iterator[list[str]]:
        adds = self._best.model.link.scale == "identity"
        for term in (self._design.terms[at] for at in self._best.chosen):
            for name, (step, words) in zip(term.column_names, self._steps(term), strict=True):
                figures = np.array(self.coefficients[name][:3])
                with quiet():
                    effect, *ends = figures * step if adds else np.exp(figures * step)
                low, high = (
                    number(end).replace("-inf", "inf").replace("inf", "no limit")
                    for end in sorted(ends)
                )
                share = [chance(self.inclusion[term.name])] * self._chosen
                yield [
                    name,
                    *share,
                    number(figures[0], 5),
                    number(effect),
                    f"{low} to {high}",
                    words,
                ]

    def _on_terms(self) -> Iterator[str]:
        model, data = self._best.model, self._study.some.sample
        if not self.terms:
            yield "No covariate earns its place." if self._chosen else "No term was given."
        elif model.link.scale == "identity":
            yield "Each difference is added to the value."
        else:
            what = (
                "rate"
                if data.out_of
                else "mean"
                if model.of_counts
                else "life"
                if data.lifetimes
                else "value"
            )
            yield f"Each ratio multiplies the {'odds' if model.link.scale == 'logit' else what}."
        if any(self._design.terms[at].form == "arrhenius" for at in self._best.chosen):
            yield "An arrhenius coefficient is the activation energy in eV."
        open_ended = [
            name for name, each in list(self.coefficients.items())[1:] if np.isinf(each[1:3]).any()
        ]
        if open_ended:
            yield (
                f"The data limits {listing(open_ended)} on one side only, as when a level has no "
                "failure. The estimate rests on half a failure."
            )
        others = {name: share for name, share in self.inclusion.items() if name not in self.terms}
        if self._chosen and others:
            likeliest = sorted(others, key=lambda name: -others[name])[:12]
            shown = [f"{name} {chance(others[name])}" for name in likeliest]
            yield f"Not chosen, with the probability of each: {listing(shown)}."
        yield from (f"Left out {name}, which {why}." for name, why in self.left_out.items())

    def report(self) -> Report:
        effect = "difference" if self._best.model.link.scale == "identity" else "ratio"
        header = [
            "term",
            *["probability"] * self._chosen,
            "coefficient",
            effect,
            "95% interval",
            "",
        ]
        shape = f", with {parameters(self.params)}" * bool(self.params)
        rivals = len(close_to_best(self.probabilities)) > 1
        sentences = [
            *self._on_terms(),
            f"The family is {self.family.name}{shape}. The intercept is "
            f"{number(self.coefficients['intercept'].estimate, 5)}, "
            f"and the log-likelihood {self.log_likelihood:.2f}.",
            *[verdict(self.probabilities)] * rivals,
            *([_MISFIT] if self.check().verdict == "fails" else self.check().sentences()),
            *self._study.wild_covariates(),
            *self._study.sentences(not self._best.model.of_counts),
            *skipped_sentences(self.skipped, False),
        ]
        align = "l" + "r" * (2 + self._chosen) + "ll"
        return Report(
            f"What do {self._study.subject} depend on?",
            header,
            align,
            list(self._rows()),
            sentences,
        )
