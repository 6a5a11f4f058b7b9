import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from fixtures.kinds_of_row import KINDS, rows_of, some_of
from hypothesis import given, settings
from hypothesis import strategies as st
from running import codelength

import codelength as cl
from codelength.data.summary import contents, storage
from codelength.numerics.sketch import sketch

FIXTURES = Path(__file__).parent / "fixtures"
FIXED_SIZE = ["exponential", "gamma", "lognormal", "inverse_gaussian", "normal", "poisson"]


def pieces(columns, count):
    for rows in np.array_split(np.arange(len(columns["x"])), count):
        yield {name: column[rows] for name, column in columns.items()}


def reopened(summary):
    return cl.Summary.from_json(summary.to_json())


SHAPES = {
    "exponential": lambda rng, n: rng.exponential(1, n),
    "tiny shape": lambda rng, n: rng.gamma(0.05, 1, n),
    "narrow": lambda rng, n: rng.normal(1000, 1, n),
    "heavy": lambda rng, n: 1 + rng.pareto(0.7, n),
    "ties": lambda rng, n: np.ceil(rng.lognormal(6, 1, n)),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_sketch_keeps_smooth_sums(shape):
    x = SHAPES[shape](np.random.default_rng(0), 400_000)
    values, weights = sketch(x)
    assert len(values) < 8000
    power = 1.3 / np.log(x).std()
    for f in (np.ones_like, np.square, np.reciprocal, lambda v: (v / x.max()) ** power):
        assert weights @ f(values) == pytest.approx(f(x).sum(), rel=1e-11)
    assert weights @ np.log(values) / len(x) == pytest.approx(np.log(x).mean(), abs=1e-12)


@pytest.mark.parametrize("kind", ["plain", "censored", "counts"])
def test_a_million_values_in_pieces_give_the_in_memory_answer(kind):
    rng, n = np.random.default_rng(1), 10**6
    columns = {"x": np.round(rng.gamma(1.0, 3000, n), 0 if kind == "counts" else 2)}
    if kind == "censored":
        age = np.round(rng.uniform(0, 9000, n), 2)
        columns = {"x": np.minimum(columns["x"], age), "censored": age < columns["x"]}
    summary = reopened(sum(cl.summarize(**piece) for piece in pieces(columns, 7)))
    whole, merged = cl.rank(**columns), cl.rank(summary)
    assert merged.probabilities == pytest.approx(whole.probabilities, abs=1e-5)
    assert (merged.n, merged.skipped, merged.reading) == (n, whole.skipped, whole.reading)
    levels = [0.01, 0.5, 0.999]
    assert cl.predict(summary).ppf(levels) == pytest.approx(
        cl.predict(**columns).ppf(levels), rel=1e-7
    )
    assert len(summary.to_json()) < 150_000


@pytest.mark.parametrize("families", [None, FIXED_SIZE])
def test_groups_weights_zeros_and_censoring_merge_in_any_order(families):
    rng = np.random.default_rng(2)
    by = np.sort(rng.choice(list("abcd"), 7000, p=[0.004, 0.1, 0.8, 0.096]))
    x = np.round(rng.gamma(1.5, 4, 7000) * np.where(by == "c", 1.001, 1), 0)
    x[by == "c"] += rng.random(np.sum(by == "c"))
    columns = {"x": x, "by": by, "weights": rng.integers(1, 4, 7000)}
    columns["censored"] = (by == "b") & (rng.random(7000) < 0.3)
    parts = [reopened(cl.summarize(families=families, **piece)) for piece in pieces(columns, 5)]
    whole = cl.rank(families=families, **columns)
    for summary in (sum(parts), sum(parts[::-1]), cl.Summary.merged(parts[1::2] + parts[::2])):
        merged = cl.rank(pickle.loads(pickle.dumps(summary)))
        for label, ranking in whole.items():
            assert merged[label].reading == ranking.reading
            assert list(merged[label].probabilities) == list(ranking.probabilities)
            for ours, fit in zip(merged[label], ranking, strict=True):
                # A richer family's prior is centred by the rows' quantiles, which a sketch moves.
                assert ours.length() == pytest.approx(
                    fit.length(), abs=0.1 if fit.family.dimension > 2 else 1e-4
                )


def test_statistics_are_small_and_survive_a_large_offset():
    x = 1e9 + np.random.default_rng(3).normal(size=50_000)
    summary = sum(cl.summarize(part, FIXED_SIZE[:5]) for part in np.array_split(x, 9))
    assert len(summary.to_json()) < 1500
    assert cl.fit(summary, "normal").params["sd"] == pytest.approx((x - 1e9).std(), rel=1e-8)
    assert cl.fit(summary, "gamma").length() == pytest.approx(cl.fit(x, "gamma").length(), abs=1e-3)
    with pytest.raises(cl.DataError, match="again with weibull"):
        cl.fit(summary, "weibull")


@pytest.mark.parametrize("options", [{"families": "gamma"}, {"by": [1, 2]}, {"step": 0.5}])
def test_unlike_summaries_do_not_merge(options):
    with pytest.raises(cl.DataError, match="differ in their"):
        cl.summarize([1, 2]) + cl.summarize([1, 2], **options)


def test_a_summary_takes_no_columns():
    with pytest.raises(cl.DataError, match="to summarize instead"):
        cl.rank(cl.summarize([1, 2]), weights=[1, 1])


@pytest.mark.parametrize("name", ["sketch", "statistics"])
def test_format_1_still_opens(name):
    summary = cl.Summary.from_json((FIXTURES / f"summary-1-{name}.json").read_text())
    rows = {"x": [0, 3, 5, 7, 18, 43, 2, 9], "by": list("aaaaaabb"), "censored": np.arange(8) == 4}
    expected = cl.fit(family="gamma", weights=[1, 2, 1, 1, 1, 1, 1, 3], **rows)
    assert summary.omitted == 1
    assert cl.fit(summary, "gamma").length() == pytest.approx(expected.length())


FROZEN = {
    "rows": {
        "x": [3.2, 5, 7, np.nan, 18, 43, 0, np.nan, 2.5, 9.1, 4, 12, 6.4],
        "upper": [3.2, 5, 11, 4, 18, np.inf, np.inf, np.nan, 2.5, 9.1, 8, np.nan, 6.4],
        "below": np.arange(13) == 1,
        "entry": [0, 0, 1, 0, 6, 10, 0, 0, 0, 3, 0, 0, 2],
        "weights": [1, 2, 1, 1, 1, 1, 1, 1, 1, 3, 1, 2, 1],
        "by": list("aaaaaaaabbbbb"),
        "nan_policy": "omit",
    },
    "rounded": {"x": np.arange(8) / 2, "weights": [14, 25, 18, 11, 6, 3, 2, 1]},
}


def lengths(ranking):
    return {fit.family.name: fit.length() for fit in ranking}


def each_ranking(result):
    return [result] if isinstance(result, cl.Ranking) else list(result.values())


@pytest.mark.parametrize("name", FROZEN)
def test_format_2_still_opens(name):
    text = (FIXTURES / f"summary-2-{name}.json").read_text()
    summary = cl.Summary.from_json(text)
    assert summary.to_dict().items() >= (json.loads(text) | {"version": storage.VERSION}).items()
    pairs = zip(each_ranking(cl.rank(summary)), each_ranking(cl.rank(**FROZEN[name])), strict=True)
    for found, expected in pairs:
        assert found.reading == expected.reading
        assert lengths(found) == pytest.approx(lengths(expected), abs=1e-6)
    if name == "rows":
        assert all(summary.rows[:5]) and (summary.omitted, summary.unstarted.sum()) == (1, 1)
    else:
        assert (found.reading.step, found.reading.zeros) == (0.5, 14)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n", "families"), [(90, None), (90, "gamma"), (5000, "weibull")])
def test_every_kind_of_row_splits_merges_and_reopens(kind, n, families):
    columns = rows_of(kind, n)
    summary = sum(reopened(cl.summarize(families=families, **p)) for p in pieces(columns, 3))
    whole, merged = cl.rank(families=families, **columns), cl.rank(summary)
    assert merged.reading == whole.reading
    assert lengths(merged) == pytest.approx(lengths(whole), abs=5e-3)
    assert merged[0].interval("B10") == pytest.approx(whole[0].interval("B10"), rel=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_row_gives_each_group_its_own_answer(kind):
    columns, by = rows_of(kind, 90), np.repeat([2, 0, 1], [25, 30, 35])
    families = ["exponential", "weibull"]
    summary = cl.summarize(by=by, **columns)
    rankings = cl.rank(families=families, by=by, **columns), cl.rank(summary, families)
    fits = cl.fit(family="weibull", by=by, **columns)
    limits = cl.predict(families=families, by=by, **columns).ppf(0.99)
    intervals = np.transpose(fits.interval("B10"))
    for label in range(3):
        own = some_of(columns, by == label)
        alone = cl.rank(families=families, **own)
        for grouped in rankings:
            assert grouped[label].reading == alone.reading
            assert lengths(grouped[label]) == pytest.approx(lengths(alone), abs=5e-3)
        assert fits[label].params == pytest.approx(alone["weibull"].params, rel=1e-5)
        assert intervals[label] == pytest.approx(alone["weibull"].interval("B10"), rel=5e-3)
        assert limits[label] == pytest.approx(cl.predict(**own, families=families).ppf(0.99), 1e-3)


def test_a_newer_or_oversized_file_is_refused(monkeypatch):
    saved = cl.summarize([1, 2]).to_dict()
    with pytest.raises(cl.DataError, match=r"version 5.*Upgrade"):
        cl.Summary.from_json(json.dumps(saved | {"version": 5}))
    monkeypatch.setattr(storage, "MOST_BYTES", 100)
    with pytest.raises(cl.DataError, match="past the limit"):
        cl.Summary.from_json(json.dumps(saved))


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=2)
    ),
    max_leaves=4,
)


