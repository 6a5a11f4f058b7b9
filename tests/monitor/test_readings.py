"""Tails and surprises, and what a monitor does with awkward values."""

import math

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

import codelength as cl
from codelength.monitor import beta


def after(family, past, value):
    monitor = cl.Monitor(family, false_alarm_every=1e30)
    assert not monitor.update_many(past).outlier.any()
    return monitor.update(value)


def test_readings_are_those_of_predict(family, draw):
    values = draw(301)
    readings = cl.Monitor(family).update_many(values)
    for n in (2, 3, 10, 300):
        law, value = cl.predict(values[:n], family), values[n]
        discrete = readings.family.support.discrete
        assert readings.tail[n] == pytest.approx(law.sf(value - discrete), rel=1e-6)
        density = law.logpmf(value) if discrete else law.logpdf(value)
        assert readings.surprise[n] == pytest.approx(-density, abs=1e-6)


def test_beta_tails_against_scipy():
    sizes = (0.01, 0.5, 1, 3.3, 39, 41, 500, 2999, 3001, 1e5, 1e9)
    for a in sizes:
        for b in sizes:
            for z in (-25, -6, -2, -0.3, -0.004, 0, 0.02, 1, 3, 8, 25):
                odds = a / b * math.exp(z * math.sqrt(1 / a + 1 / b))
                p, q = odds / (1 + odds), 1 / (1 + odds)
                exponent, factor = beta.beta_height(a, b, p, q)
                found = beta.beta_tails(a, b, p, q, factor * math.exp(exponent))
                small = (a, b, p) if p < q else (b, a, q)
                wanted = special.betainc(*small), special.betaincc(*small)
                wanted = wanted if p < q else wanted[::-1]
                assert found == pytest.approx(
                    wanted, rel=1e-5 if abs(z) > 9 else 2e-6, abs=1e-290
                ), (a, b, z)


@pytest.mark.parametrize(
    ("size", "past", "value"),
    [
        (3, [4, 9, 2], 0),
        (3, [4, 9, 2], 900),
        (0.2, [0, 0, 1], 5000),
        (0.5, [0] * 300, 40),
        (50, [2900, 3100], 2500),
        (2, [2900, 3100] * 40, 4000),
        (1e6, [950, 1020], 1200),
    ],
)
def test_negative_binomial_tail_against_a_sum(size, past, value):
    with mpmath.workdps(90):
        a, b = mpmath.mpf(sum(past)) + 0.5, len(past) * mpmath.mpf(size)
        mass, below = mpmath.beta(a, b + size) / mpmath.beta(a, b), 0
        for k in range(value):
            below += mass
            mass *= (k + mpmath.mpf(size)) * (k + a) / ((k + 1) * (k + a + b + size))
        wanted = float(1 - below), float(-mpmath.log(mass))
    reading = after(cl.families.NegativeBinomial(size=size), past, value)
    assert reading[:2] == pytest.approx(wanted, rel=1e-6, abs=0)


def test_huge_counts_and_offsets_keep_their_digits():
    reading = after("poisson", [1e15] * 3, 1e15 + 7e7)
    assert reading.tail == pytest.approx(stats.norm.sf(7e7 / math.sqrt(1e15 * 4 / 3)), rel=1e-5)
    values = np.random.default_rng(0).normal(size=200)
    tails = [cl.Monitor("normal").update_many(values + offset).tail[2:] for offset in (0, 1e9)]
    assert tails[1] == pytest.approx(tails[0], abs=1e-4)


def test_tails_are_uniform_from_the_first_prediction(family, draw):
    tails = np.array([cl.Monitor(family).update_many(draw(4)).tail for _ in range(1500)])
    first = 2 if family in ("normal", "lognormal") else 1
    assert np.isnan(tails[:, :first]).all()
    for column in tails.T[first:]:
        if cl.families.resolve(family).support.discrete:
            for level in (0.02, 0.1, 0.5):
                assert np.sum(column <= level) <= stats.binom(len(column), level).isf(0.001)
        else:
            assert stats.kstest(column, "uniform").pvalue > 0.001


