"""Intervals against closed forms, brute-force posteriors and simulated coverage."""

import json

import numpy as np
import pytest
from oracles import cutoff_prior
from scipy import integrate, special, stats

import codelength as cl
from codelength.families import Gamma, NegativeBinomial, Normal, Weibull
from codelength.numerics import scores

X = np.array([3.0, 5.0, 7.0, 18.0, 43.0, 11.0, 26.0, 9.5])
RUNNING = np.array([0, 0, 0, 1, 1, 0, 0, 0], dtype=bool)
ENDS = np.array([0.025, 0.975])
CONTINUOUS = ["exponential", "gamma", "weibull", "lognormal", "inverse_gaussian", "normal"]


@pytest.mark.parametrize("censored", [None, RUNNING])
def test_exponential_limits_are_chi_square(censored):
    failures = len(X) - (0 if censored is None else censored.sum())
    rate = stats.chi2.ppf(ENDS, [2 * failures, 2 * failures + 2 * (censored is not None)]) / (
        2 * X.sum()
    )
    fit = cl.fit(X, "exponential", censored=censored)
    assert fit.interval("rate") == pytest.approx(rate)
    assert fit.interval("mean") == pytest.approx(1 / rate[::-1])
    assert fit.interval("B10") == pytest.approx(-np.log(0.9) / rate[::-1])


def test_normal_and_lognormal_limits_are_t_and_chi_square():
    n, sd = len(X), X.std(ddof=1)
    mean = stats.ttest_1samp(X, 0).confidence_interval(0.9)
    spread = sd * np.sqrt((n - 1) / stats.chi2.isf([0.05, 0.95], n - 1))
    normal, lognormal = cl.fit(X, "normal"), cl.fit(np.exp(X), "lognormal")
    assert normal.interval("mean", 0.9) == pytest.approx(tuple(mean))
    assert normal.interval("sd", 0.9) == pytest.approx(spread)
    assert lognormal.interval("meanlog", 0.9) == pytest.approx(tuple(mean))
    assert lognormal.interval("sdlog", 0.9) == pytest.approx(spread)
    assert np.log(lognormal.interval("B10")) == pytest.approx(normal.interval("B10"))


def test_normal_quantile_limit_is_the_tabled_tolerance_factor():
    # For n = 10, 95% confidence that 90% lie above mean − k·sd takes k = 2.355.
    x = np.arange(10.0)
    low, _ = cl.fit(x, "normal").interval(0.1, 0.9)
    assert (x.mean() - low) / x.std(ddof=1) == pytest.approx(2.355, abs=1e-3)


@pytest.mark.parametrize("n", [3, 8, 500])
@pytest.mark.parametrize("share", [0.01, 0.4, 0.5, 0.9])
def test_the_grid_reproduces_the_noncentral_t(n, share):
    fit = cl.fit(np.random.default_rng(n).normal(size=n), "normal")
    grid = fit.family.posterior_grid(fit.batch_fit.batch, fit.batch_fit.estimate)
    with np.errstate(all="ignore"):
        found = scores.limits(grid["mean"] + special.ndtri(share) * grid["sd"], 0.025)
    exact = fit.interval(share)
    assert np.ravel(found) == pytest.approx(exact, abs=2e-3 * np.ptp(exact))


def test_count_limits_invert_the_exact_tails():
    counts = [0, 3, 1, 4, 2, 0]
    low, high = cl.fit(counts, "poisson").interval("rate")
    assert [stats.poisson.sf(9, 6 * low), stats.poisson.cdf(10, 6 * high)] == pytest.approx(
        [0.025] * 2
    )
    low, high = cl.fit(counts, "geometric").interval("p")
    assert [stats.nbinom.cdf(10, 6, low), stats.nbinom.sf(9, 6, high)] == pytest.approx([0.025] * 2)
    known = cl.fit(counts, NegativeBinomial(size=1)).interval("mean")
    assert known == pytest.approx(cl.fit(counts, "geometric").interval("mean"))


