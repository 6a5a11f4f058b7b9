"""Outages, lone spikes, noise with two modes, and what the report says of them."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from running import codelength

import codelength as cl

STEP = np.random.default_rng(2).normal(np.repeat([0, 8], [20, 40]))


def two_modes(rng):
    return np.where(rng.random(300) < 0.2, rng.normal(200, 20, 300), rng.normal(20, 2, 300))


def dropouts(rng):
    return rng.poisson(20, 300) * (rng.random(300) < 0.8)


def test_an_outage_has_a_mean_of_zero():
    rng = np.random.default_rng(0)
    result = cl.segment(np.r_[rng.normal(100, 5, 100), np.zeros(10), rng.normal(100, 5, 100)])
    assert result.changes == [100, 110]
    assert result.segments[1].params["mean"] == pytest.approx(0, abs=1e-9)


def test_a_spike_among_zeros_is_an_outlier():
    result = cl.segment([0] * 100 + [5000] + [0] * 100)
    assert (result.changes, result.outliers) == ([], [100])


@pytest.mark.parametrize("noise", [two_modes, dropouts])
def test_chance_runs_of_one_mode_are_no_change(noise):
    alarms = [bool(cl.segment(noise(np.random.default_rng(seed))).changes) for seed in range(10)]
    assert sum(alarms) <= 2


def test_a_long_run_of_one_mode_is_a_change():
    x = dropouts(np.random.default_rng(0))
    x[100:160] = 0
    assert cl.segment(x).changes == pytest.approx([100, 160], abs=2)


def test_occasional_timeouts_in_a_long_series_are_no_change():
    rng = np.random.default_rng(1)
    x = np.where(rng.random(30_000) < 0.015, 30_000, rng.lognormal(5, 0.4, 30_000))
    assert cl.segment(x).changes == []


def test_one_change_among_two_modes_is_one_change():
    rng = np.random.default_rng(0)
    x = rng.lognormal(np.where(rng.random(5000) < 0.2, 5.3, 2.5), 0.2) * np.repeat([1, 2], 2500)
    result = cl.segment(x)
    assert result.changes == pytest.approx([2500], abs=10) == cl.segment(x, result.model).changes
    assert result.segments[0].params["median"] == np.median(x[: result.changes[0]])
    assert result.plot().get_title("left") == "1 change in 5,000 values (model: ranks)"


def test_a_trend_is_not_headlined_as_no_change():
    x = np.random.default_rng(0).normal(np.arange(100.0))
    assert str(cl.segment(x)).startswith("The level rises steadily")


@pytest.mark.parametrize(
    ("family", "column", "level"),
    [("exponential", "mean", 250), ("gamma", "mean", 250), ("lognormal", "median", 200)],
)
def test_the_table_has_a_level_in_the_units_of_the_data(family, column, level):
    header, row = str(cl.segment([100, 400] * 10, family)).splitlines()[2:4]
    assert float(row.split()[header.split().index(column)]) == level


def test_columns_sorted_apart_are_refused():
    frame = pd.DataFrame({"x": STEP, "site": ["a", "b"] * 30})
    with pytest.raises(ValueError, match="another order"):
        cl.segment(frame.x, by=frame.site.sort_values())


def test_the_command_minds_dates_that_were_not_named(tmp_path):
    path = tmp_path / "data.csv"
    frame = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=60), "x": STEP})
    frame[::-1].to_csv(path, index=False)
    run = codelength("segment", path, "--json")
    assert run.json()["change_times"] == ["2024-01-21T00:00:00"]
    assert "values from column" in run.err
    frame.sample(frac=1, random_state=0).to_csv(path, index=False)
    assert "give --time" in codelength("segment", path).err
    frame[["day"]].to_csv(path, index=False)
    assert "59 gaps" in codelength("segment", path, "--time", "day").out


def test_a_shift_among_frequent_spikes_is_a_change():
    x = two_modes(np.random.default_rng(0))
    x[150:] += 5
    assert any(abs(change - 150) <= 5 for change in cl.segment(x).changes)


def test_choosing_a_model_takes_under_150_bytes_a_value():
    x = np.random.default_rng(0).normal(np.repeat([1, 3] * 5, 100_000))
    cl.segment(x[::20])  # compiling is not counted
    tracemalloc.start()
    try:
        cl.segment(x)
        assert tracemalloc.get_traced_memory()[1] < 150 * len(x)
    finally:
        tracemalloc.stop()
