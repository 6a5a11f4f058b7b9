"""Resolution, held readings, cycles, counts out of something, and what the result says."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from running import codelength
from scipy import integrate, stats

import codelength as cl
from benchmarks.accuracy import segment_real
from codelength.series import ranks

FAULTS = Path(__file__).parents[1] / "fixtures" / "faults"
HOURS = pd.date_range("2026-01-05", periods=24 * 7 * 6, freq="h")


@pytest.fixture
def rng():
    return np.random.default_rng(3)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "weekly_trend_spikes",
            {"pattern": "rising", "period": 7, "outliers": [0, 31, 59, 90, 120, 151, 181, 212]},
        ),
        ("held_readings", {"pattern": "steady", "held": 269, "n": 400}),
        ("shares", {"pattern": "steady"}),
        ("smooth_total", {"pattern": "rising"}),
    ],
)
def test_series_that_have_no_change(name, expected):
    found = codelength("segment", FAULTS / f"{name}.csv", "--json").json()
    assert found.items() >= (expected | {"changes": []}).items()


def test_real_series(public_data):
    given, backwards, halved = (
        segment_real.turing(public_data, v) for v in ("as given", "reversed", "halved")
    )
    assert (np.minimum(given, backwards) >= [0.75, 0.80]).all() and (halved >= given - 0.05).all()
    taxi = segment_real.taxi(public_data)
    assert taxi.period == 336 and len(taxi.changes) <= 8
    columns = segment_real.columns(public_data)
    counts = segment_real.false_changes(columns, 100, 2)
    assert np.mean(counts > 0) <= 0.02 and counts.max() <= 2
    assert segment_real.found_share(segment_real.planted(columns, 1)) >= 0.72
    growth = codelength("segment", public_data / "growth.csv", "--cumulative", "--json").json()
    params = growth["segments"][0]["params"]
    assert (params["beta"], params["mtbf"]) == pytest.approx((0.6142, 45.9), rel=1e-3)


@pytest.mark.parametrize("n", [200, 5000])
def test_a_random_walk_wanders(rng, n):
    assert str(cl.segment(rng.normal(size=n).cumsum())).startswith("The level wanders")


def test_a_small_step_beside_a_huge_one(rng):
    assert cl.segment(rng.normal(np.repeat([0, 3, 1e4], 100))).changes == pytest.approx(
        [100, 200], abs=2
    )


@pytest.mark.parametrize("hold", [3, 10, 30])
def test_long_holds_are_no_changes_but_a_few_clean_steps_are(rng, hold):
    assert cl.segment(np.repeat(rng.normal(20, 1, 60).round(2), hold)).changes == []
    assert cl.segment(np.repeat([10, 20, 15], 10 * hold)).changes == [10 * hold, 20 * hold]


def test_a_change_among_held_readings(rng):
    holds = rng.geometric(0.3, 120)
    result = cl.segment(np.repeat(rng.normal(np.repeat([0, 3], 60)), holds))
    assert result.changes == pytest.approx([holds[:60].sum()], abs=15)
    assert result.segments[-1].stop == holds.sum()


@pytest.mark.parametrize(
    ("least", "changes"), [(0, [100, 200]), ("5%", [200]), (5, [200]), ("50%", [])]
)
def test_min_change(rng, least, changes):
    result = cl.segment(rng.normal(np.repeat([100, 102, 120], 100), 0.3), min_change=least)
    assert result.changes == changes
    if changes == [200]:
        figures = (*result.before, *result.after, *result.percent_change)
        assert figures == pytest.approx((101, 120, 18.8), abs=0.2)


def test_two_cycles_survive_spikes_and_holes_in_the_times(rng):
    level = (
        5 * np.sin(HOURS.hour * np.pi / 12)
        - 4 * (HOURS.day_of_week > 4)
        + 3 * (np.arange(len(HOURS)) >= 700)
    )
    x = pd.Series(rng.normal(level) + 60 * (rng.random(len(HOURS)) < 0.01), HOURS)
    result = cl.segment(x.drop(HOURS[300:337]).sample(frac=0.9, random_state=0))
    assert result.periods == [24, 168] and "cycles of a day and a week" in str(result)
    assert [abs(time - HOURS[700]) <= pd.Timedelta(hours=4) for time in result.change_times] == [
        True
    ]


def test_a_named_period(rng):
    x = pd.Series(rng.normal(4.0 * (HOURS.hour > 11)), HOURS)
    for result in (cl.segment(x, period="1d"), cl.segment(x.to_numpy(), "normal", period=24)):
        assert (result.period, result.changes) == (24, [])


def test_zeros_and_ones_take_a_period(rng):
    assert cl.segment(rng.random(140) < np.tile([0.1] * 5 + [0.9] * 2, 20), period=7).period == 7


def test_a_year_of_months(rng):
    months = pd.date_range("2020-01-01", periods=72, freq="MS")
    result = cl.segment(rng.normal(5 * np.cos(months.month * np.pi / 6)), times=months)
    assert result.period == 12 and "a cycle of a year" in str(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"period": "1w"}, "needs dates"),
        ({"period": "often"}, "such as '1d'"),
        ({"period": 40}, "seen twice"),
        ({"period": 5, "family": "poisson"}, "under a normal"),
        ({"min_change": "-3"}, "0 or more"),
        ({"trials": [2] * 50}, "more than its trials"),
        ({"exposure": [0] * 50}, "more than its exposure"),
        ({"exposure": [-1] * 50}, "exposure is -1"),
        ({"exposure": [1] * 50, "trials": [99] * 50}, "not both"),
        ({"family": "power_law"}, "is for events"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        cl.segment(np.arange(50) % 7, **options)


@pytest.mark.parametrize("name", ["exposure", "trials"])
def test_counts_out_of_something(rng, name):
    sizes = np.rint(rng.lognormal(np.repeat([4, 6, 5], 100), 0.5)).astype(int)
    rates = np.repeat([0.05, 0.08], 150)
    counts = rng.poisson(rates * sizes) if name == "exposure" else rng.binomial(sizes, rates)
    result = cl.segment(counts, **{name: sizes})
    (change,) = result.changes
    assert change == pytest.approx(150, abs=5)
    assert result.before == pytest.approx([counts[:change].sum() / sizes[:change].sum()])
    assert cl.segment(counts, result.model, **{name: sizes}).changes == [change]


@pytest.mark.parametrize(("rate", "spread"), [(0.001, 0.01), (0.05, 0.01), (0.5, 0.4)])
def test_steady_rates_show_no_change_however_they_vary(rng, rate, spread):
    sizes = rng.lognormal(5, 1, (20, 150))
    counts = rng.poisson(sizes * rate * rng.lognormal(0, spread, sizes.shape))
    assert (
        sum(bool(cl.segment(c, exposure=s).changes) for c, s in zip(counts, sizes, strict=True))
        <= 1
    )


def test_the_cost_of_counts_is_the_poissons(rng):
    sizes = rng.uniform(50, 500, 40)
    counts = np.rint(sizes * 0.3 + rng.uniform(-2, 2, 40))
    result = cl.segment(counts, "poisson", exposure=sizes, penalty=1e6)
    exact = -stats.poisson.logpmf(counts, sizes * counts.sum() / sizes.sum()).sum()
    assert result.length + np.log(sizes).sum() == pytest.approx(exact, abs=0.05)


def test_the_power_law_is_its_likelihood(rng):
    times = np.cumsum(rng.exponential(size=80)) ** 0.5
    result = cl.segment(times, "power_law", cumulative=True, penalty=0)
    beta = 80 / np.log(times[-1] / times).sum()
    likelihood = np.log(80 * beta * times ** (beta - 1) / times[-1] ** beta).sum() - 80
    assert result.length == pytest.approx(-likelihood + (np.log(81) + np.log(beta) ** 2) / 2)
    assert str(cl.segment(times, cumulative=True)).startswith("The rate of events rises steadily")


def test_a_lone_shift_is_summed_over_its_places(rng):
    x = rng.normal(np.repeat([0, 1.0], 10))

    def ratio(place):
        design = (np.arange(20) >= place) - (20 - place) / 20
        squares = lambda size, sd: ((x - x.mean() - size * sd * design) ** 2).sum()  # noqa: E731
        mass = integrate.dblquad(
            lambda size, sd: (
                np.exp(-squares(size, sd) / (2 * sd**2)) / sd**20 * stats.norm.pdf(size)
            ),
            0.3,
            5,
            -6,
            6,
        )[0]
        return (
            mass
            / integrate.quad(
                lambda sd: np.exp(-squares(0, sd) / (2 * sd**2)) / sd**20, 0.3, 5, epsabs=0
            )[0]
        )

    places = np.arange(8, 13)
    expected = np.log(np.average(list(map(ratio, places)), weights=places * (20 - places)))
    assert ranks.lone_shift(x, 8)[1] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("law", [stats.norm(), stats.lognorm(2), stats.cauchy(), stats.poisson(3)])
def test_the_length_in_any_order_is_near_the_entropy(rng, law):
    x = np.sort(law.rvs(5000, random_state=rng)).astype(float)
    true = -(law.logpmf(x) if hasattr(law, "pmf") else law.logpdf(x)).sum()
    assert 0 < ranks.unordered_length(x, 1.0) - true < 0.02 * len(x)


def test_groups_put_the_largest_change_first_and_write_each(rng, tmp_path):
    x = rng.normal(np.repeat([50, 55, 50, 50, 50, 20], 40))
    pd.DataFrame({"g": np.repeat(list("abc"), 80), "x": x}).to_csv(tmp_path / "a.csv", index=False)
    out = codelength("segment", tmp_path / "a.csv", "--by", "g", "-o", tmp_path / "o.csv").out
    assert [line[0] for line in out.splitlines()[3:6]] == list("cab")
    table = pd.read_csv(tmp_path / "o.csv")
    assert (list(table.group), list(table["index"])) == (["a", "c"], [40, 40])
    assert list(table.percent_change) == pytest.approx([10, -60], abs=1)