@pytest.mark.parametrize("ones", [0, 3, 10])
def test_bernoulli_limits_are_clopper_pearson(ones):
    fit = cl.fit([1] * ones + [0] * (10 - ones), "bernoulli")
    assert fit.interval("p") == pytest.approx(tuple(stats.binomtest(ones, 10).proportion_ci()))


def test_no_events_still_bound_a_poisson_rate():
    assert cl.fit([0] * 10, "poisson").interval("rate") == pytest.approx((0, -np.log(0.025) / 10))


def test_known_parameters_reduce_to_simpler_families():
    exponential = cl.fit(X, "exponential").interval("B10")
    assert cl.fit(X, Gamma(shape=1)).interval("B10") == pytest.approx(exponential)
    assert cl.fit(np.sqrt(X), Weibull(shape=2)).interval("B10") == pytest.approx(
        np.sqrt(exponential)
    )
    assert cl.fit(X, Normal(sd=2)).interval("mean") == pytest.approx(
        stats.norm.ppf(ENDS, X.mean(), 2 / np.sqrt(8))
    )
    assert cl.fit(X, Normal(mean=0)).interval("sd") == pytest.approx(
        np.sqrt((X**2).sum() / stats.chi2.isf(ENDS, 8))
    )


@pytest.mark.parametrize("x", [X[:2], X[:3], X])
@pytest.mark.parametrize("share", [0.1, 0.5])
def test_gamma_quantile_limits_leave_the_stated_posterior_mass(x, share):
    shape = np.geomspace(1e-3, 1e4, 20_000)
    n, total = len(x), x.sum()
    logs = special.gammaln(n * shape) - n * special.gammaln(shape) - n * shape * np.log(total)
    logs += shape * np.log(x).sum() + np.log(shape * np.sqrt(special.zeta(2, shape) - 1 / shape))
    for limit, wanted in zip(cl.fit(x, "gamma").interval(share), ENDS, strict=True):
        below = special.gammaincc(n * shape, total * special.gammaincinv(shape, share) / limit)
        assert special.softmax(logs) @ below == pytest.approx(wanted, abs=2e-3 if n == 2 else 5e-4)


def _weibull(a, b):
    return stats.weibull_min(np.exp(a), scale=np.exp(b)), 0 * a


def _gamma(a, b):
    shape = np.exp(a)
    prior = np.log(shape * np.sqrt(special.zeta(2, shape) - 1 / shape))
    return stats.gamma(shape, scale=np.exp(b - a)), prior


def _lognormal(a, b):
    return stats.lognorm(np.exp(-a), scale=np.exp(b)), 0 * a


@pytest.mark.parametrize(
    ("family", "at"), [("weibull", _weibull), ("gamma", _gamma), ("lognormal", _lognormal)]
)
def test_censored_limits_match_a_brute_force_posterior(family, at):
    a, b = np.linspace(-3.5, 2.5, 300)[:, None], 2.7 + np.sinh(np.linspace(-2.5, 3.5, 500))
    law, logs = at(a, b)
    with np.errstate(all="ignore"):
        for value, running in zip(X, RUNNING, strict=True):
            logs = logs + (np.log(law.sf(value)) if running else law.logpdf(value))
        quantities = {"B10": law.ppf(0.1), "mean": law.mean()}
    fit = cl.fit(X, family, censored=RUNNING)
    factors = (cutoff_prior(law, fit.to_scipy(), X[RUNNING], 6, added) for added in (0, 1))
    both = [special.softmax(logs + np.log(np.gradient(b)) + factor) for factor in factors]
    for name, values in quantities.items():
        low, high = ([w[values <= limit].sum() for w in both] for limit in fit.interval(name))
        below = [max(low), min(high)]
        assert below == pytest.approx(ENDS, abs=1.5e-3)


