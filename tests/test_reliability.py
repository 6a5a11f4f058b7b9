"""Few failures or none, survival at an age, the fleet's forecast, and ages from dates."""

import pickle
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from running import codelength
from scipy import integrate, stats

import codelength as cl
from benchmarks.accuracy.few_failures import Design, fleet_coverage

matplotlib.use("agg")
FAULTS = Path(__file__).parent / "fixtures" / "faults"
RETURNS = Path(__file__).parents[1] / "examples" / "returns.csv"
DATES = ("--start", "installed", "--end", "failed_on")
UNFAILED = {"x": [1000] * 20, "censored": [True] * 20}
X = np.array([3.0, 5.0, 7.0, 18.0, 43.0, 11.0, 26.0, 9.5, 30.0, 50.0])
RUNNING = np.isin(X, [18, 30, 50])


def test_a_test_that_ends_at_a_set_age_gets_the_standard_bound():
    fit = cl.fit([600, 1000], "exponential", censored=[0, 1], weights=[1, 19])
    assert fit.interval("mean", 0.8)[0] == approx(5039, abs=0.5)


def test_a_test_that_ends_at_a_failure_keeps_its_exact_limits():
    fit = cl.fit([200, 600, 600], "exponential", censored=[0, 0, 1], weights=[1, 1, 18])
    assert fit.interval("rate") == approx(stats.chi2.ppf([0.025, 0.975], 4) / (2 * 11_600))


def test_b10_is_not_too_kind_when_one_in_a_hundred_has_failed():
    rows = Design("weibull", 5, 500, False).draw(1000, np.random.default_rng(0))
    low, high = cl.fit(**rows, family="weibull").interval("B10")
    true, fitted = stats.weibull_min(1.5, scale=100).ppf(0.1), ~np.isnan(low)
    assert np.mean(low[fitted] > true) < 0.035 and np.mean(high[fitted] < true) < 0.04


@pytest.mark.parametrize(
    "family", ["exponential", "weibull(shape=2)", "lognormal(sdlog=1)", "normal(sd=90)", "poisson"]
)
def test_with_no_failure_any_one_parameter_gives_the_success_run_bound(family):
    assert cl.fit(**UNFAILED, family=family).survival(1000, 0.8) == approx((1, 0.1**0.05, 1))
    assert cl.predict(**UNFAILED, families=family).sf(1000) == approx(1.05**-0.5, rel=1e-5)


def test_with_no_failure_the_mean_has_a_bound_alone_and_in_a_group():
    assert cl.fit(**UNFAILED, family="exponential").interval("mean", 0.8) == approx(
        (8685.89, np.inf)
    )
    assert "above 8686" in str(cl.rank(**UNFAILED))
    rows = {"censored": [*RUNNING, *[1] * 20], "by": [*"a" * 10, *"b" * 20]}
    for data, options in (
        ([*X, *[1000] * 20], rows),
        (cl.summarize([*X, *[1000] * 20], **rows), {}),
    ):
        assert cl.fit(data, "exponential", **options).interval("mean", 0.8)[0][1] == approx(8685.89)
        assert "too few units have failed" in cl.rank(data, **options).doubts["b"]
    with pytest.raises(cl.DataError, match=r"fix it, as in lognormal\(sdlog=2\)"):
        cl.fit(**UNFAILED, family="lognormal")


def test_too_few_failures_for_a_shape_do_not_rule_out_wear():
    constant = cl.predict(**UNFAILED, families="exponential")
    assert cl.predict(**UNFAILED).after(1000).cdf(1000) > 2 * constant.after(1000).cdf(1000)


@pytest.mark.parametrize("family", ["weibull", "lognormal", "normal", "gamma", "shifted_lognormal"])
@pytest.mark.parametrize("censored", [None, RUNNING])
def test_survival_limits_are_those_of_the_quantiles(family, censored):
    fit = cl.fit(X, family, censored=censored)
    found = fit.survival(fit.interval(0.4))
    assert (found.lower[0], found.upper[1]) == approx((0.6, 0.6), abs=5e-3)
    assert fit.survival(12).estimate == approx(fit.to_scipy().sf(12))


def test_survival_by_group_and_through_the_command():
    fits = cl.fit([*X, *X * 2], "weibull", by=[0] * 10 + [1] * 10)
    assert np.array(fits.survival(10))[:, 1] == approx(cl.fit(X, "weibull").survival(5), rel=1e-3)
    piped = "x\n" + "\n".join(map(str, X))
    found = codelength("rank", "-", "-f", "weibull", "--at", 5, "--json", stdin=piped).json()
    shown = found["intervals"]["families"]["weibull"]["survival_at_5"]
    assert shown == approx(cl.fit(X, "weibull", step=None).survival(5)._asdict())


