"""`predict` with times."""

import numpy as np
import pandas as pd
import pytest
from running import codelength
from scipy import signal, stats

import codelength as cl

DAYS = pd.date_range("2025-01-01", periods=400)
Z = stats.norm.ppf([0.05, 0.5, 0.95])


@pytest.fixture
def noise():
    return np.random.default_rng(5).normal(size=400)


def limits(x, **options):
    return cl.predict(x, times=DAYS, **options).ppf([0.05, 0.5, 0.95])


def test_with_no_structure_the_answer_is_that_without_times(noise):
    assert (limits(noise) == cl.predict(noise).ppf([0.05, 0.5, 0.95])).all()


def test_only_the_current_segment_counts(noise):
    x = noise + np.repeat([10, 30], [300, 100])
    prediction = cl.predict(x, times=DAYS)
    assert prediction.ppf(0.99) == cl.predict(x[300:]).ppf(0.99)
    assert prediction.to_dict()["forecast"]["start"] == 300 and "2025-10-28" in str(prediction)


@pytest.mark.parametrize("ahead", [1, 3, 60])
def test_a_trend_and_a_cycle_carry_on(noise, ahead):
    def level(day):
        return 0.05 * day + 4 * (day % 7 > 4)

    assert limits(level(np.arange(400)) + noise, ahead=ahead) == pytest.approx(
        level(399 + ahead) + Z, abs=0.45
    )


@pytest.mark.parametrize("ahead", [1, 2, 30])
def test_correlation_fades(noise, ahead):
    x = signal.lfilter([1], [1, -0.7], noise)
    sd = np.sqrt((1 - 0.49**ahead) / 0.51)
    assert limits(x, ahead=ahead) == pytest.approx(0.7**ahead * x[-1] + sd * Z, abs=0.45)


@pytest.mark.parametrize("ahead", [1, 40])
def test_limits_hold_along_a_random_walk(ahead):
    walks = np.random.default_rng(0).normal(size=(300, 80 + ahead)).cumsum(1)
    by, times = np.repeat(np.arange(300), 80), np.tile(np.arange(80), 300)
    low, high = cl.predict(walks[:, :80].ravel(), times=times, by=by, ahead=ahead).interval(0.9)
    assert 0.83 <= np.mean((low < walks[:, -1]) & (walks[:, -1] < high)) <= 0.97


def test_the_command_takes_a_files_own_times(noise, tmp_path):
    x = (noise + np.repeat([10, 30], 200)).round(2)
    x[7] = np.nan
    frame = pd.DataFrame({"day": DAYS, "x": x})
    for rows in (frame, frame[::-1]):
        found = codelength("predict", "-", "--json", stdin=rows.to_csv(index=False)).json()
        assert (found["quantiles"]["0.01"] > 25, found["omitted"]) == (True, 1)
    pooled = codelength(
        "predict", "-", "--ignore-order", "--json", stdin=frame.to_csv(index=False)
    ).json()
    assert pooled["quantiles"]["0.01"] < 10
    shuffled = frame.sample(frac=1, random_state=0).to_csv(index=False)
    assert "give --time" in codelength("predict", "-", stdin=shuffled).err
    assert (
        "since the last change" in codelength("predict", "-", "--time", "day", stdin=shuffled).out
    )


def test_values_that_depend_on_their_order_get_a_pointer(noise):
    shifted = noise + np.repeat([0, 3], 200)
    assert ["--time" in str(cl.predict(x)) for x in (shifted, np.sort(shifted), noise)] == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(
    "options", [{"ahead": 2}, {"times": DAYS, "ahead": 0}, {"times": DAYS, "weights": np.ones(400)}]
)
def test_options_that_make_no_forecast(noise, options):
    with pytest.raises(ValueError, match=r"ahead|weights"):
        cl.predict(noise, **options)


def test_the_shift_in_a_real_series(public_data):
    frame = pd.read_csv(public_data / "nab_rds_cpu.csv", parse_dates=["timestamp"])
    passed = [
        frame.value[at] > cl.predict(frame.value[:at], times=frame.timestamp[:at]).ppf(0.99)
        for at in range(3130, 4030, 60)
    ]
    assert sum(passed) <= 1


def test_the_step_after_friday_is_monday(noise):
    days = pd.bdate_range("2025-01-06", periods=400)
    x = np.where(days.day_of_week == 0, 200, 100) + noise
    assert cl.predict(x, times=days).median() == pytest.approx(200, abs=2)


def test_a_falling_level_may_pass_zero(noise):
    assert limits(np.linspace(20, 2, 400) + noise / 4, ahead=100)[1] == pytest.approx(-2.5, abs=0.3)


def test_a_reading_that_has_stuck_is_forecast_to_stay_near(noise):
    assert limits(np.append(20 + noise[:350], [70.0] * 50)) == pytest.approx([70] * 3, rel=0.15)


def test_an_event_log_is_forecast_from_its_current_rate():
    gaps = np.random.default_rng(3).exponential(np.repeat([2.0, 20.0], [300, 60]))
    dates = np.datetime64("2020-01-01") + (gaps.cumsum() * 86_400).astype("timedelta64[s]")
    recent = cl.predict(gaps[300:], "exponential").ppf(0.5)
    assert cl.predict(dates, "exponential").ppf(0.5) == pytest.approx(recent, rel=0.05)
    whole = cl.predict(gaps[1:], "exponential").ppf(0.5)
    found = cl.predict(dates, "exponential", ignore_order=True)
    assert found.ppf(0.5) == pytest.approx(whole, rel=1e-4)
    log = "when\n" + "\n".join(map(str, dates))
    for option, is_forecast in (((), True), (("--ignore-order",), False)):
        out = codelength("predict", "-", *option, stdin=log).out
        assert ("since the last change" in out) == is_forecast
    by_part = cl.predict(np.append(dates, dates[:1]), "exponential", by=["a"] * 360 + ["b"])
    assert list(by_part.labels) == ["a", "b"]
    assert by_part["a"].ppf(0.5) == pytest.approx(recent, rel=0.05)


@pytest.mark.parametrize("tick", ["s", "D"])
def test_a_forecast_of_events_allows_for_a_coarse_clock(tick):
    gaps = np.random.default_rng(1).exponential(np.repeat([5, 0.3], [100, 400]))
    dates = np.datetime64("2020-01-01") + (gaps.cumsum() * 86_400).astype("timedelta64[s]")
    limit = cl.predict(dates.astype(f"datetime64[{tick}]")).ppf(0.99)
    assert limit == pytest.approx(0.3 * np.log(100), rel=0.25)


def test_a_falling_rate_of_events_is_forecast_from_where_it_has_got_to():
    days = np.random.default_rng(2).exponential(size=400).cumsum() ** 2 / 100
    dates = np.datetime64("2020-01-01") + (days * 86_400).astype("timedelta64[s]")
    found = cl.predict(dates, "exponential")
    assert found.forecast.terms == ("trend",)
    assert found.mean() == pytest.approx(np.sqrt(days[-1]) / 5, rel=0.15)
