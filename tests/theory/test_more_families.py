"""Lengths, predictions and input for the families beyond the default ten."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import integrate, special, stats
from theory.members import MEMBERS, Maxwell, OwnPoisson, draws, each

import codelength as cl
from codelength import families as f
from codelength.codes import SNML

X = np.array([3.0, 5, 7, 18, 43])


def quad(function, *edges):
    return sum(integrate.quad(function, a, b, epsabs=0)[0] for a, b in pairwise(edges))


def laplace_volume(x, power, prior_power, extra=()):
    """∫ L^power·scale^(−prior_power), with the scale integrated out by a gamma integral."""
    size = len(x) * power + len(extra)
    shape = size + prior_power - 1

    def term(location):
        total = power * np.abs(x - location).sum() + sum(abs(y - location) for y in extra)
        return special.gamma(shape) * total**-shape / 2**size

    return quad(term, -np.inf, *np.unique([*x, *extra]), np.inf)


@pytest.mark.parametrize("x", [[-3, 5, 7, 18, 43], [1, -1], [2, 2, 2, -5], [-4, 0, 1, 1, 6, 9]])
def test_laplace(x):
    x, n = np.array(x, dtype=float), len(x)
    fit = cl.fit(x, "laplace")
    assert fit.params == approx(
        {"location": np.median(x), "scale": np.abs(x - np.median(x)).mean()}
    )
    ratio = laplace_volume(x, 2 / n, 2) / laplace_volume(x, 1 + 2 / n, 2)
    assert fit.length() == approx(np.log(ratio), abs=1e-8)
    predictive = cl.predict(x, "laplace")
    for y in (-60.0, 1.5, 7.0):
        assert predictive.pdf(y) == approx(laplace_volume(x, 1, 1, [y]) / laplace_volume(x, 1, 1))
    sample = predictive.rvs(4000, random_state=0)
    assert stats.kstest(sample, predictive.cdf).pvalue > 0.001
    if n > 4:
        assert predictive.mean() == approx(
            quad(lambda y: y * predictive.pdf(y), -np.inf, *np.unique(x), np.inf), rel=1e-5
        )


def test_laplace_pools_a_long_sample_without_loss():
    x = np.random.default_rng(0).standard_t(3, 100_001)
    pooled, plain = (cl.fit(x, "laplace", weights=w) for w in (None, np.ones(len(x))))
    assert pooled.params == approx(plain.params, rel=1e-12)
    assert pooled.length() == approx(plain.length(), abs=1e-6)


def test_laplace_competes_only_on_negative_values():
    x = np.random.default_rng(0).laplace(size=400)
    assert cl.rank(x)[0].family.name == "laplace"
    assert "laplace" not in cl.rank(x + 20)


def test_pareto():
    def volume(size):
        def term(shape, log_minimum):
            per_value = np.log(shape) + shape * log_minimum - (shape + 1) * np.log(X).mean()
            return np.exp(size * (per_value + 3.5))

        return (
            np.log(integrate.dblquad(term, -np.inf, np.log(3), 0, np.inf, epsabs=0, epsrel=1e-7)[0])
            - 3.5 * size
        )

    assert cl.fit(X, "pareto").length() == approx(volume(2) - volume(7), abs=1e-6)
    with pytest.raises(ValueError, match="no Fisher information"):
        cl.fit(X, "pareto").length("mml87")


@pytest.mark.parametrize("x", [[0.2, 0.5, 0.7], [1e-6, 0.3, 0.999, 0.01], [0.011, 0.012, 0.0125]])
def test_beta(x):
    x, n = np.array(x), len(x)
    log_size, logit = np.meshgrid(np.arange(-16, 14, 0.15), np.arange(-14, 14, 0.04))
    log_size, logit = log_size.ravel(), logit.ravel()
    # Nodes crowd towards the sample's own mean, where the ridge is narrow.
    logit, stretch = special.logit(x.mean()) + np.sinh(logit) / 1e4, np.cosh(logit) / 1e4
    a, b = np.exp(log_size) * special.expit(logit), np.exp(log_size) * special.expit(-logit)
    one, other, both = (special.zeta(2, each) for each in (a, b, a + b))
    information = np.maximum(one * other - both * (one + other), 1e-300)
    log_l = (a - 1) * np.log(x).mean() + (b - 1) * np.log1p(-x).mean() - special.betaln(a, b)
    before, after = (
        special.logsumexp(size * log_l, b=np.sqrt(information) * a * b * stretch)
        for size in (2, n + 2)
    )
    fit = cl.fit(x, "beta", step=0)
    assert fit.length() == approx(before - after, abs=1e-5)
    assert list(fit.params.values()) == approx(stats.beta.fit(x, floc=0, fscale=1)[:2], rel=1e-5)


@pytest.mark.parametrize(
    ("name", "base", "change", "slope"),
    [
        ("rayleigh", "exponential", np.square, lambda x: 2 * x),
        ("half_normal", "normal(mean=0)", np.abs, lambda x: 2 + 0 * x),
        ("inverse_gamma", "gamma", np.reciprocal, lambda x: x**-2),
        ("pareto(minimum=2)", "exponential", lambda x: np.log(x / 2), np.reciprocal),
        ("laplace(location=6)", "exponential", lambda x: abs(x - 6), lambda x: 0.5 + 0 * x),
    ],
)
def test_transforms_cost_their_slope(name, base, change, slope):
    for code in ("bayes", "snml", "mml87", "plugin"):
        expected = cl.fit(change(X), base).length(code) - np.log(slope(X)).sum()
        assert cl.fit(X, name).length(code) == approx(expected, abs=1e-7)


@pytest.mark.parametrize(
    "name", ["rayleigh", "half_normal", "inverse_gamma(shape=4)", "weibull(shape=1.7)"]
)
def test_predictive_means_of_transforms(name):
    predictive = cl.predict(X, name)
    assert predictive.mean() == approx(quad(lambda x: x * predictive.pdf(x), 0, 20, np.inf))


@each([m for m in MEMBERS if m[0].name in ("laplace", "pareto", "rayleigh", "half_normal")])
def test_limits_are_exact_at_four_values(family, params):
    samples = 6000
    x, by = draws(family, params, 4 * samples), np.arange(samples).repeat(4)
    predictive = cl.predict(x, family, by=by)
    for level in (0.05, 0.95):
        exceeded = family.to_scipy(**params).sf(predictive.ppf(level))
        assert exceeded.mean() == approx(1 - level, abs=4 * exceeded.std() / np.sqrt(samples))


def test_binomial_predicts_the_beta_binomial():
    predictive, k = cl.predict([0, 3, 1], "binomial(trials=9)"), np.arange(10)
    expected = stats.betabinom(9, 4.5, 23.5)
    assert predictive.pmf(k) == approx(expected.pmf(k))
    assert predictive.cdf(k) == approx(expected.cdf(k))
    assert cl.predict([0, 0], "binomial(trials=9)").pmf(k) == approx(
        stats.betabinom.pmf(k, 9, 0.5, 18.5)
    )


def test_labels():
    colours = ["red", "blue", "red", None, "green", "red"]
    for x in (colours, pd.Series(colours, dtype="category")):
        fit = cl.fit(x, "categorical", nan_policy="omit")
        assert (fit.family.labels, fit.params["p"]) == (["blue", "green", "red"], [0.2, 0.2, 0.6])
    expected = stats.dirichlet_multinomial.pmf([1, 1, 3], [0.5] * 3, 5) / 20
    assert fit.length() == approx(-np.log(expected))
    predictive = cl.predict(
        colours, f.Categorical(["red", "blue", "green", "grey"]), nan_policy="omit"
    )
    assert predictive.pmf(["red", "grey", "pink"]) == approx([3.5 / 7, 0.5 / 7, 0])
    assert set(predictive.rvs(200, random_state=0)) == {"red", "blue", "green", "grey"}
    assert "50.0%" in str(predictive)
    assert cl.fit(["a", "a"], "categorical").length("mml87") == approx(0, abs=1e-12)


def test_two_categories_are_a_bernoulli():
    x = [1, 0, 0, 1, 1, 1, 0]
    for code in cl.codes.CODES:
        assert cl.fit(x, "categorical").length(code) == approx(cl.fit(x, "bernoulli").length(code))


def test_whole_number_labels_compete_with_counts():
    x = [0, 10, 10, 0, 0, 10, 3] * 5
    assert cl.rank(x, ["poisson", "categorical"])[0].family.name == "categorical"
    assert cl.predict(x, "categorical").ppf([0.1, 0.5, 0.9]).tolist() == [0, 3, 10]
    long = np.tile([0, 1, 1, 2], 2000)
    halves = [cl.summarize(half, f.Categorical(4)) for half in (long[:3001], long[3001:])]
    restored = cl.Summary.from_json((halves[0] + halves[1]).to_json())
    assert cl.fit(restored, f.Categorical(4)).length() == approx(
        cl.fit(long, f.Categorical(4)).length()
    )


@pytest.mark.parametrize(
    ("x", "family", "message"),
    [
        (["a", None], "categorical", "missing.*index 1"),
        ([], "categorical", "no data"),
        (
            ["a", "c"],
            f.Categorical(["a", "b"]),
            "'c', which is not among the categories, at index 1",
        ),
        (["a", "c"], ["categorical", "normal"], "Name it alone"),
        (np.arange(100_001), "categorical", "more than 100,000 categories"),
        ([1.0, 2.0], "multivariate_normal", "2-D array"),
        ([[1, 2], [3]], "multivariate_normal", "differ in length"),
        ([[1, 2], [3, "x"]], "multivariate_normal", "Column 1 of x has the text 'x' at index 1"),
        (
            [[1, 2], [3, np.inf]],
            "multivariate_normal",
            "Column 1 of x has the value inf at index 1",
        ),
        ([[1, 2], [3, np.nan]], "multivariate_normal", "missing.*index 1"),
        ([[1, 2], [2, 4], [3, 6], [5, 10]], "multivariate_normal", "singular"),
        ([[1, 0.1], [2, 0.1], [4, 0.1]], "multivariate_normal", "singular"),
        ([0.2, 1.0], "beta", "strictly between 0 and 1"),
    ],
)
def test_bad_input(x, family, message):
    with pytest.raises(cl.DataError, match=message):
        cl.rank(x, family)


def test_one_column_of_rows_is_the_normal():
    for code in ("bayes", "cnml", "mml87", "plugin"):
        rows = cl.fit(X[:, None], "multivariate_normal")
        assert rows.length(code) == approx(cl.fit(X, "normal").length(code))
    for method in ("universal", "plugin", "snml"):
        rows = cl.predict(X[:, None], "multivariate_normal", method=method)
        assert rows.pdf([[4.0]]) == approx(cl.predict(X, "normal", method=method).pdf([4.0]))


def test_rows():
    x = np.random.default_rng(0).normal(size=(9, 3)) @ [[1, 2, 0], [0, 1, 5], [3, 0, 1]]
    mean, covariance = x.mean(0), np.cov(x.T, ddof=0)
    fit, m = cl.fit(pd.DataFrame(x), "multivariate_normal"), 9
    first = stats.multivariate_t(mean, covariance * (m + 1) / (m - 2), m - 2)
    assert SNML().lengths(fit)[0] == approx(-first.logpdf(x[0]))
    predictive = cl.predict(x, "multivariate_normal")
    assert predictive.logpdf(x) == approx(
        stats.multivariate_t(mean, covariance * 10 / 6, 6).logpdf(x)
    )
    assert predictive.rvs(20_000, random_state=0).mean(0) == approx(mean, abs=0.2)
    assert cl.fit(x * [1e-80, 1, 1e80] + [0, 1e6, 0], "multivariate_normal").length() == approx(
        fit.length()
    )
    gappy = np.vstack([x, [1, np.nan, 2]])
    assert cl.fit(gappy, "multivariate_normal", nan_policy="omit").length() == approx(fit.length())


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_own_family_matches_its_closed_form(unit):
    x = X * unit
    own, squares = cl.fit(x, Maxwell()), cl.fit(x**2, "gamma(shape=1.5)")
    assert own.params["eta"] == approx(-squares.params["rate"], rel=1e-11)
    for code in ("bayes", "mml87", "snml", "plugin"):
        assert own.complexity(code) == approx(squares.complexity(code), abs=1e-7)
    levels = [0.001, 0.5, 0.999]
    limits = cl.predict(x**2, "gamma(shape=1.5)").ppf(levels)
    assert cl.predict(x, Maxwell()).ppf(levels) == approx(np.sqrt(limits), rel=1e-5)


def test_own_family_of_counts():
    for x in (X, X + 4000):
        own, known = cl.fit(x, OwnPoisson()), cl.fit(x, "poisson")
        assert own.length() == approx(known.length(), abs=1e-7)
        assert cl.predict(x, OwnPoisson()).ppf(0.99) == cl.predict(x, "poisson").ppf(0.99)
    for order, tolerance in ((1, 1e-12), (2, 1e-10), (3, 1e-9), (4, 1e-7), (6, 1e-4)):
        eta = np.array([-5.0, 0.0, 9.0])
        assert OwnPoisson().cumulant(eta, order) == approx(np.exp(eta), rel=tolerance)
    with pytest.raises(cl.DataError, match="no finite fit"):
        cl.fit([0, 0], OwnPoisson())


def test_own_family_on_an_interval():
    class VonMises(f.Custom):
        title, support = "von_mises", f.Support(-np.pi, np.pi)

        def log_base(self, x):
            return -np.log(2 * np.pi)

        def sufficient(self, x):
            return np.cos(x)

        def log_partition(self, eta):
            return np.log(special.i0e(eta)) + np.abs(eta)

    assert len(f.check(VonMises(), eta=2.0)) > 15
    x = [0.3, -0.8, 1.1, 0.1, -0.4]
    assert cl.fit(x, VonMises()).params["eta"] == approx(stats.vonmises.fit(x, floc=0, fscale=1)[0])


def test_the_check_catches_a_wrong_log_partition():
    class Slipped(Maxwell):
        def log_partition(self, eta):
            return -0.5 * np.log(-eta)

    with pytest.raises(AssertionError, match="probabilities total 1"):
        f.check(Slipped())


@pytest.mark.parametrize(
    "name", ["poisson", "geometric", "binomial(trials=9)", "categorical(categories=9)"]
)
def test_snml_predicts_counts(name):
    past, k = [2, 0, 5, 3, 3, 1, 4, 0], np.arange(9)
    fits = cl.fit([value for y in k for value in (*past, y)], name, by=k.repeat(9))
    predictive = cl.predict(past, name, method="snml")
    assert np.diff(predictive.logpmf(k)) == approx(np.diff(fits.log_likelihood))
    wide = np.arange(3000)
    assert predictive.pmf(wide).sum() == approx(1, abs=1e-9)
    assert predictive.cdf(k[:8]) == approx(np.cumsum(predictive.pmf(k[:8])))
    assert predictive.sf(k[:8]) == approx(1 - predictive.cdf(k[:8]))
    assert predictive.mean() == approx(wide @ predictive.pmf(wide))


def test_snml_prediction_names_what_it_leaves_out():
    predictive = cl.predict(X + 0.5, method="snml")
    assert set(predictive.probabilities) == {"exponential", "lognormal", "normal"}
    assert "no closed form" in predictive.skipped["weibull"]
