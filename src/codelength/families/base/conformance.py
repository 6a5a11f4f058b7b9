"""The laws that every family must obey, as a check for a family of one's own."""

from collections.abc import Callable, Iterator, Mapping
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.distributions.law import Law
from codelength.families.base.catalogue import FamilyLike, resolve
from codelength.families.base.closed_forms import ClosedForms
from codelength.families.base.exponential_family import ExponentialFamily
from codelength.families.base.family import Family
from codelength.families.base.shifted import Shifted
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.domain import Domain

Claim = tuple[str, Floats | float, Floats | float, float]
"""A law in words, the two sides of its equation, and how far apart they may be."""
_DRAWS = 400


def check(family: FamilyLike, **params: ArrayLike) -> list[str]:
    """Test a family's formulas against each other and against numerical integration.

    `params` name the member to test; a one-parameter exponential family has a default. Returns the
    laws that hold, or raises `AssertionError` at the first that does not.
    """
    family = resolve(family)
    if not params and isinstance(family, ExponentialFamily) and family.scalar:
        params = {**family.from_natural(family.scalar_domain.value(np.asarray(0.25)))}
    if params.keys() != set(family.parameters):
        raise ValueError(f"To check {family.name}, give {' and '.join(family.parameters)}.")
    passed = []
    with np.errstate(all="ignore"):
        for law, found, expected, tolerance in _Member(family, params).claims():
            errors = np.abs(found - expected) / (1 + np.abs(expected))
            if not np.all(errors <= tolerance):
                sides = np.broadcast_arrays(found, expected)
                worst = [side.flat[np.argmax(np.nan_to_num(errors, nan=np.inf))] for side in sides]
                figures = f"{worst[0]:.6g} against {worst[1]:.6g}"
                raise AssertionError(f"{family.name} breaks the law that {law}: {figures}.")
            passed.append(law)
    return passed


def _batch(x: Floats) -> Batch:
    return Batch.of(Points(x.T[..., None]))


def _log_density(law: Law, x: Floats) -> Floats:
    return (law.logpdf if x.ndim == 1 else law.log_density)(x.T[..., None])[..., 0]


def _rule(law: Law, reach: float = 32.0) -> tuple[Floats, Floats]:
    """Rising nodes that cover the law, and the width that each stands for."""
    shares = special.expit(-np.arange(reach, -0.1, -0.5))[:, None]
    knots = np.append(law.inverse(shares, False), law.inverse(shares, True))
    if law.support.discrete:
        nodes = np.arange(knots.min(), min(knots.max() + 1, knots.min() + 1e6))
        return nodes, np.ones_like(nodes)
    line = Domain(law.support.low, law.support.high)
    knots = np.unique(line.position(knots))
    knots = knots[np.isfinite(knots)]
    steps, widths = np.polynomial.legendre.leggauss(10)
    half = np.diff(knots)[:, None] / 2
    u = (knots[:-1, None] + half * (1 + steps)).ravel()
    return line.value(u), (half * widths).ravel() * np.exp(line.log_slope(u))


