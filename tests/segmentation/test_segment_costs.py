"""Each cost against the family's own fit, least squares or quadrature."""

import math

import numpy as np
import pytest
from scipy import integrate, stats

import codelength as cl
from codelength.series import costs

RNG = np.random.default_rng(0)
WAITS, COUNTS = RNG.gamma(2, 3, 40), RNG.poisson(4, 40).astype(float)


def unbroken(x, family):
    return cl.segment(x, family, penalty=1e6, step=1e-9)


def merged(cost, values):
    singles = [cost.single(value, 0.0, 0.0) for value in values]
    total = singles[0]
    for single in singles[1:]:
        total = total.merged(single)
    return type(total)(*(np.array([field]) for field in total))


@pytest.mark.parametrize(
    ("family", "x"),
    [
        *((name, WAITS) for name in ("exponential", "gamma(shape=2)", "lognormal", "normal")),
        *((name, WAITS) for name in ("normal(sd=2)", "normal(mean=1)")),
        *((name, COUNTS) for name in ("poisson", "geometric", "negative_binomial(size=3)")),
        ("bernoulli", COUNTS > 4),
    ],
)
def test_one_segment_is_the_familys_own_fit(family, x):
    fit, result = cl.fit(x, family), unbroken(x, family)
    assert result.length == pytest.approx(-fit.log_likelihood, abs=1e-8)
    for name, value in fit.params.items():
        assert result.segments[0].params[name] == pytest.approx(value)


@pytest.mark.parametrize("terms", ["_trend", "_ar1", "_trend_ar1"])
def test_regressions_are_least_squares(terms):
    x = WAITS + np.arange(40)
    columns = {"_trend": np.arange(40), "_ar1": np.append(x[0], x[:-1])}
    design = np.column_stack([np.ones(40), *(columns[key] for key in columns if key in terms)])
    residuals = x - design @ np.linalg.lstsq(design, x)[0]
    expected = -stats.norm.logpdf(residuals, scale=residuals.std()).sum()
    result = unbroken(x, "normal" + terms)
    # The line that is taken out first moves the stand-in for the first value's predecessor.
    assert result.length == pytest.approx(expected, abs=0.1 if terms == "_trend_ar1" else 1e-8)
    if "trend" in terms:
        assert result.segments[0].params["slope"] == pytest.approx(np.polyfit(range(40), x, 1)[0])


def coded(cost, x):
    return costs.length(cost, merged(cost, x))[0] + cost.base(x).sum()


def test_exponential_length_has_its_closed_form():
    expected = 40 * math.log(WAITS.sum()) - math.lgamma(40) + math.log(6)
    assert coded(costs.GammaCost(), WAITS) == pytest.approx(expected)


def test_normal_length_is_the_mixture():
    x = np.array([0.3, -1.0, 0.9, 2.0, 0.1, 0.5, -0.4])

    def likelihood(score, log_sd):
        sd = math.exp(log_sd)
        squares = ((x - x.mean() - score * sd) ** 2).sum()
        return math.exp(-squares / (2 * sd * sd)) * sd / (math.sqrt(2 * math.pi) * sd) ** 7

    mass = integrate.dblquad(likelihood, -3, 5, -4, 4)[0] / (5 * 7)
    assert coded(costs.NormalCost(0.0, 0.0, 5.0, 7.0), x) == pytest.approx(-math.log(mass))


@pytest.mark.parametrize(
    ("cost", "law"),
    [
        (costs.PoissonCost(2.0), stats.poisson),
        (costs.NegativeBinomialCost(3.0), lambda mean: stats.nbinom(3, 3 / (3 + mean))),
    ],
)
def test_count_lengths_are_near_the_mixture(cost, law):
    log_means = np.linspace(0, 3, 601)
    logs = law(np.exp(log_means)[:, None]).logpmf(COUNTS).sum(1)
    expected = -math.log(np.trapezoid(np.exp(logs), log_means) / 6)
    assert coded(cost, COUNTS) == pytest.approx(expected, abs=0.02)


def test_bernoulli_overhead_is_near_the_nml_sum():
    for n in (2, 10, 100):
        ones = np.arange(n + 1)
        expected = math.log(stats.binom.pmf(ones, n, ones / n).sum())
        assert costs.BernoulliCost().overhead(np.array(n)) == pytest.approx(expected, abs=0.01)
