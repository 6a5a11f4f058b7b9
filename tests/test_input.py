import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import CONTINUOUS

import codelength as cl

X = [3.5, 5.0, 7.25, 18.0, 43.0]


def lengths(ranking):
    return {fit.family.name: fit.length() for fit in ranking}


@pytest.mark.parametrize(
    ("x", "message"),
    [
        ([], "empty"),
        ([1, np.nan, 2], "missing .* at index 1.*omit"),
        ([1, 2, None], "missing .* at index 2"),
        (np.ma.array([1, 2, 3], mask=[0, 1, 0]), "missing .* at index 1"),
        (pd.Series([1, None], dtype="Int64"), "missing .* at index 1"),
        ([1, 2, -np.inf], "infinite value -inf at index 2"),
        ([1, "two", 3], "text 'two' at index 1"),
        ("123", "not str"),
        (np.ones((3, 2)), r"shape is \(3, 2\)"),
        ([[1, 2], [3]], "nested"),
        ([1 + 2j], "real numbers"),
    ],
)
@pytest.mark.parametrize("question", [cl.rank, cl.predict, cl.summarize])
def test_bad_values_are_named(question, x, message):
    with pytest.raises(cl.DataError, match=message):
        question(x)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"censored": [0, 1]}, "2 entries for 5 values"),
        ({"censored": [0, 1, 2, 0, 0]}, "censored is 2 at index 2"),
        ({"weights": [1, 1, -1, 1, 1]}, "weight is -1 at index 2"),
        ({"weights": [0.2] * 5}, "frequencies"),
        ({"weights": [0] * 5}, "no data"),
        ({"by": ["a", "a", None, "b", "b"]}, "label is missing .* index 2"),
        ({"by": "part"}, "not a name"),
        ({"step": -1}, "step"),
        ({"nan_policy": "drop"}, "'omit'"),
        ({"unit": "days"}, "plain numbers"),
        ({"families": "weibul"}, "Did you mean 'weibull'"),
        ({"families": "gaussian"}, "Did you mean 'normal'"),
        ({"families": []}, "No family"),
        ({"code": "bays"}, "bayes"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        cl.rank(X, **options)


@pytest.mark.parametrize(
    "container",
    [tuple, iter, pd.Series, pl.Series, pa.array, np.float32, lambda x: [Decimal(v) for v in x]],
)
def test_any_column_will_do(container):
    assert lengths(cl.rank(container(X))) == pytest.approx(lengths(cl.rank(X)))


@pytest.mark.parametrize("dtype", ["f4", "i1", "u2", "i8"])
def test_long_columns_of_any_type_are_summed_as_doubles(dtype):
    x = np.random.default_rng(0).integers(0, 120, 300_000).astype(dtype)[::2]
    assert lengths(cl.rank(x)) == pytest.approx(lengths(cl.rank(x.astype(float))), rel=1e-12)


@pytest.mark.parametrize("n", [6, 6000])
def test_the_callers_array_is_never_changed(n):
    x = np.round(np.random.default_rng(0).exponential(3, n), 1)
    x[1] = 0
    options = {"weights": np.ones(n), "censored": np.arange(n) % 3 == 0}
    for array in (x, *options.values()):
        array.setflags(write=False)
    for given_options in ({}, options):
        assert cl.predict(x, **given_options).n == cl.summarize(x, **given_options).n == n


def test_omitted_rows_are_counted():
    ranking = cl.rank([np.nan, *X], nan_policy="omit")
    assert lengths(ranking) == lengths(cl.rank(X))
    assert ranking.to_dict()["omitted"] == 1
    assert "Skipped 1 row" in str(ranking)


@pytest.mark.parametrize("family", CONTINUOUS[1:])
@pytest.mark.parametrize("x", [[10, 10, 10], [0.1 + 0.2, 0.3], [4.2]])
def test_two_parameters_need_two_distinct_values(family, x):
    with pytest.raises(cl.DataError, match="two distinct"):
        cl.fit(x, family)
    assert "two distinct" in cl.rank(x, "continuous").skipped[family]


@pytest.mark.parametrize(("family", "value"), [("gamma", -2), ("poisson", 2.5), ("bernoulli", 2)])
def test_a_value_outside_the_support_is_named(family, value):
    with pytest.raises(cl.DataError, match=f"there is {value} at index 2"):
        cl.fit([0, 1, value], family)


@pytest.mark.parametrize(
    ("x", "ranked"),
    [
        (X, CONTINUOUS),
        ([0, 1, 1, 0], ["bernoulli"]),
        ([0, 0, 0], ["bernoulli"]),
        ([0, 1, 5, 0, 2], [*CONTINUOUS, "poisson", "geometric", "negative_binomial"]),
        ([10, 10, 10], ["exponential", "poisson", "geometric"]),
        ([3, 5, 7, 18, 43], [*CONTINUOUS, "poisson", "geometric", "negative_binomial"]),
        ([-1.5, 2, 3], ["normal", "laplace", "shifted_lognormal"]),
        ([1e17, 3e17, 4e17], CONTINUOUS),
    ],
)
def test_who_competes(x, ranked):
    ranking = cl.rank(x)
    assert set(ranking.probabilities) == set(ranked)
    assert len(ranking.skipped.keys() | set(ranked)) >= 10
    assert sum(ranking.probabilities.values()) == pytest.approx(1)


def test_a_family_that_holds_zero_keeps_it():
    assert cl.fit([0, 4, 8], "exponential").params == {"rate": 0.25}
    assert cl.rank([0, 4, 20])["poisson"].params == {"rate": 8}


@pytest.mark.parametrize("censored", [None, [0, 0, 1, 0, 1]])
@pytest.mark.parametrize("times", [1, 900])
def test_weights_repeat_the_rows(censored, times):
    x, weights = [0, 5, 7, 18, 43], np.array([2, 0, 3, 1, 4]) * times
    repeated = {"x": np.repeat(x, weights), "censored": censored and np.repeat(censored, weights)}
    weighted = {"x": x, "censored": censored, "weights": weights}
    assert lengths(cl.rank(**weighted)) == pytest.approx(lengths(cl.rank(**repeated)), abs=1e-4)
    assert cl.predict(**weighted).ppf(0.9) == pytest.approx(
        cl.predict(**repeated).ppf(0.9), rel=1e-5
    )


def test_dates_give_gaps_in_any_order_and_zone():
    dates = np.array(["2020-01-11", "2020-01-01", "2020-01-04", "2020-01-04"], dtype="M8[D]")
    fit = cl.fit(dates, "exponential")
    assert (fit.n, fit.params["rate"], fit.to_dict()["unit"]) == (3, pytest.approx(0.3), "days")
    assert cl.fit(dates, "exponential", unit="hours").params["rate"] == pytest.approx(0.3 / 24)
    assert set(cl.rank(dates).probabilities) == set(CONTINUOUS)
    # Clocks went forward between these two.
    local = pd.Series(pd.to_datetime(["2021-03-27 12:00", "2021-03-28 12:00"]).tz_localize("CET"))
    for column in (local, list(local), [t.to_pydatetime() for t in local], pl.from_pandas(local)):
        assert cl.fit(column, "exponential", unit="h").params["rate"] == pytest.approx(1 / 23)


def test_gaps_stay_within_their_group():
    days = np.datetime64("2020-01-01") + np.array([0, 1, 10, 4, 3])
    fits = cl.fit(days, "exponential", by=list("abaca"))
    assert fits["a"].params == {"rate": 0.2}
    assert "no gap" in fits["b"].reason


def test_durations_are_numbers_in_the_unit():
    waits = [datetime.timedelta(hours=h) for h in (6, 18)]
    predictive = cl.predict(waits, "exponential")
    assert predictive.sf(1) == predictive.sf(np.timedelta64(24, "h")) == pytest.approx(0.25)


magnitudes = st.floats(1e-30, 1e30) | st.integers(0, 50) | st.floats(-5, 5, width=16)


@settings(max_examples=120)
@given(st.lists(magnitudes, min_size=1, max_size=8), st.integers(0, 255), st.booleans())
def test_any_numbers_give_finite_answers_or_a_data_error(x, pattern, censor):
    censored = [censor and bool(pattern >> at & 1) for at in range(len(x))]
    try:
        ranking, predictive = cl.rank(x, censored=censored), cl.predict(x, censored=censored)
    except cl.DataError:
        assert len({v for v, running in zip(x, censored, strict=True) if not running}) < 2
        return
    assert np.isfinite(list(lengths(ranking).values())).all()
    assert sum(ranking.probabilities.values()) == pytest.approx(1)
    low, high = predictive.interval(0.5)
    assert low <= high
    assert low >= 0 or min(x) < 0


def test_pandas_columns_that_were_sorted_apart_are_refused():
    frame = pd.DataFrame({"x": [3.0, 1, 2, 9], "part": list("aabb")})
    with pytest.raises(cl.DataError, match="another order"):
        cl.rank(frame.x.sort_values(), by=frame.part)


def test_limits_near_the_largest_float():
    assert 1e300 < cl.predict([1e300, 2e300, 5e300]).median() < 5e300


def test_a_log_of_dates_with_several_events_a_day_keeps_its_rate():
    times = np.cumsum(np.random.default_rng(1).exponential(0.2, 2000))
    days = np.datetime64("2025-01-01") + times.astype(int)
    ranking = cl.rank(days)
    assert ranking[0].family.name == "exponential"
    assert ranking[0].params["rate"] == pytest.approx(1999 / int(times[-1]), rel=0.01)
    assert cl.predict(days).ppf([0.9, 0.99]) == pytest.approx([0.46, 0.92], rel=0.1)
    saved = cl.Summary.from_json(cl.summarize(days).to_json())
    assert cl.rank(saved)[0].params == pytest.approx(ranking[0].params)
    sparse = np.unique(days)[::9]
    both = cl.rank(np.append(sparse, days[::-1]), by=["a"] * len(sparse) + ["b"] * 2000)
    assert both["b"][0].length() == pytest.approx(ranking[0].length())