def test_after_takes_an_array_of_ages():
    life, ages = cl.predict(X, censored=RUNNING), np.array([0, 10, 60])
    for method, argument in (("cdf", 5), ("ppf", 0.3), ("pdf", 2)):
        each = [getattr(life.after(age), method)(argument) for age in ages]
        assert getattr(life.after(ages), method)(argument) == approx(each, rel=1e-4)
    assert life.after(ages).rvs(4, 0).shape == (4, 3)
    assert len(life.after(ages).to_frame()) == 15 and "60" in str(life.after(ages))


@pytest.mark.parametrize("units", [30, 20_000])
def test_the_fleet_count_matches_an_integral_over_the_rate(units):
    count = cl.predict([100, 300, 500], "exponential").failures(40, [7], [units])
    rates = stats.gamma(3, scale=1 / 900)
    for k in count.ppf([0.05, 0.5, 0.95]):

        def chance(share, k=k):
            return stats.binom.cdf(k, units, -np.expm1(-40 * rates.ppf(share)))

        assert count.cdf(k) == approx(integrate.quad(chance, 0, 1, limit=200)[0], abs=2e-3)
    assert count.mean() == approx(units * (1 - (1 + 40 / 900) ** -3), rel=1e-3)


def test_a_plugin_fleet_of_many_ages_matches_the_sum_of_its_units():
    ages = np.append(np.random.default_rng(0).uniform(0, 40, 3000), np.zeros(50))
    law = cl.fit(X, "weibull").to_scipy()
    chances, exact = 1 - law.sf(ages + 1) / law.sf(ages), np.ones(1)
    for chance in chances:
        exact = np.convolve(exact, [1 - chance, chance])
    count = cl.predict(X, "weibull", method="plugin").failures(1, ages)
    assert count.mean() == approx(chances.sum(), rel=1e-4)
    assert count.pmf(np.arange(len(exact))) == approx(exact, abs=5e-5)


def test_the_fleet_range_covers():
    assert 0.88 < fleet_coverage(Design("weibull", 6, 500, True), "weibull", 400) < 0.96


def test_the_fleet_follows_data_that_no_family_fits():
    rng = np.random.default_rng(0)
    ages = rng.uniform(0, 100, 20_000)
    lives = np.where(
        rng.random(20_000) < 0.1, rng.uniform(95, 96, 20_000), rng.exponential(500, 20_000)
    )
    count = cl.predict(np.minimum(ages, lives), censored=ages < lives).failures(4, [93], [1000])
    assert count.mean() == approx(125, rel=0.3)


def test_the_fleet_by_group_and_in_total():
    rows = {"censored": [*RUNNING, *RUNNING, 1], "by": [*"a" * 10, *"b" * 10, "c"]}
    counts = cl.predict([*X, *X * 2, 5], "weibull", **rows).failures(10)
    alone = cl.predict(X, "weibull", censored=RUNNING).failures(10)
    assert counts["a"].pmf([0, 1, 2, 3]) == approx(alone.pmf([0, 1, 2, 3]), abs=1e-4)
    assert counts.total.mean() == approx(np.nansum(counts.mean()), rel=1e-3)
    assert counts.total.units == 6 and "total of the rest" in str(counts) and not counts["c"]
    assert pickle.loads(pickle.dumps(counts)).to_dict() == counts.to_dict()
    with pytest.raises(cl.DataError, match="give their ages"):
        cl.predict(X).failures(10)


def test_bearing_cage(public_data):
    units = pd.read_csv(public_data / "bearing_cage.csv")
    rows = {"censored": units.event == 0, "weights": units["count"]}
    count = cl.predict(units.hours, "weibull", method="plugin", **rows).failures(300)
    assert count.mean() == approx(5.058, abs=5e-4)
    low, high = cl.fit(units.hours, "weibull", **rows).interval("B10")
    assert low == approx(2094, rel=0.01) and 1 < np.log(high / low) / np.log(22_144 / 2094) < 1.2


def test_ages_come_from_dates():
    arguments = "rank", FAULTS / "service_dates.csv", *DATES, "-f", "exponential", "--json"
    found = codelength(*arguments, "--as-of", "2026-03-01").json()
    assert (found["n"], found["censored"], found["unit"]) == (6, 3, "days")
    assert found["ranking"][0]["params"]["rate"] == approx(3 / (235 + 393 + 339 + 363 + 246 + 244))
    earlier = codelength(*arguments, "--as-of", "2025-06-01")
    assert (earlier.json()["n"], earlier.json()["censored"]) == (5, 5)
    assert "Left out 1 row" in earlier.err and "3 rows that ended after" in earlier.err
    assert "give --as-of" in codelength(*arguments).err
    assert "--start" in codelength(*arguments[:2], "-c", "failed_on").err


