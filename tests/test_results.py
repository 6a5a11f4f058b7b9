"""Every result stands alone: it pickles, keeps nothing of the caller's, and makes a table."""

import multiprocessing
import pickle

import numpy as np
import pytest
from fixtures.kinds_of_row import rows_of
from running import codelength

import codelength as cl

FAMILIES = ["exponential", "weibull"]


def exact(n=30):
    return {"x": np.random.default_rng(0).gamma(2, 10, n)}


def shifting():
    return np.random.default_rng(0).exponential(np.repeat([1, 30], 40))


def grouped(columns):
    return columns | {"by": np.arange(len(columns["x"])) % 2}


def fit_of(family, columns):
    return lambda: cl.fit(family=family, **columns)


def monitor():
    watching = cl.Monitor("exponential")
    watching.update_many(shifting())
    return watching


ROWS = rows_of("all", 30)
RESULTS = {
    "ranking": lambda: cl.rank(**exact()),
    "ranking of rounded values": lambda: cl.rank(np.round(exact()["x"] / 15)),
    "ranking of a summary": lambda: cl.rank(cl.summarize(**ROWS), FAMILIES),
    "ranking by mml87": lambda: cl.rank(families=FAMILIES, code="mml87", **exact()),
    "rankings": lambda: cl.rank(families=FAMILIES, **grouped(ROWS)),
    "a group's ranking": lambda: cl.rank(families=FAMILIES, **grouped(exact()))[1],
    "unfitted group": lambda: cl.rank([1, 2], censored=[0, 1], by=[0, 1])[1],
    "closed-form fit": fit_of("gamma", exact()),
    "engine's fit": fit_of("log_logistic", ROWS),
    "shifted fit": fit_of("shifted_lognormal", exact()),
    "known shape": fit_of(cl.families.Gamma(shape=2), ROWS),
    "known threshold": fit_of("generalized_pareto(threshold=1)", exact()),
    "fits": fit_of("weibull(shape=2)", grouped(ROWS)),
    "prediction": lambda: cl.predict(**exact()),
    "engine's prediction": lambda: cl.predict(families="log_logistic", **ROWS),
    "prediction of counts": lambda: cl.predict([0, 1, 1, 2, 4, 0, 3]),
    "snml prediction": lambda: cl.predict(families="exponential", method="snml", **exact()),
    "predictions": lambda: cl.predict(families=FAMILIES, **grouped(ROWS)),
    "remaining life": lambda: cl.predict(families="gamma(shape=2)", **ROWS).after(20),
    "remaining lives": lambda: cl.predict(families=FAMILIES, **grouped(exact())).after([5, 9]),
    "next label": lambda: cl.predict(list("abacab"), "categorical"),
    "next row": lambda: cl.predict(exact()["x"].reshape(-1, 2), "multivariate_normal"),
    "intervals": lambda: cl.rank(families=FAMILIES, **ROWS).intervals(),
    "intervals by group": lambda: cl.fit(family="gamma", **grouped(exact())).intervals(),
    "check": lambda: cl.rank(shifting(), FAMILIES).check(),
    "codes": lambda: cl.compare_codes(family="exponential", **exact()),
    "summary": lambda: cl.summarize(**ROWS),
    "statistics by group": lambda: cl.summarize(families="gamma(shape=2)", **grouped(exact())),
    "segmentation": lambda: cl.segment(shifting(), "exponential"),
    "segmentations": lambda: cl.segment(shifting(), "exponential", by=np.arange(80) % 2),
    "monitor": monitor,
    "readings": lambda: cl.Monitor("exponential").update_many(shifting()),
}


def answers(result):
    return result.to_dict(), result.to_table(), str(result)


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_pickles_and_makes_a_table(name):
    result = RESULTS[name]()
    unread = pickle.dumps(result)
    expected = answers(result)
    for saved in unread, pickle.dumps(result):
        np.testing.assert_equal(answers(pickle.loads(saved)), expected)
    frame = result.to_frame()
    assert len(frame) and all(cell is None or np.isscalar(cell) for cell in frame.to_numpy().flat)


def test_one_reading_pickles():
    watching = cl.Monitor("exponential")
    alarm = next(reading for reading in map(watching.update, shifting()) if reading.alarm)
    assert pickle.loads(pickle.dumps(alarm)) == alarm


def test_a_pool_of_processes_returns_rankings():
    samples = [exact(n)["x"] for n in (10, 3000)]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        rankings = pool.map_async(cl.rank, samples).get(60)
    for ranking, x in zip(rankings, samples, strict=True):
        assert ranking.to_table() == cl.rank(x).to_table()


