"""`Monitor()` and `Monitors`."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import codelength as cl
from benchmarks.accuracy import monitor_real as study
from codelength.monitor.free import ranking

TIMES = pd.date_range("2026-01-01", periods=4032, freq="5min")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_real_data(public_data):
    score, false = study.nab_score(public_data)
    assert score >= 72 and false <= 4
    alarms, outliers, tails = study.on_columns(public_data)
    assert alarms <= 1 and outliers <= 3 and all(1 / 1.5 < each < 1.5 for each in tails[:2])


@pytest.mark.parametrize("name", study.STREAMS)
def test_false_alarms_are_rare(name):
    assert study.false_alarms(study.STREAMS[name], 200) <= 1


@pytest.mark.parametrize(
    "law", [stats.cauchy(), stats.bernoulli(0.01), stats.poisson(2), stats.lognorm(3)]
)
def test_the_rate_holds_for_any_distribution(law):
    x = law.rvs(200_000, random_state=0)
    assert len(cl.Monitor(false_alarm_every=1000).update_many(x).changes) <= 200


@pytest.mark.parametrize("shift", [0.5, 1, 3])
def test_a_shift_is_found_nearly_as_soon_as_by_the_normal(shift):
    ours, normal = study.delays(shift, 1000, 200)
    assert ours <= 1.25 * normal + 1


def test_tails_are_ranks_among_the_last_values(rng):
    x = rng.integers(0, 40, 3000)
    readings = cl.Monitor().update_many(x)
    for at in (500, 1024, 1025, 2999):
        past = x[max(at - 1024, 0) : at + 1]
        assert (readings.tail[at], readings.lower_tail[at]) == pytest.approx(
            (np.mean(past >= x[at]), np.mean(past <= x[at]))
        )


def test_no_rival_gains_on_uniform_ranks():
    """The bound on false alarms needs each likelihood ratio to have a mean of at most 1."""
    state, ratios = cl.Monitor()._memory.view(np.recarray)[0], []
    state.seen = 499
    for rank in (np.arange(5000) + 0.5) / 5000:
        state.evidence[:] = 0
        ranking.weigh(state, rank, ranking.normal_score(rank))
        ratios.append(state.evidence.copy())
    assert np.mean(ratios, 0).min() > 0.8 and np.mean(ratios, 0).max() < 1.0001


@pytest.mark.parametrize("name", ["independent normal", "AR(1), 0.7", "a cycle of 288 values"])
def test_one_incident_is_one_alarm_and_a_second_is_found_too(rng, name):
    x = study.STREAMS[name](rng.normal(size=9000))
    for start in (2500, 7500):
        x[start : start + 200] += 6 * x[:2000].std()
    assert [c.index for c in cl.Monitor().update_many(x).changes] == pytest.approx(
        [2503, 7503], abs=6
    )


def test_a_change_of_spread_is_named(rng):
    (change,) = cl.Monitor().update_many(rng.normal(0, np.repeat([1, 0.2], 1000))).changes
    assert change.after["mean_step"] < change.before["mean_step"] / 2


@pytest.mark.parametrize(("period", "times"), [(None, TIMES), ("1d", TIMES), (288, None)])
def test_a_quiet_day_is_found_by_its_cycle(rng, period, times):
    x = rng.normal(20 + 60 * TIMES.hour.isin(range(9, 18)))
    x[288 * 10 + 140 : 288 * 10 + 150] = 50
    (change,) = cl.Monitor(period=period).update_many(x, times).changes[period is None :]
    assert change.index == pytest.approx(288 * 10 + 142, abs=3)
    assert change.before["mean"] == pytest.approx(80, abs=3) and change.after["mean"] < 60


@pytest.mark.parametrize("family", [None, "normal"])
@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({"direction": "down"}, 1),
        ({"direction": "up"}, 0),
        ({"min_change": "5%"}, 1),
        ({"min_change": 20}, 0),
    ],
)
def test_direction_and_min_change(rng, family, options, count):
    readings = cl.Monitor(family, **options).update_many(rng.normal(np.repeat([100, 90], 300)))
    assert (len(readings.changes), readings.outlier[300]) == (count, count)


@pytest.mark.parametrize("name", ["exposure", "trials"])
def test_counts_are_judged_by_what_they_are_out_of(rng, name):
    sizes = rng.integers(np.repeat([100, 1000, 1000], 400), np.repeat([200, 2000, 2000], 400))
    counts = rng.binomial(sizes, np.repeat([0.05, 0.05, 0.08], 400))
    (change,) = cl.Monitor().update_many(counts, **{name: sizes}).changes
    assert 800 < change.index < 815 and change.before["mean"] == pytest.approx(0.05, abs=0.003)


def test_one_at_a_time_and_through_a_saved_state(rng):
    x = rng.normal(
        np.sin(np.arange(len(TIMES)) * np.pi / 144) * 5 + 9 * (np.arange(len(TIMES)) > 3000)
    )
    kept = np.delete(np.arange(len(x)), range(2000, 2010))
    whole, monitor, readings = cl.Monitor().update_many(x[kept], TIMES[kept]), cl.Monitor(), []
    for at in kept:
        monitor = pickle.loads(pickle.dumps(monitor)) if at % 500 == 1 else monitor
        readings.append(monitor.update(x[at], TIMES[at]))
    np.testing.assert_equal([r.tail for r in readings], whole.tail)
    assert [r.change for r in readings if r.alarm] == whole.changes != []
    assert (
        np.flatnonzero([r.hole for r in readings]).tolist()
        == [2000]
        == np.flatnonzero(whole.hole).tolist()
    )
    assert len(monitor.to_json()) < 50_000


def test_format_2_still_opens():
    text = (Path(__file__).parent / "monitors-2.json").read_text()
    monitors = cl.Monitors.from_json(text)
    assert monitors.to_dict() == json.loads(text) and monitors["a"].n == 40
    assert monitors.update("a", 1e3).outlier


@pytest.mark.parametrize(
    "damage", ["", "AAAA", 5, "AAAAAAAA+H8=", "AAAAAAAA8D8=" * 2, "AAAAAAAA8L8="]
)
def test_a_damaged_count_is_refused_or_harmless(damage):
    saved = cl.Monitor().to_dict()
    saved["state"]["seen"] = damage
    if damage == "":
        assert cl.Monitor.from_json(json.dumps(saved)).n == 0
    else:
        with pytest.raises(cl.DataError, match="damaged"):
            cl.Monitor.from_json(json.dumps(saved))


def test_each_stream_is_as_if_alone(rng):
    x, labels, monitors = rng.normal(size=600), ["a", 7] * 300, cl.Monitors(direction="up")
    first = monitors.update_many(labels[:400], x[:400])
    monitors = cl.Monitors.from_json(monitors.to_json())
    later = [
        monitors.update(label, value).tail
        for label, value in zip(labels[400:], x[400:], strict=True)
    ]
    np.testing.assert_equal([*first[7].tail, *later[1::2]], cl.Monitor().update_many(x[1::2]).tail)
    with pytest.raises(cl.DataError, match="at index 2"):
        monitors.update_many(["new", "a", 7], [1, 2, np.inf])
    assert [(label, each.n) for label, each in monitors.items()] == [(7, 300), ("a", 300)]


def test_a_named_family_sees_a_stream_of_wild_values_and_ignores_none_but_zeros():
    readings = cl.Monitor("normal").update_many([100.0] * 1000 + ([0.0] + [100.0] * 19) * 20)
    assert [(c.start, c.index) for c in readings.changes] == [(1000, 1040)]
    for family in ("poisson", "bernoulli", "geometric"):
        assert cl.Monitor(family).update_many(np.zeros(50_000)).changes == []


def test_a_far_worse_value_shows_during_an_incident(rng):
    values = rng.normal(np.repeat([100, 120, 620], [1000, 40, 500]), 5)
    assert cl.Monitor().update_many(values).outlier[1040]


def test_an_old_spike_stays_out_of_the_level_before(rng):
    values = rng.normal(np.repeat([100, 3e4, 100, 150], [500, 3, 1497, 500]), 5)
    change = cl.Monitor().update_many(values).changes[-1]
    assert change.before["mean"] == pytest.approx(100, abs=1)
    assert change.after["mean"] == pytest.approx(150, abs=15)


def test_a_fall_is_not_dated_from_the_rise_before_it(rng):
    values = rng.normal(np.repeat([100, 107, 0], [1000, 40, 500]), 5)
    change = cl.Monitor(direction="down").update_many(values).changes[0]
    assert change.start in (1040, 1041) and change.after["mean"] < 10


@pytest.mark.parametrize(("gap", "length"), [(300, 8), (2000, 60)])
def test_a_second_outage_is_heard_too(gap, length):
    x = np.random.default_rng(0).normal(100, 3, 4000)
    x[1000 : 1000 + length] = x[1000 + gap : 1000 + gap + length] = 0
    assert np.flatnonzero(cl.Monitor().update_many(x).alarm) == pytest.approx(
        [1000, 1000 + gap], abs=5
    )


@pytest.mark.parametrize("rate", [1e-5, 0.01, 0.99])
def test_fewer_trials_at_a_steady_rate_raise_no_alarm(rate):
    trials, alarms = np.repeat([5000, 50], 1500), 0
    for seed in range(10):
        counts = np.random.default_rng(seed).binomial(trials, rate)
        alarms += cl.Monitor().update_many(counts, trials=trials).alarm.sum()
    assert alarms <= 3
