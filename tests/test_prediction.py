import numpy as np
import pytest
from oracles import CONTINUOUS, COUNTS
from scipy import integrate, special, stats

import codelength as cl

X = np.array([3.0, 5, 7, 18, 43])
LEVELS = np.array([1e-9, 0.01, 0.3, 0.5, 0.9, 0.999])


def test_closed_forms():
    n, logs = len(X), np.log(X)
    widen = np.sqrt(1 + 1 / n)
    references = {
        "exponential": stats.lomax(n, scale=X.sum()),
        "gamma(shape=2)": stats.betaprime(2, 2 * n, scale=X.sum()),
        "normal": stats.t(n - 1, X.mean(), X.std(ddof=1) * widen),
        "poisson": stats.nbinom(X.sum() + 0.5, n / (n + 1)),
        "geometric": stats.betanbinom(1, n, X.sum() + 0.5),
        "negative_binomial(size=3)": stats.betanbinom(3, 3 * n, X.sum() + 0.5),
    }
    for family, reference in references.items():
        predictive, at = cl.predict(X, family), np.array([1, 10, 60])
        assert predictive.cdf(at) == pytest.approx(reference.cdf(at), rel=1e-7)
        assert predictive.ppf(LEVELS[1:]) == pytest.approx(reference.ppf(LEVELS[1:]), rel=1e-8)
        assert predictive.mean() == pytest.approx(reference.mean())
    on_logs = stats.t(n - 1, logs.mean(), logs.std(ddof=1) * widen)
    assert cl.predict(X, "lognormal").ppf(0.99) == pytest.approx(np.exp(on_logs.ppf(0.99)))
    assert cl.predict([0, 1, 1], "bernoulli").pmf([0, 1, 2]) == pytest.approx([0.375, 0.625, 0])


def test_negative_binomial_predictive_matches_a_sum_over_the_size():
    n, mean, r = len(X), X.mean(), np.exp(np.linspace(-12, 22, 3000))
    prior = r * mean / ((1 + r) * (mean + r)) * np.sqrt(1 + r / mean)
    ways = (special.gammaln(X[:, None] + r) - special.gammaln(r)).sum(0)
    weights = special.softmax(ways + special.betaln(n * r, X.sum() + 0.5) + np.log(prior))
    for k in (0, 12, 150):
        a, b = n * r, X.sum() + 0.5
        log_pmf = special.betaln(a + r, b + k) - special.betaln(a, b) - special.betaln(r, k + 1)
        expected = weights @ (np.exp(log_pmf) / (r + k))
        assert cl.predict(X, "negative_binomial").pmf(k) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("n", [2, 5, 40, 5000])
@pytest.mark.parametrize("family", [*CONTINUOUS, None])
def test_continuous_predictives_are_consistent(family, n):
    predictive = cl.predict(np.random.default_rng(n).gamma(3, 2, n), family)
    levels = LEVELS[(n < 5) * 2 : 6 - (n < 5)]
    limits = predictive.ppf(levels)
    assert predictive.cdf(limits) == pytest.approx(levels, rel=1e-7)
    assert predictive.sf(predictive.isf(levels)) == pytest.approx(levels, rel=1e-7)
    assert predictive.cdf(limits) + predictive.sf(limits) == pytest.approx(1)
    low, high = predictive.interval(0.4)
    # The flexible code's density has a small step at each knot.
    area = integrate.fixed_quad(predictive.pdf, low, high, n=60)[0]
    assert area == pytest.approx(0.4, rel=1e-5 if family else 5e-3)
    assert stats.kstest(predictive.rvs(1500, random_state=1), predictive.cdf).pvalue > 1e-3
    assert predictive.cdf([-np.inf, np.inf]).tolist() == [0, 1]
    assert predictive.ppf(1) == np.inf


@pytest.mark.parametrize("family", [*COUNTS, None])
def test_count_predictives_are_consistent(family):
    x = np.array([0, 1, 0, 4, 2, 7, 0, 3, 1, 1])
    predictive, k = cl.predict(x % 2 if family == "bernoulli" else x, family), np.arange(25)
    cdf = predictive.cdf(k)
    assert np.cumsum(predictive.pmf(k)) == pytest.approx(cdf, rel=1e-9)
    assert predictive.sf(k + 0.5) == pytest.approx(1 - cdf, abs=1e-12)
    assert predictive.ppf(LEVELS[:-1]).tolist() == np.searchsorted(cdf, LEVELS[:-1]).tolist()
    assert predictive.ppf(cdf[:2]).tolist() == [0, 1]
    assert predictive.pmf([-1, 0.5]).tolist() == [0, 0]
    draws = predictive.rvs(4000, random_state=0)
    assert (draws[:, None] <= k).mean(0) == pytest.approx(cdf, abs=0.03)


def test_families_are_mixed_by_their_probabilities():
    names = ["gamma", "lognormal", "normal"]
    shares = cl.rank(X, names).probabilities
    expected = sum(shares[name] * cl.predict(X, name).cdf(30) for name in names)
    assert cl.predict(X, names).cdf(30) == pytest.approx(expected)


def test_counts_are_predicted_as_counts_by_every_family():
    assert set(cl.predict(X).probabilities) == set(CONTINUOUS)
    counts = cl.predict([0, 2, 1, 0, 5, 1])
    assert set(counts.probabilities) & set(COUNTS)
    assert counts.pmf(np.arange(4)).sum() == pytest.approx(counts.cdf(3))
    assert counts.ppf(0.9) % 1 == 0