@pytest.mark.parametrize(
    ("rows", "more", "message"),
    [
        ("2025-02-01,2025-01-01,a", (), "at row 2 is before the start"),
        ("2025-02-01,Unknown,a", (), "may be a failure"),
        (
            "2025-02-01,2025-03-01,a\n2025-02-01,2025-04-01,",
            ("--event", "mode=a"),
            "1 row with an end but no mode",
        ),
        ("2025-02-01,,a", ("--event", "mode=a"), "says failed, but has no end date"),
        ("2025-02-01,2025-03-01,a", ("--event", "mode=b"), "No unit failed by 'b'"),
        ("2025-02-01,2025-03-01,a", ("--as-of", "soon"), "Cannot read --as-of"),
        ("2025-02-01,2025-03-01,a", ("-c", "mode"), "leave out --column"),
    ],
)
def test_bad_dates_and_modes_are_named(rows, more, message):
    piped = f"installed,failed_on,mode\n{rows}\n"
    assert (
        message in codelength("rank", "-", *DATES, "--as-of", "2026-01-01", *more, stdin=piped).err
    )


def test_one_column_of_dates_settles_the_order_of_the_other():
    piped = "installed,failed_on\n25/01/2025,03/02/2025\n01/02/2025,\n"
    found = codelength("rank", "-", *DATES, "--as-of", "02/03/2025", "--json", stdin=piped).json()
    assert found["ranking"][0]["params"]["rate"] == approx(1 / (9 + 29), rel=1e-3)


def test_one_mode_of_failure_censors_the_others():
    units, dates = pd.read_csv(RETURNS), (*DATES, "--as-of", "2026-12-31")
    found = codelength("rank", RETURNS, *dates, "--event", "mode=Seal", "-f", "weibull", "--json")
    assert found.json()["censored"] == (units["mode"] != "seal").sum()
    options = "--event", "mode=seal", "--by", "model", "--fleet", "--horizon", 90, "--json"
    counts = codelength("predict", RETURNS, *dates, *options).json()
    assert counts["groups"]["units"] == units.failed_on.isna().groupby(units.model).sum().tolist()


def test_a_mode_beside_ages_is_named_in_the_report():
    piped = "hours,mode\n100,seal\n200,seal\n300,motor\n400,\n500,OK\n"
    arguments = "predict", "-", "--event", "mode=seal", "--fleet", "--horizon", 50
    assert (
        codelength(*arguments, "--json", stdin=piped).json().items()
        >= {"units": 2, "mode": "seal"}.items()
    )
    assert "Only failures by seal" in codelength(*arguments, stdin=piped).out


def test_short_lives_get_lifetime_families_and_no_negative_limit():
    options = "--event", "failed", "--by", "design", "--intervals", "--json"
    found = codelength("rank", FAULTS / "short_lives.csv", *options).json()
    assert "poisson" not in found["family"] and min(found["B10_lower"]) >= 0


def test_reports_agree_with_themselves():
    odd = np.append(np.random.default_rng(0).uniform(1, 2, 200), np.linspace(50, 51, 200))
    ranking = cl.rank(odd, ["gamma", "lognormal", "inverse_gaussian"])
    assert "No family fits" in str(ranking) and "fits best" not in str(ranking)
    assert "does not fit" in str(ranking.intervals()) and "nats" not in str(ranking)
    assert "(does not fit)" in ranking.plot()[0].get_legend().get_texts()[1].get_text()
    assert "rival" not in str(cl.rank(X, "weibull", by=np.arange(10) % 2))
    life = cl.predict([300, 900, 1000], censored=[0, 0, 1], weights=[1, 1, 5000])
    assert "new unit" in str(life) and "in service" in str(life.after(500))
    assert max(map(len, str(life).split("\n\n")[1].split())) < 9
    assert life.plot().get_xlim()[1] < 4000


@pytest.mark.parametrize("chart", ["survival", "hazard", "weibull"])
def test_charts_overlay_the_groups_with_bands(chart):
    rows = {"censored": [*RUNNING, *[1] * 10], "by": [*"a" * 10, *"b" * 10]}
    ax = cl.rank([*X, *X], **rows).plot(chart=chart)
    assert len(ax.collections) == 2 and len(ax.get_legend().get_texts()) == 2
    assert (ax.get_xscale() == "log") == (chart == "weibull") and ax.get_xlim()[1] < 100