def test_weibull_shape_limits_match_lawless_integral():
    def density(k):
        return k ** (len(X) - 2) * np.prod((X / 43) ** k / ((X / 43) ** k).sum())

    def mass(end):
        return integrate.quad(density, 0, end, epsabs=0)[0]

    below = [mass(limit) / mass(20) for limit in cl.fit(X, "weibull").interval("shape")]
    assert below == pytest.approx(ENDS, abs=1e-4)


@pytest.mark.parametrize("dispersion", [0.2, 20])
def test_inverse_gaussian_limits_cover_however_dispersed(dispersion):
    x = stats.invgauss(dispersion).rvs(20_000, random_state=1)
    fits = cl.fit(x, "inverse_gaussian", by=np.arange(len(x)) // 5)
    for name, true in (("mean", dispersion), ("shape", 1)):
        low, high = fits.interval(name)
        assert 0.94 < np.mean((low <= true) & (true <= high)) < 0.98


@pytest.mark.parametrize(
    ("family", "params"),
    [
        ("laplace", {"location": -1.0, "scale": 2.0}),
        ("laplace(location=1)", {"scale": 2.0}),
        ("pareto", {"shape": 3.0, "minimum": 2.0}),
        ("pareto(minimum=2)", {"shape": 3.0}),
        ("half_normal", {"scale": 2.0}),
    ],
)
def test_limits_cover_in_the_other_families(family, params):
    law = cl.families.resolve(family).to_scipy(**params)
    columns = (
        cl.fit(law.rvs(2400, random_state=0), family, by=np.arange(2400) // 8).intervals().to_dict()
    )
    for name, true in (params | {"B10": law.ppf(0.1), "mean": law.mean()}).items():
        low, high = np.array([columns[f"{name}_lower"], columns[f"{name}_upper"]])
        assert np.mean((low <= true) & (true <= high)) > 0.915
        assert np.mean((true < low) | (true > high)) > 0.015 or not (high - low).any()


def test_inverse_gamma_limits_mirror_the_gamma():
    low, high = cl.fit(1 / X, "inverse_gamma").interval("B10")
    assert (1 / high, 1 / low) == pytest.approx(cl.fit(X, "gamma").interval("B90"), rel=1e-3)


def test_beta_limits_near_the_large_sample_ones():
    x = np.random.default_rng(0).beta(2, 5, 5000)
    fit = cl.fit(x, "beta")
    error = fit.to_scipy().std() / np.sqrt(len(x))
    wanted = stats.norm.ppf(ENDS, fit.estimate("mean"), error)
    assert fit.interval("mean") == pytest.approx(wanted, abs=error / 10)


def test_a_users_family_gets_likelihood_ratio_limits_and_a_check():
    class Waits(cl.families.Custom):
        title, support, domain = "waits", cl.families.POSITIVE, (-np.inf, 0.0)

        def log_base(self, x):
            return 0 * x

        def sufficient(self, x):
            return x

        def log_partition(self, eta):
            return -np.log(-eta)

    fit = cl.fit(X, Waits())
    for eta in fit.interval("eta"):
        loss = fit.log_likelihood - stats.expon(scale=-1 / eta).logpdf(X).sum()
        assert 2 * loss == pytest.approx(stats.chi2.ppf(0.95, 1), rel=1e-4)
    assert fit.interval("mean") == pytest.approx(-1 / np.array(fit.interval("eta")), rel=1e-4)
    assert fit.check().p_value == pytest.approx(cl.fit(X, "exponential").check().p_value, abs=0.03)


def test_weibull_b10_limits_cover_under_censoring():
    lives = np.random.default_rng(0).weibull(1.5, 20 * 1000)
    end, true = stats.weibull_min(1.5).ppf([0.5, 0.1])
    by = np.arange(len(lives)) // 20
    low, high = cl.fit(np.minimum(lives, end), "weibull", censored=lives > end, by=by).interval(0.1)
    assert 0.935 < np.mean((low <= true) & (true <= high)) < 0.975


def test_negative_binomial_limits_near_the_large_sample_ones():
    x = np.random.default_rng(0).negative_binomial(2, 0.2, 5000)
    fit = cl.fit(x, "negative_binomial")
    error = fit.to_scipy().std() / np.sqrt(len(x))
    assert fit.interval("mean") == pytest.approx(stats.norm.ppf(ENDS, x.mean(), error), rel=1e-3)
    low, high = fit.interval(0.9)
    assert low <= fit.estimate(0.9) <= high <= low + 2


@pytest.mark.parametrize("family", CONTINUOUS)
def test_groups_weights_and_units_agree_with_a_plain_fit(family):
    plain = cl.fit(np.repeat(X, 2), family, censored=np.repeat(RUNNING, 2))
    fits = cl.fit(
        np.r_[X, 1e9 * X, 0.0],
        family,
        censored=np.r_[RUNNING, RUNNING, True],
        weights=np.full(17, 2),
        by=[0] * 8 + [1] * 8 + [2],
    )
    found = np.array([fits.estimate("median"), *fits.interval("median")])
    wanted = np.array([plain.to_scipy().median(), *plain.interval("median")])
    assert found[:, :2] == pytest.approx(np.outer(wanted, [1, 1e9]), rel=2e-3)
    assert np.isnan(found[:, 2]).all()


@pytest.mark.parametrize("family", CONTINUOUS)
def test_width_falls_as_the_root_of_huge_sizes(family):
    small, large = (
        np.ptp(cl.fit(X, family, weights=np.full(8, weight)).interval("B10"))
        for weight in (1e4, 1e10)
    )
    assert small / large == pytest.approx(1000, rel=5e-3)


def test_a_summary_gives_the_same_limits():
    summary = cl.summarize(X, "gamma")
    assert cl.fit(summary, "gamma").interval("B10") == pytest.approx(
        cl.fit(X, "gamma").interval(0.1)
    )


def test_tables_hold_the_same_figures():
    ranking = cl.rank(X)
    table = ranking.intervals(["B1", 0.5], level=0.9)
    assert table["gamma"]["B50"][1:] == ranking["gamma"].interval("median", 0.9)
    assert "normal" not in table.families
    exported = json.loads(json.dumps(table.to_dict()))
    assert list(exported["families"]["weibull"]) == ["shape", "scale", "mean", "B1", "B50"]
    assert "95% lower" in str(ranking[0])

    rankings = cl.rank(np.r_[X, X**2, 0.0], censored=[0] * 16 + [1], by=[*"a" * 8, *"b" * 8, "c"])
    columns = rankings.intervals().to_dict()
    close = (rankings[label].intervals().families.values() for label in "ab")
    lowest = [min(each["B10"].lower for each in rivals) for rivals in close]
    assert columns["B10_lower"][:2] == pytest.approx(lowest, rel=1e-3)
    assert columns["B10_lower"][2] is None
    assert " to " in str(rankings.intervals())


@pytest.mark.parametrize(
    ("name", "level", "message"),
    [
        ("rate", 0.95, "shape, scale, mean"),
        (10, 0.95, "B10"),
        ("B100", 0.9, "B10"),
        (0.1, 95, "0.95"),
    ],
)
def test_a_bad_request_names_the_choices(name, level, message):
    with pytest.raises(ValueError, match=message):
        cl.fit(X, "weibull").interval(name, level)


@pytest.mark.parametrize("family", ["pareto", "generalized_pareto(threshold=1)"])
def test_a_mean_that_is_probably_infinite_has_a_high_lower_limit(family):
    x = stats.pareto.rvs(0.9, size=100, random_state=1)
    low, high = cl.fit(x, family).interval("mean")
    assert np.median(x) < low <= high == np.inf
