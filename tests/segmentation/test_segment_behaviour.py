"""What is a change, and what is not."""

import datetime

import numpy as np
import pandas as pd
import pytest

import codelength as cl
from benchmarks.accuracy import segment as study


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.mark.parametrize("name", study.NOISE)
def test_false_alarms_are_rare(name):
    """A coarse guard: the benchmark has enough runs to measure the rates."""
    allowed = 3 if name.startswith(("AR", "Student")) else 1
    assert study.false_alarms(study.NOISE[name], 50, 30) <= allowed / 30
    assert study.false_alarms(study.NOISE[name], 1000, 5) == 0


def test_power():
    found, held = study.doubling(600)
    assert found >= 0.75
    assert 0.92 < held < 0.99
    assert study.many_changes() == pytest.approx(999, rel=0.02)


def test_units_and_offsets_change_nothing(rng):
    x, waits = rng.normal(np.repeat([0, 2, 0.5], 60)), rng.exponential(np.repeat([1, 4], 80))
    changes, wait_changes = cl.segment(x).changes, cl.segment(waits).changes
    assert (len(changes), len(wait_changes)) == (2, 1)
    assert cl.segment(x + 1e8).changes == changes
    for factor in (1e-6, 1e6):
        assert cl.segment(x * factor).changes == changes
        assert cl.segment(waits * factor).changes == wait_changes


@pytest.mark.parametrize("family", [None, "exponential"])
def test_a_huge_change_does_not_hide_a_small_one(rng, family):
    x = rng.exponential(np.repeat([1, 5, 1e6], 100))
    assert cl.segment(x, family).changes == pytest.approx([100, 200], abs=5)


def test_ties(rng):
    assert cl.segment([500] * 22 + [1100] * 13).changes == [22]
    for value in (0, 7, -3.3):
        assert cl.segment([value] * 60).changes == []
    assert cl.segment([3.3] * 60, "normal_shared_sd").segments[0].params == {"mean": 3.3, "sd": 0}
    x = rng.normal(size=300)
    x[100:150] = 0.3
    result = cl.segment(x)
    assert result.changes == [100, 150]
    assert np.isfinite(result.length)


def test_scattered_zeros_are_no_change(rng):
    rain = rng.exponential(size=600) * (rng.random(600) < 0.4)
    for x in (rain, rain.round(1), 2 * rng.poisson(0.02, 3000)):
        assert cl.segment(x).changes == []


def test_too_short_a_series_says_so():
    assert "too few to show a change" in str(cl.segment([4.0, 9.5]))
    assert cl.segment([4.0]).changes == []
    with pytest.raises(cl.DataError, match="needs 4 values"):
        cl.segment([1, 2], "normal_trend_ar1")


@pytest.mark.parametrize("family", [None, "normal", "normal_trend", "normal_ar1_shared_sd"])
def test_spikes_are_outliers(rng, family):
    x = rng.normal(size=300)
    x[[0, 100, 299]] = 1e9, 15, -20
    result = cl.segment(x, family)
    assert (result.changes, result.outliers) == ([], [0, 100, 299])
    assert result.segments[0].params["sd"] == pytest.approx(1, abs=0.15)


def test_a_cycle_is_no_change_but_plateaus_are(rng):
    rows = np.arange(4000)
    result = cl.segment(rng.normal(3 * np.sin(rows * 2 * np.pi / 288) + 2 * (rows >= 2500)))
    assert (result.period, result.changes) == (288, pytest.approx([2500], abs=3))
    for width in (10, 50):
        result = cl.segment(rng.normal(np.tile(np.repeat([0, 6], width), 10)))
        assert set(range(width, 20 * width, width)) <= set(result.changes)
        assert len(result.changes) <= 21


def test_the_chosen_model_is_named(rng):
    for name, x in {
        "poisson": rng.poisson(np.repeat([2, 6], 200)),
        "normal": rng.normal(0, np.repeat([1, 4], 200)),
        "normal_trend_shared_sd": rng.normal(np.abs(np.arange(400) - 200) / 20),
        "exponential": rng.exponential(np.repeat([1, 3], 25_000)),
    }.items():
        result = cl.segment(x)
        assert (result.model, len(result.changes)) == (name, 1)
        assert cl.segment(x, name).changes == result.changes


@pytest.mark.parametrize(("side", "bound"), [(1, "floor"), (-1, "ceiling")])
def test_skewed_noise_beside_a_bound(rng, side, bound):
    x = 100 + side * rng.lognormal(size=1000)
    assert cl.segment(x).changes == []
    result = cl.segment(x, "shifted_lognormal")
    assert (result.model, result.changes) == ("shifted_lognormal", [])
    assert result.segments[0].params[bound] == pytest.approx(100, abs=0.1)


def test_a_modest_step_is_not_taken_for_a_trend(rng):
    steps = [cl.segment(rng.normal(np.repeat([0, 1], 100))) for _ in range(20)]
    assert sum(len(result.changes) == 1 for result in steps) >= 17
    assert cl.segment(rng.normal(np.arange(200) / 40)).changes == []


def test_overdispersed_counts_keep_their_long_tail(rng):
    for x in rng.negative_binomial(0.5, 0.05, (60, 50)):
        assert cl.segment(x).length < cl.segment(x, "negative_binomial").length + 2


def test_shared_parameters_are_recovered(rng):
    means = np.repeat([5, 50], 1500)
    shape = cl.segment(rng.gamma(3, means), "gamma").segments[0].params["shape"]
    counts = rng.negative_binomial(3, 3 / (3 + means))
    size = cl.segment(counts, "negative_binomial").segments[0].params["size"]
    assert [shape, size] == pytest.approx([3, 3], rel=0.1)


def test_public_series(public_data):
    def read(name):
        return pd.read_csv(public_data / f"{name}.csv")

    nile, coal, cpu = read("nile"), read("coal_dates"), read("nab_rds_cpu")
    assert cl.segment(nile.flow, times=nile.year).change_times == [1899]
    (change,) = cl.segment(pd.to_datetime(coal.date)).change_times
    assert 1886 <= change.year <= 1896
    (year,) = cl.segment(read("coal_yearly").set_index("year").disasters).change_times
    assert 1886 <= year <= 1896
    times = cl.segment(cpu.value, times=pd.to_datetime(cpu.timestamp)).change_times
    assert datetime.datetime(2014, 2, 25, 7, 15) in times