@given(st.binary() | st.text() | json_values.map(json.dumps) | st.just("[" * 100_000))
def test_arbitrary_text_is_a_data_error(text):
    with pytest.raises(cl.DataError):
        cl.Summary.from_json(text)


@settings(max_examples=300)
@given(st.sampled_from(["1-sketch", "1-statistics", "2-rows"]), st.data())
def test_a_damaged_summary_works_or_is_a_data_error(name, data):
    saved = place = json.loads((FIXTURES / f"summary-{name}.json").read_text())
    while True:
        key = data.draw(
            st.sampled_from(list(place) if isinstance(place, dict) else range(len(place)))
        )
        if (
            not (place[key] and isinstance(place[key], dict | list))
            or data.draw(st.integers(0, 4)) == 0
        ):
            break
        place = place[key]
    place[key] = data.draw(json_values)
    try:
        summary = cl.Summary.from_json(json.dumps(saved))
        table = cl.rank(summary + summary, "exponential").to_dict()
    except cl.DataError:
        return
    json.dumps(table, allow_nan=False)
    assert all(
        (length is None) != (reason is None)
        for length, reason in zip(table["length"], table["reason"], strict=True)
    )


def test_a_number_and_its_text_are_not_two_groups():
    with pytest.raises(cl.DataError, match="group 200 and another '200'"):
        cl.summarize([1.5], by=[200]) + cl.summarize([2.5], by=["200"])


