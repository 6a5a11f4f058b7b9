"""Times, missing values, groups, errors, pictures and the command."""

import datetime

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from running import codelength

import codelength as cl

STEP = np.random.default_rng(2).normal(np.repeat([0, 8], 30))
DAYS = pd.date_range("2024-01-01", periods=60)


def test_missing_values_do_not_shift_positions():
    x = STEP.copy()
    x[[0, 3, 4, 45]], x[10] = np.nan, 90
    before = x.copy()
    result = cl.segment(x, nan_policy="omit")
    assert (result.changes, result.outliers, result.intervals) == ([30], [10], [(30, 30)])
    assert [segment[:3] for segment in result.segments] == [(0, 30, 26), (30, 60, 29)]
    assert "Skipped 4 rows" in str(result)
    np.testing.assert_array_equal(x, before)


def test_an_overshoot_belongs_to_the_new_segment():
    result = cl.segment(np.where(np.arange(60) == 30, 40, STEP), "normal_shared_sd")
    assert (result.changes, result.outliers) == ([30], [30])


def test_times_come_from_an_argument_or_an_index():
    expected = [datetime.datetime(2024, 1, 31)]
    assert cl.segment(STEP, times=DAYS).change_times == expected
    assert cl.segment(pd.Series(STEP, DAYS.to_period())).change_times == expected
    assert cl.segment(pd.Series(STEP)).change_times is None
    newest_first = cl.segment(pd.Series(STEP, DAYS)[::-1])
    assert newest_first.change_times == expected
    assert "put in order of time" in str(newest_first)
    assert "2024-01-31 00:00" not in str(newest_first)
    paris = DAYS.tz_localize("Europe/Paris")
    assert cl.segment(pd.Series(STEP, paris)).change_times == [paris[30]]


def test_an_event_log_is_segmented_by_its_rate():
    hours = np.random.default_rng(0).exponential(np.repeat([1, 20], 100)).cumsum()
    events = np.datetime64("2024-01-01") + (hours * 3600).astype("m8[s]")
    result = cl.segment(events[::-1], unit="hours")
    assert result.changes == pytest.approx([99], abs=2)
    assert result.change_times == events[result.changes].tolist()
    assert [each.params["rate"] for each in result.segments] == pytest.approx([1, 0.05], rel=0.25)
    assert result.segments[-1].end_time == events[-1].item()


def test_a_log_of_whole_days_gives_the_rate_of_many_events_a_day():
    counts = np.random.default_rng(0).poisson(np.repeat([5, 10], 100))
    result = cl.segment(np.repeat(np.arange(200), counts).astype("M8[D]"))
    assert result.changes == pytest.approx([counts[:100].sum()], abs=30)
    assert [each.params["rate"] for each in result.segments] == pytest.approx([5, 10], rel=0.1)


def test_each_group_is_segmented_as_if_alone():
    x = np.column_stack([STEP, np.ones(60), np.full(60, np.nan)]).ravel()
    result = cl.segment(x, by=["step", "flat", "empty"] * 60, nan_policy="omit")
    assert result["step"].to_dict() == cl.segment(STEP).to_dict()
    frame = pd.DataFrame(result.to_dict()).set_index("group")
    assert frame.changes.to_dict() == {"empty": None, "flat": [], "step": [30]}
    assert "every row is missing" in frame.reason["empty"]
    assert str(result).startswith("Changes in 1 of 3 groups")


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([1, np.nan], {}, "missing .* at index 1"),
        ([1, np.inf], {}, "infinite value inf at index 1"),
        ([], {}, "no data"),
        ([1, -2], {"family": "exponential"}, "-2 at index 1"),
        ([1, 2.5], {"family": "poisson"}, "2.5 at index 1"),
        ([1, 2], {"family": "bernoulli"}, "2 at index 1"),
        ([1, 2], {"family": "weibull"}, "use gamma or lognormal"),
        ([1, 2], {"family": "normal_ar"}, "_ar1"),
        ([1, 2], {"times": [1]}, "1 entries for 2 values"),
        ([1, 2], {"penalty": -1}, "penalty"),
        ([1, 2], {"min_size": 0}, "min_size"),
        ([1e-200, 2], {"family": "gamma"}, "Rescale"),
        (cl.summarize([1, 2]), {}, "order of its values"),
        ([1e13, 2], {"family": "poisson"}, "add up to"),
    ],
)
def test_bad_input_is_named(x, options, message):
    with pytest.raises(ValueError, match=message):
        cl.segment(x, **options)


def test_a_family_is_taken_by_its_series_form_and_not_its_name():
    class Renamed(cl.families.Exponential):
        title = "waits"

    class Formless(cl.families.Exponential):
        series_form = None

    x = np.exp(STEP)
    assert cl.segment(x, Renamed).segments == cl.segment(x, "exponential").segments
    assert (
        cl.Monitor(Renamed).update_many(x).changes
        == cl.Monitor("exponential").update_many(x).changes
    )
    with pytest.raises(ValueError, match="no segment cost"):
        cl.segment(x, Formless)
    with pytest.raises(ValueError, match="cannot use exponential"):
        cl.Monitor(Formless)


def test_a_long_search_can_be_interrupted():
    shares = []

    def interrupt(share):
        shares.append(share)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cl.segment(np.tile(STEP, 5000), "normal", progress=interrupt)
    assert 0 < shares[0] < 0.5


def test_the_picture_shows_the_levels_and_the_change():
    ax = cl.segment(STEP).plot(Figure().subplots(), label="$5 or $6")
    lines = {line.get_label(): line for line in ax.lines}
    assert lines["level"].get_ydata()[[0, -1]] == pytest.approx(
        [STEP[:30].mean(), STEP[30:].mean()]
    )
    assert lines["change, with its interval"].get_xdata()[0] == 30
    assert ax.get_ylabel() == r"\$5 or \$6"


def test_the_command(tmp_path):
    def segment(*options):
        return codelength("segment", path, "--column", "x", *options)

    path, picture = tmp_path / "data.csv", tmp_path / "out.png"
    frame = pd.DataFrame({"day": DAYS, "x": STEP, "site": ["a", "b"] * 30})
    frame.loc[5, "x"] = None
    frame.to_csv(path, index=False)
    found = segment("--time", "day", "--json").json()
    assert (found["n"], found["changes"], len(found["segments"])) == (59, [30], 2)
    assert found["change_times"] == ["2024-01-31T00:00:00"]
    grouped = segment("--by", "site", "--json", "--plot", picture).json()
    assert grouped["changes"] == [[15], [15]]
    assert picture.read_bytes().startswith(b"\x89PNG")
    refused = segment("--family", "exponential")
    assert refused.status == 2
    assert "at row 3" in refused.err
