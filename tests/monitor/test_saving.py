"""Saved monitors."""

import copy
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import codelength as cl
from codelength.monitor.storage import MOST_BYTES

FROZEN = Path(__file__).with_name("monitor-1.json")
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3)
    ),
    max_leaves=4,
)
EDGES = st.sampled_from(
    [0, 1, -1, 2**53, 2**63, 10**400, 5e-324, 1e-100, 1e50, 1e100, 1e200, 1e220]
)


def test_restoring_at_every_point_gives_identical_readings(family, draw):
    values = np.r_[0, 0, draw(60), draw(40, 4)]
    values[[30, 50, 52]] = 1 if family == "bernoulli" else 1e6
    steady, restored = (cl.Monitor(family, false_alarm_every=200) for _ in range(2))
    for value in values:
        restored = cl.Monitor.from_json(restored.to_json())
        assert repr(restored.update(value)) == repr(steady.update(value))
    assert restored.to_json() == steady.to_json()


def test_copies_are_independent():
    monitor = cl.Monitor(cl.families.Gamma(shape=1 / 3))
    monitor.update_many([1, 2, 3])
    twins = [copy.copy(monitor), copy.deepcopy(monitor), pickle.loads(pickle.dumps(monitor))]
    assert {twin.update(4) for twin in twins} == {monitor.update(4)}


def test_results_pickle(family, draw):
    monitor = cl.Monitor(family, false_alarm_every=100)
    values = np.append(draw(200), draw(200, 4))
    readings, single = monitor.update_many(values), cl.Monitor(family, false_alarm_every=100)
    each = [single.update(value) for value in values]
    assert any(reading.change for reading in each)
    for result in (monitor, readings, *each):
        twin = pickle.loads(pickle.dumps(result))
        assert (repr(twin), repr(twin.to_dict())) == (repr(result), repr(result.to_dict()))


@pytest.mark.parametrize("n", [10, 300_000])
@pytest.mark.parametrize("column", [np.array, pd.Series])
def test_overwriting_the_input_changes_no_result(n, column):
    original = np.random.default_rng(0).exponential(size=n)
    values, monitor = column(original.copy()), cl.Monitor("exponential")
    readings = monitor.update_many(values)
    saved = monitor.to_json()
    values[:] = 7.0
    np.testing.assert_array_equal(readings.values, original)
    assert monitor.to_json() == saved


def test_version_1_still_opens():
    """The file is of 1, 2, ..., 7 ten times over and a wild 1000, as gamma(shape=2)."""
    monitor = cl.Monitor.from_json(FROZEN.read_bytes())
    assert (monitor.n, monitor.false_alarm_every) == (71, 5000)
    law = cl.predict(list(range(1, 8)) * 10, "gamma(shape=2)", step=0)
    assert monitor.peek(9).tail == pytest.approx(law.sf(9))
    change = monitor.update(3000).change
    assert (change.start, change.after) == (70, {"rate": 0.001})


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda text: text[:-9], "not complete JSON"),
        (lambda text: "[" * 100_000, "not complete JSON"),
        (lambda text: b"\xff\xfe\xfd", "not complete JSON"),
        (lambda text: "{}", "not a saved monitor"),
        (lambda text: "state.json", "not a path"),
        (lambda text: None, "not NoneType"),
        (lambda text: text + " " * MOST_BYTES, "longer than"),
        (lambda text: text.replace('"version":1', '"version":3'), "newer release"),
        (lambda text: text.replace('"seen":71', '"seen":7'), "counts disagree"),
        (lambda text: text.replace('"previous":1000.0', '"previous":NaN'), "previous is nan"),
    ],
)
def test_unusable_text_is_refused(edit, words):
    with pytest.raises(cl.DataError, match=words):
        cl.Monitor.from_json(edit(FROZEN.read_text()))


def works_or_is_refused(text):
    try:
        monitor = cl.Monitor.from_json(text)
    except cl.DataError:
        return
    readings = monitor.update_many([1, 0, 1, 1, 0, 0, 1] * 4)
    assert ((readings.tail[2:] >= 0) & (readings.tail[2:] <= 1)).all()
    assert np.isfinite(readings.surprise[2:]).all()
    assert repr(readings)
    if monitor.n <= 2**53:
        assert repr(cl.Monitor.from_json(monitor.to_json())) == repr(monitor)


@given(st.text() | st.binary() | ANYTHING.map(json.dumps))
def test_arbitrary_text(text):
    works_or_is_refused(text)


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@settings(max_examples=300)
@given(st.data())
def test_mutated_text(data):
    names = ["normal", "lognormal", "gamma(shape=2)", "poisson", "geometric", "bernoulli"]
    monitor = cl.Monitor(data.draw(st.sampled_from(names)))
    monitor.update_many([1, 0, 1, 1, 0])
    saved = monitor.to_dict()
    for _ in range(data.draw(st.integers(1, 2))):
        found = list(places(saved))
        node, key = found[data.draw(st.integers(0, len(found) - 1))]
        if data.draw(st.integers(0, 9)) == 9:
            del node[key]
        else:
            node[key] = data.draw(EDGES | ANYTHING)
    works_or_is_refused(json.dumps(saved))
