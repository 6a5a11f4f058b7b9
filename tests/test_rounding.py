"""Rounded values are cells wherever that matters, and nothing jumps where it starts to."""

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats

import codelength as cl
from codelength.data.empirical import Empirical
from codelength.data.product_limit import product_limit


def rounded(law, step, n=2000, seed=0):
    return np.round(law.rvs(n, random_state=seed) / step) * step


@pytest.mark.parametrize(
    ("x", "given", "step"),
    [
        ([0, 4, 6, 15, 0], None, 1),
        ([0, 30, 50, 120], None, 10),
        ([0, 12.37, 45.1, 170.03], None, 0.01),
        ([0, 5 / 24, 7 / 24, 3], None, 1 / 24),
        ([0, 4, 6, 15], 0.1, 0.1),
    ],
)
@pytest.mark.parametrize("copies", [1, 1000])
def test_a_zero_is_the_cell_below_half_a_step(x, given, step, copies):
    x = np.tile(x, copies)
    fit = cl.fit(x, "weibull", step=given)
    assert fit.to_dict()["zeros"] == {"count": sum(x == 0), "read_as": approx(step / 2, rel=1e-5)}
    law = fit.to_scipy()
    cells = np.log((law.cdf(x + step / 2) - law.cdf(x - step / 2)) / step)
    # Values so far from 0 that their rounding is negligible are taken as exact.
    assert fit.log_likelihood == approx(cells.sum(), abs=0.05)


def test_lognormal_values_in_whole_numbers_keep_their_spread():
    low, high = cl.fit(rounded(stats.lognorm(1), 1), "lognormal").interval("sdlog")
    assert 0.9 < low < 1 < high < 1.1


def test_exponential_values_to_one_decimal_keep_their_far_limit():
    assert cl.predict(rounded(stats.expon(), 0.1)).ppf(0.999) == approx(np.log(1000), rel=0.06)


@pytest.mark.parametrize(
    ("name", "law", "parameter", "true"),
    [
        ("lognormal", stats.lognorm(1), "sdlog", 1),
        ("weibull", stats.weibull_min(1.5), "shape", 1.5),
        ("exponential", stats.expon(), "rate", 1),
    ],
)
@pytest.mark.parametrize("ratio", [0.1, 2])
def test_intervals_cover(name, law, parameter, true, ratio):
    x = rounded(law, ratio * law.median(), 300 * 2000)
    low, high = cl.fit(x, name, by=np.arange(len(x)) // 2000).interval(parameter)
    assert np.mean((low < true) & (true < high)) == approx(0.95, abs=0.035)


@pytest.mark.parametrize("step", [0.1, 0.25, 1 / 3, 2])
@pytest.mark.parametrize("n", [200, 5000])
def test_the_float_type_and_the_unit_change_nothing(step, n):
    x = rounded(stats.lognorm(1), step, n)
    expected = cl.rank(x, "continuous")
    used = expected.to_dict()["step"]
    assert used == approx(step, rel=1e-5) or (used is None and x.min() > 0)
    for values, unit in ((x.astype("f4"), 1), (x * 3600, 3600), (x / 7e5, 1 / 7e5)):
        found = cl.rank(values, "continuous")
        assert found.to_dict()["step"] == (used and approx(used * unit, rel=1e-5))
        assert found.probabilities == approx(expected.probabilities, abs=1e-3)
        assert found["lognormal"].params["sdlog"] == approx(
            expected["lognormal"].params["sdlog"], rel=1e-5
        )


def test_a_rounded_exponential_is_nearly_a_geometric():
    """Their cells differ only at 0, so neither may win by the way that it is scored."""
    ranking = cl.rank(rounded(stats.expon(scale=40), 1, 300))
    assert ranking["exponential"].length() == approx(ranking["geometric"].length(), abs=4)


@pytest.mark.parametrize("first", [500, 500.1])
def test_close_whole_numbers_get_close_limits(first):
    x = [first, 501, 499, 502, 498, 500, 503, 497, 501, 499]
    assert cl.predict(x).ppf([0.01, 0.99]) == approx([494, 506], abs=2)


def test_one_negative_value_leaves_the_upper_limit_sound():
    x = np.c_[np.random.default_rng(0).exponential(size=(500, 20)), np.full(500, -0.1)]
    limits = cl.predict(x.ravel(), by=np.arange(500).repeat(21)).ppf(0.99)
    assert np.exp(-limits).mean() < 0.02


def test_lifetimes_are_not_counts_and_have_no_negative_limit():
    x, running = [1, 2, 2, 3, 5, 9, 9, 4], np.arange(8) > 5
    assert not any(fit.family.support.discrete for fit in cl.rank(x, censored=running))
    for families in (None, "normal"):
        assert cl.predict(x, families, censored=running).ppf(1e-6) >= 0


def test_turnbulls_estimate_matches_scipy_where_rows_are_inspected_once():
    """For such rows it is the isotonic regression of the outcomes on the ages."""
    rng = np.random.default_rng(0)
    ages = np.sort(rng.uniform(0.1, 2, 60))
    failed = rng.weibull(2, 60) < ages
    fit = cl.fit(ages, "weibull", below=failed, censored=~failed)
    times, survival = product_limit(Empirical.of(fit.batch_fit.batch, 0, None))
    expected = optimize.isotonic_regression(failed.astype(float)).x[ages.searchsorted(times)]
    assert 1 - survival == approx(expected, abs=2e-3)


@pytest.mark.parametrize("name", ["gamma", "inverse_gaussian", "lognormal", "weibull"])
def test_a_zero_far_down_the_tail_keeps_its_digits(name):
    lone = np.append(rounded(stats.gamma(6), 1e-4, 1000), 0.0)
    mostly_zero = np.where(np.arange(len(lone)) < 700, 0.0, lone)
    fit = cl.fit(lone, name)
    law = fit.to_scipy()
    expected = law.logpdf(lone[:-1]).sum() + law.logcdf(5e-5) - np.log(1e-4)
    assert fit.log_likelihood == approx(expected, abs=1e-3)
    both = cl.fit(np.append(lone, mostly_zero), name, by=np.arange(2).repeat(len(lone)))
    assert both.length()[0] == approx(fit.length(), abs=1e-2)


@pytest.mark.parametrize("x", [[1, 2, 2, 1, 2], [3, 4] * 50])
def test_no_density_outbids_the_counts_on_two_whole_numbers(x):
    assert cl.predict(x).discrete
    assert cl.fit(x, "normal").params["sd"] == approx(np.std(x))


def test_a_zero_among_intervals_is_below_half_the_least_of_them():
    rows = {"x": [0, 0, 10, 20], "weights": [2, 4, 9, 7]}
    fit = cl.fit(family="weibull", upper=[0, 10, 20, np.inf], **rows)
    assert fit.params == approx(
        cl.fit(family="weibull", upper=[5, 10, 20, np.inf], **rows).params, rel=1e-4
    )
