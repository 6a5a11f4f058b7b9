"""The check of fit: its false alarms, its power, and what it says."""

import json

import numpy as np
import pytest
from scipy import stats

import codelength as cl
from codelength.data.empirical import Empirical
from codelength.data.product_limit import product_limit
from codelength.families.base.catalogue import CONTINUOUS, COUNTS
from codelength.inference.checking.cuts import cuts_for
from codelength.inference.checking.life_table import LifeTable, hazards

USUAL = CONTINUOUS + COUNTS


def rng(seed=0):
    return np.random.default_rng(seed)


def two_modes(n):
    return rng().normal(np.repeat([10, 20], n // 2))


def table_of(fit):
    data = Empirical.of(fit.batch_fit.batch, 0, None)
    with np.errstate(all="ignore"):
        cuts = cuts_for(fit.law, data)
        return LifeTable.of(data, cuts, fit.law), hazards(fit.law.beyond(cuts.true, True))


def test_the_distance_is_near_anderson_darling():
    x = rng().gamma(20, size=400)
    fit = cl.fit(x, "normal")
    table, hazard = table_of(fit)
    u, rank = fit.to_scipy().cdf(np.sort(x)), np.arange(1, 401)
    exact = -400 - np.mean((2 * rank - 1) * (np.log(u) + np.log1p(-u[::-1])))
    assert table.distance(hazard)[0] == pytest.approx(exact, rel=0.2)


def test_kaplan_meier_matches_scipy():
    x, running = rng().integers(1, 30, 200).astype(float), rng(1).random(200) < 0.4
    data = Empirical.of(cl.fit(x, "weibull", censored=running, step=0).batch_fit.batch, 0, None)
    oracle = stats.ecdf(stats.CensoredData.right_censored(x, running)).sf
    assert product_limit(data)[1] == pytest.approx(oracle.evaluate(data.events.values))


def test_censoring_within_cells_does_not_bias_the_table():
    lives, ends = rng().weibull(3, 100_000), rng(1).uniform(0, 1.5, 100_000)
    table, hazard = table_of(cl.fit(np.minimum(lives, ends), "weibull", censored=lives > ends))
    scores = (table.failed - table.at_risk * hazard) / np.sqrt(table.at_risk * hazard)
    assert np.abs(scores).max() < 3.5


@pytest.mark.parametrize(
    ("family", "draw", "censoring"),
    [
        ("weibull", lambda g, size: g.weibull(1.5, size), None),
        ("weibull", lambda g, size: g.weibull(1.5, size), "fixed"),
        ("lognormal", lambda g, size: g.lognormal(size=size), "random"),
        ("normal", lambda g, size: g.normal(10, 1.5, size).round(), None),
        ("poisson", lambda g, size: g.poisson(2, size), None),
    ],
)
def test_a_true_family_is_rarely_rejected(family, draw, censoring):
    x = draw(rng(), 30 * 120)
    ends = {None: np.inf, "fixed": np.median(x), "random": draw(rng(1), len(x))}[censoring]
    fits = cl.fit(np.minimum(x, ends), family, censored=x > ends, by=np.arange(len(x)) // 30)
    checks = [fit.check() for fit in fits.values()]
    assert sum(check.rejected for check in checks) <= stats.binom.isf(0.02, 120, 0.05)
    assert 0.4 < np.mean([check.p_value for check in checks]) < 0.7


@pytest.mark.parametrize(
    "recorded",
    [
        np.round,
        np.floor,
        np.ceil,
        lambda x: np.round(x) / 3600,
        lambda x: x.round(1).astype(np.float32),
        lambda x: np.array([float(f"{value:.2g}") for value in x]),
    ],
    ids=["nearest", "down", "up", "other unit", "single precision", "two figures"],
)
def test_rounding_alone_does_not_reject(recorded):
    samples = (recorded(rng(seed).gamma(2, 3, 20_000)) for seed in range(3))
    assert sum(cl.fit(x, "gamma").check().rejected for x in samples) <= 1


@pytest.mark.parametrize(
    "x",
    [
        two_modes(30),
        two_modes(300).round(),
        np.repeat([1, 100], 50),
        np.append(rng().normal(10, 1, 50), 1000),
        np.minimum(rng().exponential(size=200), 2),
        np.append(np.zeros(60), rng().lognormal(3, 0.3, 140)),
        np.append(np.zeros(100), rng().poisson(4, 100)),
    ],
    ids=["modes", "rounded modes", "two values", "outlier", "timeout", "zeros", "zero counts"],
)
def test_it_says_when_nothing_fits(x):
    ranking = cl.rank(x, USUAL)
    assert ranking.check().nothing_fits
    assert "No family fits" in str(ranking)
    assert "may not hold" in str(cl.predict(x, USUAL))


def test_two_modes_are_seen_through_censoring():
    lives, ends = two_modes(100), rng(1).uniform(5, 40, 100)
    assert cl.rank(np.minimum(lives, ends), CONTINUOUS, censored=lives > ends).check().nothing_fits


def test_the_stated_misfit_is_the_real_one():
    x = two_modes(200)
    fit = cl.fit(x, "normal")
    check = fit.check()
    assert check.observed == pytest.approx(np.mean(x <= check.at), abs=0.006)
    assert check.expected == pytest.approx(fit.to_scipy().cdf(check.at), abs=1e-3)
    assert check.misfit == pytest.approx(stats.kstest(x, fit.to_scipy().cdf).statistic, abs=0.03)


def test_a_trifle_in_long_data_is_called_close():
    x = np.sort(rng().gamma(3, size=500_000))
    assert cl.fit(x, "gamma").check().verdict == "fits"
    check = cl.fit(x**1.06, "gamma").check()
    assert check.verdict == "close"
    assert check.misfit < 0.01
    assert not check.nothing_fits
    assert cl.fit(x, "lognormal").check().verdict == "fails"


def test_scarce_failures_in_long_data_are_all_kept():
    lives, ends = rng().weibull(2, 500_000), rng(1).uniform(0, 0.05, 500_000)
    data = {"x": np.minimum(lives, ends), "censored": lives > ends}
    fit = cl.fit(family="weibull", **data)
    seen = Empirical.of(fit.batch_fit.batch, 0, None)
    assert (seen.events.total, seen.n) == pytest.approx(((lives <= ends).sum(), 500_000), rel=1e-5)
    assert not fit.check().rejected
    assert cl.fit(family="exponential", **data).check().rejected


def test_long_weighted_data_is_sampled_by_its_weights():
    x = rng().uniform(0, 15, 400_000)
    weights = rng(1).poisson(8 * np.exp(-x))
    data = Empirical.of(cl.fit(x, "exponential", weights=weights + 1).batch_fit.batch, 0, None)
    assert data.sampled
    mean = np.average(data.events.values, weights=data.events.counts)
    assert mean == pytest.approx(np.average(x, weights=weights + 1), rel=0.01)


def test_weights_order_and_groups_change_nothing():
    x, counts = rng().gamma(4, 2, 40).round(1), rng(1).integers(1, 3, 40)
    plain = cl.fit(np.repeat(x, counts), "gamma").check()
    weighted = cl.fit(x[::-1], "gamma", weights=counts[::-1]).check()
    grouped = cl.fit(
        np.r_[x, x[:35]], "gamma", weights=np.r_[counts, counts[:35]], by=np.arange(75) // 40
    )
    assert plain.p_value == weighted.p_value == grouped[0].check().p_value


def test_it_is_in_the_exported_ranking_and_leaves_global_randomness_alone():
    state = str(np.random.get_state())  # noqa: NPY002
    first, second = (cl.rank(two_modes(30), USUAL).to_dict()["check"] for _ in range(2))
    assert first == second == json.loads(json.dumps(first))
    assert (first["verdict"], first["rate"], first["nothing_fits"]) == ("fails", 0.05, True)
    assert str(np.random.get_state()) == state  # noqa: NPY002


def test_a_summary_is_checked_as_far_as_it_has_the_values():
    x = rng().gamma(3, size=50_000)
    assert cl.rank(cl.summarize(x[:100])).check().p_value == cl.rank(x[:100]).check().p_value
    assert "not checked: this summary" in str(cl.rank(cl.summarize(x[:100], "gamma")))
    for censored in (None, x > x[::-1]):
        ages = x if censored is None else np.minimum(x, x[::-1])
        assert "no misfit of the gamma" in str(cl.rank(cl.summarize(ages, censored=censored)))
    assert cl.rank(cl.summarize(two_modes(50_000)), USUAL).check().nothing_fits


@pytest.mark.parametrize("x", [[2.5], [1.5, 4.0], [0, 1, 1, 0, 1]])
def test_too_little_data_is_not_checked(x):
    check = cl.rank(x).check()
    assert (check.verdict, check.p_value, check.nothing_fits) == ("unchecked", None, False)


def test_one_repeated_value_is_not_exponential():
    assert cl.fit([2.5] * 20, "exponential").check().rejected


def test_public_data(public_data):
    def column(name):
        return np.loadtxt(public_data / f"{name}.csv", skiprows=1)

    beef = cl.rank(column("groundbeef"))
    assert (beef.check().verdict, beef.check().heaped) == ("fits", True)
    assert beef["exponential"].check().rejected
    assert cl.fit(column("toxocara"), "poisson").check().rejected
    assert not cl.fit(column("toxocara"), "negative_binomial").check().rejected


@pytest.mark.parametrize("n", [20_000, 400_000])
@pytest.mark.parametrize("kind", ["sound", "whole", "counts", "capped", "small mode"])
def test_a_summary_gets_the_verdict_that_its_values_get(kind, n):
    x = rng(4).gamma(3, 200, n)
    x = {
        "sound": x,
        "whole": x.round(),
        "counts": rng(4).negative_binomial(2, 0.003, n),
        "capped": np.minimum(x, np.quantile(x, 0.995)),
        "small mode": np.append(x, rng(5).normal(3500, 100, n // 200)),
    }[kind]
    family = "negative_binomial" if kind == "counts" else "gamma"
    summary = sum(cl.summarize(part) for part in np.array_split(rng().permutation(x), 7))
    wrong = kind in ("capped", "small mode")
    for data in (x, summary):
        assert (cl.fit(data, family).check().verdict == "fails") == wrong
        assert bool(cl.predict(data, family).doubts) == wrong
