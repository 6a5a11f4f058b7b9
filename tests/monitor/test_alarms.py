"""Alarms: how rare without a change, how prompt with one, and what they say."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import codelength as cl
from codelength.monitor import evidence


def run_to_alarm(monitor, draw, size):
    first = monitor.n
    while not (changes := monitor.update_many(draw(size)).changes):
        pass
    return changes[0].index + 1 - first


def test_false_alarms_are_as_rare_as_asked(family, draw):
    monitors = [cl.Monitor(family, false_alarm_every=1000) for _ in range(120)]
    assert 1000 <= np.mean([run_to_alarm(monitor, draw, 500) for monitor in monitors]) <= 4000
    assert monitors[0].update_many(draw(200_000)).alarm.sum() <= 200


def as_attributes(record):
    if record.dtype.names is None:
        return record
    return SimpleNamespace(**{name: as_attributes(record[name]) for name in record.dtype.names})


def test_the_ratio_has_mean_one_under_the_predictive(family):
    """This is what makes the sum of the ratios a martingale."""
    past = [1, 0, 0] if family == "bernoulli" else [2, 5, 3]
    monitor, law = cl.Monitor(family), cl.predict(past, family)
    monitor.update_many([*past, 1 if family == "bernoulli" else 4])
    state = monitor._memory[0]
    start = as_attributes(state["starts"][state["count"] - 1])
    settings = SimpleNamespace(kind=state["kind"], known=state["known"])

    def ratio(value):
        start.after.mean = value
        exponent, factor = evidence.ratio(settings, start)
        return exponent + math.log(factor)

    grid = np.linspace(-60, 60, 1201)
    if monitor.family.support.discrete:
        values, widths = np.arange(2.0 if family == "bernoulli" else 3000.0), 1.0
        densities = law.logpmf(values)
    elif family.startswith(("exponential", "gamma")):
        values = np.exp(3 * grid)
        widths, densities = 0.3 * values, law.logpdf(values)
    else:
        law = cl.predict(np.log(past), "normal") if family == "lognormal" else law
        values, widths = start.before.mean + np.sinh(grid) / 1e3, np.cosh(grid) / 1e4
        densities = law.logpdf(values)
    total = np.sum(widths * np.exp(densities + np.array(list(map(ratio, values)))))
    # A far prior on counts has mass beyond any sum that can be afforded.
    beyond = evidence.FAR_SHARE * (0.5 if family == "poisson" else 0.05) * (len(values) == 3000)
    assert 1 - beyond - 1e-6 < total < 1 + 1e-6


@pytest.mark.parametrize("times", [4, 0.1])
def test_an_alarm_names_the_start_and_both_parameters(family, draw, times):
    values = np.r_[draw(400), draw(400, times)]
    monitor = cl.Monitor(family, false_alarm_every=1e5)
    readings = monitor.update_many(values)
    (change,) = readings.changes
    assert 400 < change.index < (550 if family == "bernoulli" else 440)
    assert abs(change.start - 400) < (50 if family == "bernoulli" else 10)
    usual = values[: change.start][~readings.outlier[: change.start]]
    assert change.before == pytest.approx(cl.fit(usual, family).params)
    if not readings.outlier.any():
        later = values[change.start :]
        assert change.after == pytest.approx(
            cl.fit(values[change.start : change.index + 1], family).params
        )
        assert monitor.params == pytest.approx(cl.fit(later, family).params)
    assert monitor.start == change.start


def test_a_change_of_spread_is_found():
    rng = np.random.default_rng(0)
    for sd in (0.01, 0.3, 2.5):
        values = np.r_[rng.normal(0, 1, 500), rng.normal(0, sd, 200)]
        monitor = cl.Monitor("normal", false_alarm_every=1e6)
        change = monitor.update_many(values).changes[0]
        assert abs(change.start - 500) < 15
        assert monitor.params["sd"] == pytest.approx(sd, rel=0.2)


def test_one_wild_value_shows_and_spoils_nothing(family, draw):
    if family == "bernoulli":
        pytest.skip("neither 0 nor 1 is wild")
    values = draw(200)
    clean = cl.Monitor(family).update_many(values)
    spiked = cl.Monitor(family).update_many(np.insert(values, [50, 70], 1e7))
    assert spiked.tail[50] < 1e-30
    assert np.flatnonzero(spiked.outlier).tolist() == [50, 71]
    assert not spiked.alarm.any()
    np.testing.assert_array_equal(np.delete(spiked.tail, [50, 71]), clean.tail)


def test_a_huge_change_is_found_at_its_second_value(family, draw):
    if family == "bernoulli":
        pytest.skip("neither 0 nor 1 is wild")
    for size in (1e7, 1e15 if cl.families.resolve(family).support.discrete else 1e60):
        (change,) = cl.Monitor(family).update_many(np.r_[draw(300), size, 1.5 * size]).changes
        assert (change.start, change.index) == (300, 301)


@pytest.mark.parametrize("name", ["poisson", "geometric", "bernoulli"])
def test_a_rare_event_counts_but_only_a_second_raises_the_alarm(name):
    monitor = cl.Monitor(name)
    monitor.update_many(np.zeros(200_000))
    readings = monitor.update_many(np.arange(1000) % 100 == 0)
    (change,) = readings.changes
    assert 199_900 < change.start <= 200_000
    assert change.index == 200_100
    assert not readings.outlier.any()


@pytest.mark.parametrize(
    ("name", "law"),
    [
        ("exponential", stats.expon(scale=0.7)),
        ("gamma(shape=2)", stats.gamma(2)),
        ("normal", stats.norm(20.2, 0.3)),
        ("normal", stats.norm(0, 1)),
        ("lognormal", stats.lognorm(0.6, scale=2)),
    ],
)
def test_coarse_rounding_brings_no_more_false_alarms(name, law):
    values = law.rvs(100_000, random_state=0).round()
    assert cl.Monitor(name, false_alarm_every=1000).update_many(values).alarm.sum() <= 100


@pytest.mark.parametrize("name", ["exponential", "gamma(shape=2)", "normal", "lognormal"])
def test_the_unit_does_not_matter(name):
    values = np.random.default_rng(0).gamma(2, 3, 3000).round()
    found = [
        cl.Monitor(name, false_alarm_every=100).update_many(values * unit) for unit in (1, 2.0**-40)
    ]
    assert np.flatnonzero(found[0].alarm).tolist() == np.flatnonzero(found[1].alarm).tolist()
    assert found[0].tail[2:] == pytest.approx(found[1].tail[2:])


def test_the_state_grows_with_the_log_of_the_stream():
    monitor, rng = cl.Monitor("normal(sd=1)", false_alarm_every=1e15), np.random.default_rng(0)
    for n in (10**2, 10**4, 10**6):
        monitor.update_many(rng.normal(size=n - monitor.n))
        assert math.log2(n) < len(monitor.possible_starts) <= 2 * math.log2(n) + 3