COLUMNS = {
    "exact": exact,
    "whole numbers": lambda n: {"x": np.ceil(exact(n)["x"]).astype(int)},
    "weighted": lambda n: exact(n) | {"weights": 1.0 + np.arange(n) % 3},
    "durations": lambda n: {"x": (exact(n)["x"] * 1e6).astype("m8[s]")},
    "late entry": lambda n: rows_of("entry", n),
    "every kind": lambda n: rows_of("all", n),
}


@pytest.mark.parametrize("by", [False, True])
@pytest.mark.parametrize("n", [30, 4400])
@pytest.mark.parametrize("kind", COLUMNS)
def test_overwriting_the_input_changes_no_result(kind, n, by):
    # Groups that are in order need no sorting, and so might be left as views.
    columns = COLUMNS[kind](n) | ({"by": np.arange(n) * 2 // n} if by else {})
    results = [ask(families="exponential", **columns) for ask in (cl.rank, cl.predict)]
    results += [cl.summarize(**columns), cl.summarize(families="gamma", **columns)]
    # A pickle holds all that a result can reach, whatever it is asked later.
    before = pickle.dumps(results)
    for column in columns.values():
        column[:] = column[::-1].copy() if column.dtype == bool else column[-1] * 3
    assert pickle.dumps(results) == before


def test_readings_and_remaining_lives_keep_their_own_values():
    x, ages = shifting(), np.array([5.0, 9.0])
    readings = cl.Monitor("exponential").update_many(x)
    remaining = cl.predict(families="weibull", **grouped(exact())).after(ages)
    lone = cl.predict(families="weibull", **exact()).after(ages[:1].reshape(()))
    expected = readings.values.copy(), remaining.ppf(0.5), lone.ppf(0.5)
    x[:], ages[:] = 1, 40
    np.testing.assert_equal((readings.values, remaining.ppf(0.5), lone.ppf(0.5)), expected)


def test_a_summary_has_a_row_for_each_group():
    x, upper = [1, 2, 3, np.nan, 5], [1, 4, np.inf, 2, 7]
    summary = cl.summarize(x, upper=upper, entry=[0, 1, 0, 0, 0], by=list("aaabb"))
    assert "below a limit  in an interval  entered late" in str(summary)
    assert summary.to_table() == {
        "group": ["a", "b"],
        "n": [3, 2],
        "censored": [1, 0],
        "below": [0, 1],
        "in_intervals": [1, 1],
        "late_entries": [1, 0],
        "least": [1, None],
        "greatest": [1, None],
    }


def test_the_command_writes_the_chances_of_labels(tmp_path):
    words, cells = ("predict", "-", "-f", "categorical"), "x\n0.5\n1.5\n1.5\n"
    chances = codelength(*words, "--json", "-o", tmp_path / "next.csv", stdin=cells).json()[
        "chances"
    ]
    assert chances == pytest.approx({"0.5": 0.375, "1.5": 0.625})
    assert (tmp_path / "next.csv").read_text().split() == ["label,chance", "0.5,0.375", "1.5,0.625"]
    assert "no order" in codelength(*words, "--level", 0.9, stdin=cells).err


def test_a_segmentation_has_a_row_for_each_segment():
    result = cl.segment(shifting(), "exponential", times=np.arange(1900, 1980))
    table = result.to_table()
    assert table["start"] == [0, *result.changes] and len(result.changes) == 1
    assert table["start_time"] == [1900, *result.change_times]
    assert table["rate"] == [segment.params["rate"] for segment in result.segments]
    assert table["evidence"] == [None, *result.evidence]
    assert [(table["start_lower"][1], table["start_upper"][1])] == result.intervals
    x, by = np.append(shifting(), np.nan), ["a"] * 80 + ["b"]
    table = cl.segment(x, "exponential", by=by, nan_policy="omit").to_table()
    assert (table["group"], table["start"]) == (list("aab"), [0, *result.changes, None])
    assert list(map(bool, table["reason"])) == [False, False, True]


def test_readings_have_a_row_for_each_value():
    watching, x = cl.Monitor("exponential"), shifting()
    watching.update_many(x[:10])
    readings = watching.update_many(x[10:])
    frame = readings.to_frame().set_index("index")
    assert frame.value.to_dict() == dict(enumerate(x[10:], 10))
    starts = {change.index: change.start for change in readings.changes}
    assert starts and frame.change_start[frame.alarm].to_dict() == starts