def test_plugin_is_the_fit_with_the_least_aic():
    best = cl.rank(X + 0.1, code="aic")[0]
    assert cl.predict(X + 0.1, method="plugin").ppf(0.99) == pytest.approx(
        best.to_scipy().ppf(0.99)
    )


def test_positive_data_gets_no_negative_limit():
    predictive = cl.predict([9.1, 10.4, 8.2])
    assert predictive.ppf(1e-6) > 0
    assert predictive.cdf(0) == 0
    assert predictive.rvs(2000, random_state=0).min() >= 0
    assert cl.predict([9.1, 10.4, 8.2], "normal").ppf(1e-6) < 0


def test_one_value_is_enough_for_the_exponential():
    predictive = cl.predict([7.0], "exponential")
    assert predictive.ppf(0.99) == pytest.approx(7 * 99)
    assert predictive.mean() == np.inf


def test_counts_with_no_excess_variance_still_get_a_negative_binomial_prediction():
    x = [3, 4, 3, 4, 5, 3] * 20
    assert cl.predict(x, "negative_binomial").ppf(0.99) == cl.predict(x, "poisson").ppf(0.99)


@pytest.mark.parametrize("scale", [1e-100, 1e100])
@pytest.mark.parametrize("censored", [None, [0, 1, 0, 0, 0, 0, 1]])
def test_units_do_not_matter(scale, censored):
    x = np.array([0, 3.1, 5.7, 7.3, 11.2, 18.9, 13.4])
    plain, scaled = (cl.predict(x * unit, censored=censored) for unit in (1, scale))
    assert scaled.probabilities == pytest.approx(plain.probabilities, rel=1e-6)
    assert scaled.ppf(LEVELS[1:]) / scale == pytest.approx(plain.ppf(LEVELS[1:]), rel=1e-5)


@pytest.mark.parametrize("n", [8, 100_000])
@pytest.mark.parametrize("running", [0, 0.3])
def test_a_large_offset_cancels_nothing(n, running):
    rng = np.random.default_rng(n)
    x, censored = 1e9 + rng.normal(size=n), np.arange(n) < running * n
    ranking = cl.rank(x, censored=censored)
    normal = cl.predict(x - 1e9, "normal", censored=censored).ppf(0.99)
    for family in ("gamma", "lognormal", "inverse_gaussian"):
        assert ranking[family].length() == pytest.approx(ranking["normal"].length(), abs=0.01)
        limit = cl.predict(x, family, censored=censored).ppf(0.99)
        assert limit - 1e9 == pytest.approx(normal, abs=1e-3)
    assert np.isfinite(ranking["weibull"].length())


@pytest.mark.parametrize("family", ["exponential", "gamma", "weibull", "lognormal", "normal"])
def test_limits_hold_at_their_level(family):
    truth = cl.fit(X, family).to_scipy()
    x = truth.rvs(4000 * 5, random_state=3)
    limits = cl.predict(x, family, by=np.repeat(np.arange(4000), 5)).ppf(0.95)
    assert truth.cdf(limits).mean() == pytest.approx(0.95, abs=0.01 if family == "gamma" else 0.004)


def test_remaining_life():
    aged = cl.predict(X, "exponential").after(20)
    reference = stats.lomax(5, scale=X.sum() + 20)
    assert aged.cdf([0.001, 30]) == pytest.approx(reference.cdf([0.001, 30]))
    assert aged.ppf(LEVELS[1:]) == pytest.approx(reference.ppf(LEVELS[1:]))
    assert aged.pdf(4) == pytest.approx(reference.pdf(4))
    assert aged.mean() == pytest.approx(reference.mean())
    mixed = cl.predict(X)
    assert mixed.after(50).sf(10) == pytest.approx(mixed.sf(60) / mixed.sf(50))
    assert mixed.after(20).after(30).median() == pytest.approx(mixed.after(50).median())


@pytest.mark.parametrize("level", [-0.1, 99, np.nan])
def test_a_level_must_be_a_probability(level):
    with pytest.raises(ValueError, match="between 0 and 1"):
        cl.predict(X).ppf(level)


def test_shapes_follow_the_argument():
    predictive = cl.predict(X)
    assert isinstance(predictive.ppf(0.5), float)
    assert isinstance(predictive.rvs(), float)
    assert predictive.cdf(np.ones((2, 3))).shape == predictive.rvs((2, 3)).shape == (2, 3)
    assert predictive.pdf([]).shape == (0,)


def test_limits_for_huge_counts():
    x = 1e14 + 1e7 * np.array([-2.0, -1, 0, 1, 2])
    expected = stats.norm(1e14, 1e7 * np.sqrt(1.2)).ppf(0.99)
    assert cl.predict(x, "poisson").ppf(0.99) == pytest.approx(expected, abs=20)
    assert expected < cl.predict(x, "negative_binomial").ppf(0.99) < expected + 1e8


@pytest.mark.parametrize("family", [None, "negative_binomial"])
def test_one_huge_count_among_zeros_leaves_the_next_a_zero(family):
    prediction = cl.predict([0] * 360 + [10**6], family)
    assert prediction.ppf(0.99) == 0 and 0.002 < prediction.sf(0) < 0.008
