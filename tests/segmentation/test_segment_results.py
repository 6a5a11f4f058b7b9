"""A result stands alone: it pickles, and keeps nothing that the caller could overwrite."""

import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import codelength as cl


def waits(n):
    """With a zero, whose reading is worked out only when a report is asked for."""
    x = np.random.default_rng(0).exponential(np.repeat([1, 9], n // 2))
    x[3] = 0
    return x


def reported(result):
    axes = Figure().subplots(len(result) if hasattr(result, "labels") else 1)
    drawn = [line.get_xydata() for ax in np.ravel(result.plot(axes)) for line in ax.lines]
    return result.to_dict(), str(result), np.concatenate(drawn).tobytes()


def events(n):
    return np.datetime64("2024-01-01", "us") + (waits(n).cumsum() * 1e9).astype("m8[us]")


CALLS = {
    "no family": lambda n: {"x": waits(n)},
    "ranks": lambda n: {"x": waits(n), "family": "ranks"},
    "known shape": lambda n: {"x": waits(n), "family": cl.families.Gamma(shape=2)},
    "known mean": lambda n: {"x": waits(n), "family": "normal(mean=1)", "penalty": 20},
    "trend": lambda n: {"x": waits(n), "family": "lognormal_trend_ar1"},
    "counts": lambda n: {"x": waits(n).round(), "family": "negative_binomial"},
    "times": lambda n: {"x": waits(n), "family": "exponential", "times": events(n)},
    "event log": lambda n: {"x": events(n), "family": "exponential"},
    "groups": lambda n: {"x": waits(n), "family": "gamma", "by": np.arange(n) % 2},
}


@pytest.mark.parametrize("call", CALLS)
def test_a_result_pickles_before_and_after_it_is_read(call):
    result = cl.segment(**CALLS[call](100))
    unread = pickle.dumps(result)
    expected = reported(result)
    assert reported(pickle.loads(unread)) == expected
    assert reported(pickle.loads(pickle.dumps(result))) == expected


def test_a_group_that_could_not_be_segmented_pickles():
    result = cl.segment([1, 2, np.nan], by=["a", "a", "b"], nan_policy="omit")
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(("n", "in_pandas"), [(100, False), (100, True), (70_000, False)])
def test_overwriting_the_input_changes_no_result(call, n, in_pandas):
    expected, arguments = reported(cl.segment(**CALLS[call](n))), CALLS[call](n)
    columns = {name: each for name, each in arguments.items() if isinstance(each, np.ndarray)}
    if in_pandas:
        columns = {name: pd.Series(each) for name, each in columns.items()}
    result = cl.segment(**arguments | columns)
    for column in columns.values():
        column[:] = np.asarray(column)[-1]
    assert reported(result) == expected