def _row_rule(mean: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    scores, weights = np.polynomial.hermite_e.hermegauss(4)
    factor = np.linalg.cholesky(covariance)
    grid, widths = (
        np.array(list(product(each, repeat=len(mean))))
        for each in (scores, weights * np.exp(scores**2 / 2))
    )
    return mean + grid @ factor.T, widths.prod(1) * np.linalg.det(factor)


class _Member:
    def __init__(self, family: Family, params: Mapping[str, ArrayLike]) -> None:
        self.family = family
        self.params = {name: np.asarray(value, dtype=float) for name, value in params.items()}
        self.law = family.law(**{name: value[..., None] for name, value in self.params.items()})
        self.rows = "covariance" in params

    def claims(self) -> Iterator[Claim]:
        self.nodes, widths = _row_rule(**self.params) if self.rows else _rule(self.law)
        self.log_p = _log_density(self.law, self.nodes)
        self.masses = np.exp(self.log_p) * widths
        yield "the probabilities total 1", self.masses.sum(), 1.0, 1e-8
        self.x = self.law.sample(np.random.default_rng(0), (_DRAWS, 1))[..., 0].T
        if not self.rows:
            yield from self._distribution()
        if isinstance(self.family, ClosedForms):
            yield from self._closed_forms(self.family)
        else:
            yield from self._start_and_prior()
        if isinstance(self.family, ExponentialFamily):
            yield from self._natural_form(self.family)

    def _mean(self, terms: Floats) -> Floats:
        held = self.masses > 0
        return np.tensordot(self.masses[held], terms[held], 1)

    def _distribution(self) -> Iterator[Claim]:
        law, levels = self.law, special.expit(np.arange(-3.0, 4.0))[:, None]
        limits = law.inverse(levels, False)
        below = law.beyond(limits, False)
        yield "tails sum the density", below[:, 0], (self.nodes <= limits) @ self.masses, 1e-7
        yield "the two tails total 1", below + law.beyond(limits, True), 1.0, 1e-9
        if not law.support.discrete:
            yield "quantiles invert the tails", below, levels, 1e-7
        drawn = (self.x <= limits).mean(1)
        yield "draws follow the distribution", drawn, below[:, 0], 2 / np.sqrt(_DRAWS)
        # The rule stops short of a mean that is only just finite.
        terms = np.abs(self.masses * self.nodes)
        reached = law.support.discrete or terms[[0, -1]].sum() < 1e-8 * terms.sum()
        if reached and np.isfinite(law.mean()).all():
            yield "the mean is that of the density", law.mean(), self._mean(self.nodes), 1e-5

    def _start_and_prior(self) -> Iterator[Claim]:
        family, batch = self.family, _batch(self.x)
        start = family.law(**family.origin(batch, batch.events))
        held = np.isfinite(_log_density(start, self.x)).mean()
        yield "the start gives the values a density", held, 1.0, 0.05
        priors = [family.prior_at(self.params, predictive) for predictive in (False, True)]
        finite = float(np.mean([np.isfinite(each).all() for each in priors]))
        yield "the prior is finite", finite, 1.0, 0.0

    def _closed_forms(self, family: ClosedForms) -> Iterator[Claim]:
        x, batch = self.x, _batch(self.x)
        estimate = family.estimate(batch)

        def likelihood(**params: Floats) -> Floats:
            total: Floats = _log_density(family.law(**params), x).sum()
            return total

        best = likelihood(**estimate.params)
        yield "the log-likelihood sums the log-densities", estimate.log_likelihood, best, 1e-9
        nearby = [
            likelihood(
                **{
                    n: v + step * (self.params[n][..., None] - v)
                    for n, v in estimate.params.items()
                }
            )
            for step in (-0.1, 0.1, 1.0)
        ]
        # A floor's estimate is held off the least value, where the likelihood is infinite.
        if not isinstance(family, Shifted):
            yield "the estimate maximises the likelihood", np.nanmax([best, *nearby]), best, 1e-12
        if not (family.needs_values or self.rows):
            whole = batch.statistics(family)
            merged = family.merge([_batch(part).statistics(family) for part in (x[:7], x[7:])])
            sides = (np.append(each.centre, each.gaps) for each in (merged, whole))
            yield "statistics merge", next(sides), next(sides), 1e-10
        volume = family.log_volume(batch, estimate, np.full((1, 1), 1e6))
        if not (family.not_jeffreys or family.needs_values or volume is None):
            gaussian = family.dimension / 2 * np.log(2 * np.pi / 1e6)
            yield "Jeffreys' volume tends to (2π/n)^(k/2)", volume, gaussian, 1e-4
        if not self.rows:
            few = _batch(x[:40])
            found = family.estimate(few)
            finite = found.unbounded is None or not found.unbounded.any()
            if finite and (predictive := family.predictive(few, found)):
                nodes, widths = _rule(predictive, 4.0)
                ends = np.array([[nodes[0] - 1], [nodes[-1]]])
                inside = np.diff(predictive.beyond(ends, False)[:, 0])
                expected = inside if family.support.discrete else np.tanh(2.0)
                mass = np.exp(_log_density(predictive, nodes)) @ widths
                yield "the predictive's density matches its limits", mass, expected, 1e-4

    def _natural_form(self, family: ExponentialFamily) -> Iterator[Claim]:
        eta, nodes = family.to_natural(**self.params), self.nodes
        held = self.masses > 0
        found = family.log_density(nodes[held], eta)
        yield "the density is h·exp(η·T − A)", found, self.log_p[held], 1e-9
        back = family.from_natural(eta)
        errors = [np.abs(back[name] - value).max() for name, value in self.params.items()]
        yield "natural parameters convert back", np.array(errors), 0.0, 1e-9
        mean, statistic = family.to_mean(eta), family.sufficient(nodes)
        yield "mean parameters convert back", family.from_mean(mean), eta, 1e-7
        yield "∇A is the mean of T", mean, self._mean(statistic), 1e-7
        centred = (statistic - mean).reshape(len(nodes), -1)
        variance = self._mean(centred[:, None] * centred[..., None])
        yield "∇²A is the variance of T", family.fisher(eta), variance, 1e-6
        steps = np.diag(1e-4 / np.sqrt(np.diag(variance)))
        slopes = _slopes(family.log_partition, eta, steps[:, 0] if family.scalar else steps)
        yield "the mean parameter is the slope of A", mean, slopes / np.diag(steps), 1e-6
        if family.scalar:
            third = self._mean(centred[:, 0] ** 3)
            yield "A‴ is the third cumulant", family.cumulant(eta, 3), third, 1e-5
        yield "the entropy is −E[log p]", family.entropy(eta), -self._mean(self.log_p), 1e-7
        other = family.match_moments(self.x)
        fitted = family.fitted_mean(family.estimate(_batch(self.x)))[0]
        yield "the ML fit matches the mean of T", family.to_mean(other), fitted, 1e-7
        ratio = self._mean(self.log_p - family.log_density(nodes, other))
        yield "KL is the mean log-ratio", family.kl(eta, other), ratio, 1e-8
        yield "KL is the same by means", family.divergence(mean, fitted), ratio, 1e-8
        prior, both, few = family.conjugate_prior(3 * mean, 3), np.array([eta, other]), self.x[:5]
        gain = prior.update(few).log_density(both) - prior.log_density(both)
        likelihoods = [family.log_density(few, each).sum() for each in both]
        yield "the conjugate update is Bayes' rule", np.diff(gain), np.diff(likelihoods), 1e-7


def _slopes(function: Callable[[Floats], Floats], at: Floats, steps: Floats) -> Floats:
    return (function(at + steps) - function(at - steps)) / 2
