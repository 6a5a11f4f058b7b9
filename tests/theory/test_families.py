"""The laws, and SciPy's distributions, against every exported family."""

import numpy as np
import pytest
from scipy import special, stats
from theory.members import EXPONENTIAL_FAMILIES, MEMBERS, SCALAR_FAMILIES, draws, each

import codelength as cl
from codelength.families import Gamma, Normal, Poisson, check
from codelength.families.base import catalogue
from codelength.families.base.closed_forms import ClosedForms


def test_every_exported_family_has_a_member():
    assert {family.title for family, _ in MEMBERS} >= set(catalogue.exported())


@each(MEMBERS)
def test_laws(family, params):
    assert len(check(family, **params)) >= 8 - (
        family.support.discrete and not hasattr(family, "estimate")
    )


@each(MEMBERS)
def test_fit_matches_scipy(family, params):
    x = draws(family, params, 25)
    fit = cl.fit(x, family)
    frozen = fit.to_scipy()
    log_density = frozen.logpmf if family.support.discrete else frozen.logpdf
    assert fit.log_likelihood == pytest.approx(log_density(x).sum(), rel=1e-10)


@each([member for member in EXPONENTIAL_FAMILIES if member[0].title in catalogue.exported()])
def test_entropy_matches_scipy(family, params):
    entropy = family.entropy(family.to_natural(**params))
    assert entropy == pytest.approx(family.to_scipy(**params).entropy(), rel=1e-8)


@each(EXPONENTIAL_FAMILIES)
def test_toolkit_broadcasts(family, params):
    one = family.to_natural(**params)
    eta = np.array([[one, one * 0.9, one * 0.8]] * 2)
    for method in (family.log_partition, family.to_mean, family.fisher, family.entropy):
        assert method(eta)[1, 2] == pytest.approx(method(one * 0.8), rel=1e-9)
    assert family.from_mean(family.to_mean(eta)) == pytest.approx(eta, rel=1e-7)
    assert family.kl(eta, one)[0] == pytest.approx([family.kl(each, one) for each in eta[0]])
    sample = family.sample(eta, 50, rng=1)
    assert sample.shape[:3] == (50, 2, 3)
    assert family.log_density(sample, eta).shape == (50, 2, 3)
    assert family.match_moments(sample)[1, 2] == pytest.approx(
        family.match_moments(sample[:, 1, 2]), rel=1e-6
    )


@each(SCALAR_FAMILIES)
def test_conjugate_prior_integrates_to_one(family, params):
    eta = family.to_natural(**params)
    prior = family.conjugate_prior(6 * family.to_mean(eta), 6)
    reach = 30 / np.sqrt(6 * family.fisher(eta))
    low, high = max(eta - reach, family.domain[0]), min(eta + reach, family.domain[1])
    nodes, weights = special.roots_legendre(300)
    density = np.exp(prior.log_density((low + high + nodes * (high - low)) / 2))
    assert density @ weights * (high - low) / 2 == pytest.approx(1, abs=1e-6)
    assert prior.mode == pytest.approx(eta)


@each([m for m in EXPONENTIAL_FAMILIES if m[0].dimension == 2])
def test_two_parameter_prior_integrates_to_one(family, params):
    eta = family.to_natural(**params)
    prior = family.conjugate_prior(40 * family.to_mean(eta), 40)
    steps = np.linspace(-14, 14, 141)
    axes = np.linalg.cholesky(np.linalg.inv(40 * family.fisher(eta)))
    grid = eta + np.stack(np.meshgrid(steps, steps), -1) @ axes.T
    total = np.exp(prior.log_density(grid)).sum() * 0.2**2 * np.linalg.det(axes)
    assert total == pytest.approx(1, abs=2e-4)


def test_wishart_prior_matches_scipy():
    family = cl.families.MultivariateNormal(2)
    mean, covariance = np.array([1.0, -2.0]), np.array([[2.0, 0.5], [0.5, 1.0]])
    prior = family.conjugate_prior(
        3 * family.to_mean(family.to_natural(mean=mean, covariance=covariance)), 3
    )
    at, precision = np.array([0.5, -1.0]), np.array([[1.0, 0.2], [0.2, 0.7]])
    expected = stats.wishart(7, np.linalg.inv(3 * covariance)).logpdf(precision)
    expected += stats.multivariate_normal(mean, np.linalg.inv(3 * precision)).logpdf(at)
    eta = family.to_natural(mean=at, covariance=np.linalg.inv(precision))
    assert prior.log_density(eta) == pytest.approx(expected - np.log(np.linalg.det(precision) / 4))


@each([member for member in MEMBERS if not member[0].unordered])
def test_groups_and_weights_change_nothing(family, params):
    x, by = draws(family, params, 41), np.repeat([0, 1], [19, 22])
    fits = cl.fit(x, family, by=by)
    # The engine's quadrature is coarser for many groups than for one.
    slack = 1e-5 if isinstance(family, ClosedForms) else 1e-2
    for name in ("bayes", "cnml", "snml", "mml87", "plugin"):
        alone = cl.fit(x[:19], family)
        if not cl.codes.resolve(name).obstacle(family, alone.batch_fit.batch):
            assert fits.length(name)[0] == pytest.approx(alone.length(name), abs=slack)
    twice = cl.fit(x, family, weights=np.full(41, 2)).length()
    assert twice == pytest.approx(cl.fit(np.repeat(x, 2), family).length(), abs=slack)


@each([m for m in MEMBERS if not (m[0].unordered or m[0].title == "categorical")])
def test_summaries_merge(family, params):
    x = draws(family, params, 30)
    merged = cl.summarize(x[:11], family) + cl.summarize(x[11:], family)
    # The engine's rule is coarser for many rows than for the few distinct counts of a summary.
    slack = 1e-3 if family.title == "beta_binomial" else 1e-6
    assert cl.fit(merged, family).length() == pytest.approx(cl.fit(x, family).length(), abs=slack)


@pytest.mark.parametrize("name", ["rayleigh", "half_normal", "inverse_gamma", "pareto", "laplace"])
@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_units_do_not_matter(name, unit):
    x = np.array([3.0, 5, 7, 18, 43, 9.5])
    for code in ("bayes", "plugin"):
        scaled = cl.fit(x * unit, name).complexity(code)
        assert scaled == pytest.approx(cl.fit(x, name).complexity(code), abs=1e-9)
    assert cl.predict(x * unit, name).ppf(0.99) == pytest.approx(
        unit * cl.predict(x, name).ppf(0.99)
    )


def test_misuse_is_named():
    with pytest.raises(TypeError, match="by its name: shape=, rate="):
        Gamma(2)
    with pytest.raises(ValueError, match="can be known"):
        cl.families.MultivariateNormal(mean=1)
    with pytest.raises(ValueError, match="outside the domain"):
        Gamma().kl([1, -1], [1, 1])
    with pytest.raises(ValueError, match="last axis of length 2"):
        Normal().entropy(-1.0)
    with pytest.raises(cl.DataError, match=r"there is 2\.5 at index 1"):
        Poisson().match_moments([1, 2.5])
    with pytest.raises(ValueError, match="does not integrate"):
        Poisson().conjugate_prior(-1, 2)
    with pytest.raises(ValueError, match=r"binomial\(trials=10\)"):
        cl.fit([1, 2], "binomial")


def test_a_mean_that_is_only_just_finite_breaks_no_law():
    assert len(check("log_logistic", shape=1.2, scale=10)) >= 7