@pytest.mark.parametrize("offset", [1e9, -1e9])
def test_a_long_column_far_from_zero_keeps_its_length(offset):
    x = offset + np.random.default_rng(0).normal(0, 0.05, 600_000)
    expected = cl.fit(x - offset, "normal").length()
    halves = cl.summarize(x[:250_000]) + cl.summarize(x[250_000:])
    for found in (cl.fit(x, "normal"), cl.rank(x)["normal"], cl.fit(halves, "normal")):
        assert found.length() == pytest.approx(expected, abs=1e-5)


def test_format_3_still_opens():
    text = (FIXTURES / "summary-3.json").read_text()
    summary = cl.Summary.from_json(text)
    assert summary.to_dict().items() >= (json.loads(text) | {"version": storage.VERSION}).items()
    assert (summary.column, summary.unit, summary.n) == ("inlet", "°C", 12)


def test_other_columns_merge_only_when_told_to():
    cost, wait, spelt = (
        cl.summarize(pd.Series([1.5, 2], name=n)) for n in ("cost", "wait", "Wait")
    )
    with pytest.raises(cl.DataError, match="'cost' and 'wait'"):
        cost + wait
    assert cl.Summary.merged([cost, wait], any_column=True).n == 4
    assert reopened(cl.summarize([3]) + wait + spelt).column == "wait"


def test_the_command_minds_the_columns_and_labels_of_summaries(tmp_path):
    texts = {"a": "g,x\nSeal,1 ms\n", "b": "g,y\nseal,2 ms\n", "c": "g,x\nseal,3 kB\n"}
    for name, text in texts.items():
        codelength("summarize", "-", "--by", "g", "-o", tmp_path / f"{name}.json", stdin=text)
    assert "--any-column" in codelength("summarize", tmp_path / "[ab].json").err
    total = codelength("summarize", tmp_path / "[ab].json", "--any-column").json()
    assert (total["groups"], total["n"], total["unit"]) == (["Seal"], 2, "milliseconds")
    assert "unit" in codelength("summarize", tmp_path / "[ac].json", "--any-column").err


@pytest.mark.parametrize("kind", ["plain", "censored", "intervals", "rounded"])
def test_many_groups_share_a_bounded_sketch(monkeypatch, kind):
    monkeypatch.setattr(contents, "_MOST_POINTS", 1000)
    rng, by = np.random.default_rng(0), np.arange(60_000) % 20
    x = rng.weibull(1.5, len(by)) * 100
    columns = {"x": x.round() if kind == "rounded" else x, "by": by}
    columns |= {
        "censored": {"censored": rng.random(len(x)) < 0.3},
        "intervals": {"upper": x * 1.2},
    }.get(kind, {})
    parts = [cl.summarize(**part) for part in pieces(columns, 12)]
    assert len(sum(parts).to_json()) < 1.5 * len(parts[0].to_json())
    families = ["weibull", "gamma", "lognormal"]
    found, exact = (
        cl.predict(reopened(sum(parts)), families),
        cl.predict(families=families, **columns),
    )
    assert found.ppf(0.99) == pytest.approx(
        exact.ppf(0.99), rel=2e-3 if kind == "intervals" else 1e-4
    )


def test_event_logs_merge_unless_they_overlap():
    days = np.datetime64("2026-01-01") + np.arange(30) ** 2
    early, middle, late = (cl.summarize(part) for part in np.split(days, 3))
    assert (reopened(early + late) + middle).n == 27
    with pytest.raises(cl.DataError, match="overlap in time"):
        cl.summarize(days[::2]) + cl.summarize(days[1::2])
    assert (cl.summarize(days, by=["a"] * 30) + cl.summarize(days, by=["b"] * 30)).n == 58