def test_update_and_update_many_agree(family, draw):
    values = np.r_[draw(200), draw(200, 4)]
    values[90] = 1 if family == "bernoulli" else 1e6
    monitor = cl.Monitor(family, false_alarm_every=100)
    singly = [monitor.update(value) for value in values]
    together = cl.Monitor(family, false_alarm_every=100).update_many(values)
    for name in ("tail", "surprise", "alarm", "outlier"):
        np.testing.assert_array_equal([getattr(r, name) for r in singly], getattr(together, name))
    assert [r.change for r in singly if r.alarm] == together.changes != []


@pytest.mark.parametrize(
    ("name", "bad", "words"),
    [
        ("normal", math.nan, "missing at index 3"),
        ("normal", None, "missing at index 3"),
        ("normal", -math.inf, "finite"),
        ("normal", "7", "text '7' at index 3"),
        ("normal", 1e200, "Rescale"),
        ("normal", 1e-200, "Rescale"),
        ("normal", 10**400, "Rescale"),
        ("normal", 1j, "real numbers"),
        ("lognormal", -1, "-1 at index 3. lognormal takes values of 0 or more"),
        ("poisson", 1.5, "whole numbers"),
        ("bernoulli", 2, "between 0 and 1"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_value_changes_nothing(name, bad, words):
    monitor = cl.Monitor(name)
    monitor.update_many([1, 0, 1])
    before = monitor.to_json()
    for attempt in (lambda: monitor.update(bad), lambda: monitor.update_many([0, 1, 1, bad, 1])):
        with pytest.raises(cl.DataError, match=words):
            attempt()
        assert monitor.to_json() == before


@pytest.mark.parametrize("name", ["gamma", "weibull", "normal(mean=0)", "gamma(shape=1e-9)"])
def test_other_families_are_refused(name):
    with pytest.raises(ValueError, match="A monitor"):
        cl.Monitor(name)


@pytest.mark.parametrize("every", [0, 0.01, -5, math.nan, math.inf, "often", None])
def test_a_senseless_rate_is_refused(every):
    with pytest.raises(ValueError, match="false_alarm_every"):
        cl.Monitor("normal", false_alarm_every=every)


@pytest.mark.parametrize("constant", [0, 1])
def test_zeros_and_ties_are_ordinary(family, constant):
    readings = cl.Monitor(family).update_many([constant] * 3000)
    assert np.isfinite(readings.surprise[2:]).all()
    assert (readings.tail[2:] > 0.3).all()
    assert not readings.alarm.any()


def test_peek_learns_nothing(family, draw):
    monitor = cl.Monitor(family)
    monitor.update_many(draw(20))
    assert monitor.peek(1) == monitor.peek(np.int8(1)) == monitor.update(True)


@settings(max_examples=25)
@given(data=st.data())
@pytest.mark.parametrize(
    "name",
    [
        *("exponential", "gamma(shape=0.01)", "gamma(shape=1e12)", "lognormal", "normal"),
        *("normal(sd=1e-100)", "poisson", "negative_binomial(size=0.01)"),
        "negative_binomial(size=1e12)",
    ],
)
def test_any_accepted_values_give_finite_readings_and_a_state_that_opens(name, data):
    support = cl.families.resolve(name).support
    sizes = st.floats(1e-100 if name == "normal" else 0, 1e100) | st.sampled_from([0, 1, 1e100])
    if support.low < 0:
        sizes |= sizes.map(lambda size: -size)
    values = st.integers(0, 2**53) | st.just(0) if support.discrete else sizes
    monitor = cl.Monitor(name, false_alarm_every=data.draw(st.sampled_from([2, 1e4, 1e30])))
    runs = data.draw(st.lists(st.tuples(values, st.integers(1, 30)), min_size=2, max_size=12))
    readings = monitor.update_many([value for value, times in runs for _ in range(times)])
    assert ((readings.tail[2:] >= 0) & (readings.tail[2:] <= 1)).all()
    assert np.isfinite(readings.surprise[2:]).all()
    assert cl.Monitor.from_json(monitor.to_json()).to_json() == monitor.to_json()
