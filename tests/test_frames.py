"""Columns of data frames in, and frames out."""

import datetime

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import codelength as cl

X = np.array([1.5, 2.1, 3.7, 4.2, 5.9, 6.3])
STEP = np.random.default_rng(0).normal(np.repeat([0, 5], 30))
HOURS = pd.date_range("2026-01-01", periods=60, freq="h", tz="Asia/Tokyo")


def sizes(by):
    return {
        label: fit.n for label, fit in cl.fit(X, "exponential", by=by, nan_policy="omit").items()
    }


def test_a_null_in_a_chunked_dictionary_takes_no_label():
    chunks = [pa.array(part).dictionary_encode() for part in (["a", None, "a"], ["b", None, "b"])]
    assert sizes(pa.chunked_array(chunks)) == {"a": 2, "b": 2}


@pytest.mark.parametrize(
    "column",
    [
        lambda labels: pd.Series(labels, dtype="Int64"),
        lambda labels: pd.array(labels, dtype="int64[pyarrow]"),
        lambda labels: pd.Series(labels, dtype="Int64").astype("category"),
        lambda labels: np.ma.masked_equal([label or 0 for label in labels], 0),
        lambda labels: [label or np.nan for label in labels],
        pl.Series,
        pa.array,
    ],
)
def test_long_whole_labels_stay_apart_beside_a_null(column):
    big = 2**53
    assert sizes(column([big, big, big + 1, big + 1, big + 1, None])) == {big: 2, big + 1: 3}


@pytest.mark.parametrize(
    "column",
    [
        np.ma.masked_invalid,
        pl.Series,
        pa.array,
        lambda x: pd.Series(x, dtype="duration[ns][pyarrow]"),
    ],
)
def test_durations_with_a_gap_keep_their_unit(column):
    hours = np.array([1, 2, "NaT", 6], "m8[h]").astype("m8[ns]")
    fit = cl.fit(column(hours), "exponential", nan_policy="omit", unit="hours", step=0)
    assert fit.params["rate"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    "column",
    [
        pl.Series,
        pa.array,
        list,
        lambda t: pd.Series(pa.array(t), dtype=pd.ArrowDtype(pa.array(t).type)),
    ],
)
def test_segment_keeps_the_time_zone(column):
    (time,) = cl.segment(STEP, times=column(HOURS)).change_times
    assert time == HOURS[30] and time.utcoffset() == datetime.timedelta(hours=9)


@pytest.mark.parametrize("labels", [pd.Series, lambda x: np.array(x, object), pd.Categorical, list])
@pytest.mark.parametrize("x", [da.from_array(X, 2), dd.from_pandas(pd.Series(X), 3)])
def test_dask_takes_labels_in_memory(x, labels):
    assert cl.summarize(x, by=labels(list("aabbba"))).to_table()["n"] == [3, 3]


def test_dask_does_not_lose_the_gaps_between_partitions():
    days = np.array([datetime.date(2026, 1, day) for day in (1, 2, 4, 8, 9, 12)])
    with pytest.raises(cl.DataError, match="cross partitions"):
        cl.rank(da.from_array(days, 3))


def test_frames_keep_the_time_index():
    series = pd.Series(STEP, HOURS)
    assert cl.Monitor("normal").update_many(series).to_frame().index.equals(HOURS)
    assert list(cl.segment(series).to_frame().index) == [HOURS[0], HOURS[30]]


def test_groups_sort_naturally():
    labels = ["PN-10", "pn-9", "10", "-2", "0.25", "0.5"]
    assert list(sizes(labels)) == ["-2", "0.25", "0.5", "10", "pn-9", "PN-10"]
