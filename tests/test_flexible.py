"""The code for any distribution, and the predictions that it takes part in."""

import pickle
from itertools import product

import dask.array
import numpy as np
import pytest
from pytest import approx
from running import codelength
from scipy import integrate, special, stats

import codelength as cl
from codelength.data.batch import Batch
from codelength.data.distinct import Distinct
from codelength.data.points import Points
from codelength.inference.flexible import tree, urn
from codelength.numerics.interpolation import interpolate, moving_average

LEVELS = np.array([0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99])


def rng(seed=0):
    return np.random.default_rng(seed)


def two_modes(n, seed=0):
    draw = rng(seed)
    return np.where(draw.random(n) < 0.3, draw.normal(20, 2, n), draw.normal(60, 5, n))


SHAPES = {
    "smooth": lambda n, seed: rng(seed).gamma(3, size=n),
    "two modes": two_modes,
    "signed": lambda n, seed: rng(seed).standard_t(3, n),
    "tenths": lambda n, seed: two_modes(n, seed).round(1),
    "counts": lambda n, seed: rng(seed).poisson(4, n) * (rng(seed + 1).random(n) < 0.6) * 1.0,
    "zeros": lambda n, seed: rng(seed).lognormal(size=n) * (rng(seed + 1).random(n) < 0.3),
    "capped": lambda n, seed: np.minimum(rng(seed).lognormal(size=n), 4.0),
    "heaped": lambda n, seed: (
        np.round(two_modes(n, seed) / (by := rng(seed).choice([1, 10], n))) * by
    ),
}


@pytest.mark.parametrize(("depth", "n"), [(2, 6), (3, 4)])
def test_the_tree_is_a_code(depth, n):
    """Its probabilities of all sequences of leaves sum to 1."""
    shares = np.diff(tree.edges_at(depth)[:, 0])
    sequences = np.array(list(product(range(2**depth), repeat=n)))
    cumulative = (sequences.T[:, None] < np.arange(2**depth + 1)[:, None]).sum(0).astype(float)
    saved = tree.nats_saved(cumulative, depth)
    assert np.exp(saved) @ shares[sequences].prod(1) == approx(1, rel=1e-12)
    assert tree.nats_saved(cumulative[:, [7]], depth)[0] == approx(saved[7], rel=1e-12)


def test_the_urn_is_the_product_of_its_draws():
    x, chances = [1, 2, 1, 1, 5, 2, 1], {1: 0.01, 2: 0.2, 5: 0.03}
    data = Distinct.of(Batch.of(Points(np.array(x, float)[:, None])), None)
    strengths = 4.0 ** np.arange(-2, 6)
    starts, prior = len(x) * strengths, strengths**0.25 / (strengths**0.25).sum()
    draws = [(starts + x[:i].count(v) / chances[v]) / (starts + i) for i, v in enumerate(x)]
    ratios = prior * np.prod(draws, 0)
    saved, copied = urn.copying(data, np.array([[*chances.values()]]).T)
    assert saved[0] == approx(np.log(ratios.sum()))
    assert copied[0] == approx(ratios @ (len(x) / (starts + len(x))) / ratios.sum())


def test_interpolation_and_averages_match_numpy_and_quadrature():
    knots, heights = np.sort(rng().normal(size=(2, 9, 3)), 1)
    x = rng(1).normal(size=(20, 3))
    averages = moving_average(knots, heights, np.full(1, 0.4), passes=1)
    for k, h, at, found, mean in zip(
        knots.T, heights.T, x.T, interpolate(x, knots, heights).T, averages.T, strict=True
    ):
        assert found == approx(np.interp(at, k, h))
        low, high = max(k[4] - 0.4, k[0]), min(k[4] + 0.4, k[-1])
        assert mean[4] == approx(
            integrate.quad(np.interp, low, high, (k, h), points=k)[0] / (high - low)
        )


@pytest.mark.parametrize("shape", SHAPES)
def test_limits_hold_whatever_the_shape(shape):
    predictive, later = cl.predict(SHAPES[shape](2000, 0)), SHAPES[shape](200_000, 5)
    limits = predictive.ppf(LEVELS)
    slack = 3 * np.sqrt(LEVELS * (1 - LEVELS) / 2000)
    assert (np.mean(later[:, None] < limits, 0) < LEVELS + slack).all()
    assert (np.mean(later[:, None] <= limits, 0) > LEVELS - slack).all()
    assert predictive.doubts == []


@pytest.mark.parametrize("n", [3, 12, 300, 5000])
@pytest.mark.parametrize("shape", SHAPES)
def test_its_methods_agree_with_each_other(shape, n):
    x = SHAPES[shape](n, 3)
    predictive = pickle.loads(pickle.dumps(cl.predict(x)))
    limits = predictive.ppf(LEVELS)
    assert (np.diff(limits) >= 0).all()
    assert limits == approx(predictive.isf(1 - LEVELS), rel=1e-4)
    assert (predictive.cdf(limits) >= LEVELS - 1e-5).all()
    assert (predictive.cdf(limits - 0.01 * (1 + np.abs(limits))) <= LEVELS + 1e-5).all()
    assert predictive.cdf(limits) + predictive.sf(limits) == approx(1)
    assert np.isfinite(predictive.logpdf(x[x != 0])).all()
    draws = predictive.rvs(4000, random_state=0)
    assert np.mean(draws[:, None] <= limits, 0) == approx(predictive.cdf(limits), abs=0.03)


@pytest.mark.parametrize("censoring", [False, True])
def test_a_group_gets_what_it_would_get_alone(censoring):
    parts = [draw(n, n) for draw in SHAPES.values() for n in (14, 16, 17, 200)]
    running = [
        (rng(at).random(len(x)) < 0.15) & (x > 0) if censoring else None
        for at, x in enumerate(parts)
    ]
    by = np.repeat(np.arange(len(parts)), [len(x) for x in parts])
    chosen = slice(1, None, 5) if censoring else slice(None)
    censored = np.concatenate(running) if censoring else None
    together = cl.predict(np.concatenate(parts), by=by, censored=censored)
    alone = [cl.predict(x, censored=c) for x, c in zip(parts[chosen], running[chosen], strict=True)]
    assert together.flexible[chosen] == approx([each.flexible for each in alone], abs=1e-4)
    limits = together.ppf(LEVELS[1:-1, None]).T[chosen]
    assert limits == approx(
        np.array([each.ppf(LEVELS[1:-1]) for each in alone]), rel=2e-3, abs=1e-9
    )


def test_weights_are_repeats_and_order_is_nothing():
    values, counts = np.unique(SHAPES["heaped"](500, 0), return_counts=True)
    rows = cl.predict(rng().permutation(np.repeat(values, counts)))
    assert cl.predict(values, weights=counts).cdf(values) == approx(rows.cdf(values), rel=1e-9)


@pytest.mark.parametrize("shape", ["two modes", "zeros", "capped", "tenths"])
def test_a_merged_summary_follows_the_data_too(shape):
    x = SHAPES[shape](100_000, 0)
    limits = cl.predict(sum(cl.summarize(part) for part in np.array_split(x, 9))).ppf(LEVELS)
    slack = 0.06 * LEVELS * (1 - LEVELS)
    assert (np.mean(x[:, None] < limits, 0) < LEVELS + slack).all()
    assert (np.mean(x[:, None] <= limits, 0) > LEVELS - slack).all()


def incomplete(kind, x):
    other = rng(9).uniform(5, 110, len(x))
    if kind == "running":
        return {"x": np.minimum(x, other), "censored": other < x}
    if kind == "below":
        return {"x": np.maximum(x, 19), "below": x < 19}
    if kind == "inspected":
        return {"x": 2 * np.floor(x / 2), "upper": 2 * np.floor(x / 2) + 2}
    if kind == "seen once":
        return {"x": np.where(x < other, 0, other), "upper": np.where(x < other, other, np.inf)}
    entry = np.maximum(other - 50, 0)
    return {"x": x[x > entry], "entry": entry[x > entry]}


@pytest.mark.parametrize("kind", ["running", "below", "inspected", "seen once", "late entry"])
def test_incomplete_rows_of_no_family_are_followed(kind):
    x = np.append(rng().uniform(15, 25, 600), rng(1).uniform(50, 70, 1400))
    ages = np.array([22, 30, 45, 55, 65])
    predictive = cl.predict(**incomplete(kind, x))
    assert predictive.cdf(ages) == approx(
        np.mean(x[:, None] <= ages, 0), abs=0.1 if kind == "seen once" else 0.025
    )
    assert predictive.cdf(predictive.ppf(LEVELS)) == approx(LEVELS, abs=1e-4)


def test_under_censoring_it_is_the_product_limit():
    x = np.append(rng().uniform(15, 25, 600), rng(1).uniform(50, 70, 1400))
    rows = incomplete("running", x)
    data = stats.CensoredData.right_censored(rows["x"], rows["censored"])
    predictive, ages = cl.predict(**rows), np.linspace(16, 69, 30)
    assert predictive.flexible > 0.99
    assert predictive.sf(ages) == approx(stats.ecdf(data).sf.evaluate(ages), abs=0.003)


@pytest.mark.parametrize(
    "truth", [stats.gumbel_r(), stats.t(3), stats.pareto(2.5)], ids=["gumbel", "t", "pareto"]
)
@pytest.mark.parametrize(("n", "samples"), [(30, 600), (300, 100)])
def test_the_99_limit_holds_off_the_families(truth, n, samples):
    x = truth.rvs(n * samples, random_state=rng(n))
    assert 0.005 < truth.sf(cl.predict(x, by=np.arange(n * samples) // n).ppf(0.99)).mean() < 0.02


def test_a_true_family_keeps_its_efficiency():
    truth, x = stats.gamma(3), rng().gamma(3, size=(60, 1000))
    ours = cl.predict(x.ravel(), by=np.arange(x.size) // 1000).ppf(0.999)
    errors = np.array([ours, np.quantile(x, 0.999, axis=1)]) - truth.ppf(0.999)
    assert np.linalg.norm(errors[0]) < np.linalg.norm(errors[1]) / 2


def test_a_spike_is_predicted_exactly():
    zeros, capped = cl.predict(SHAPES["zeros"](1000, 0)), cl.predict(SHAPES["capped"](1000, 0))
    assert zeros.ppf([0.01, 0.6]).tolist() == [0, 0]
    assert zeros.cdf([-1e-300, 0]) == approx([0, 0.7], abs=0.04)
    assert capped.ppf(0.99) == 4
    assert capped.cdf(4) - capped.cdf(3.999) == approx(special.ndtr(-np.log(4)), abs=0.02)


def test_limits_are_on_the_step_of_tied_values_but_ages_are_not():
    x = SHAPES["tenths"](500, 0)
    limits = cl.predict(x).ppf(LEVELS)
    assert limits.tolist() == limits.round(1).tolist()
    assert cl.predict(x).after(20.04).median() * 10 % 1 != approx(0, abs=1e-6)


def test_a_named_family_stays_pure_and_its_doubt_goes_everywhere():
    x = two_modes(300)
    predictive = cl.predict(x, "normal")
    expected = stats.t(299, x.mean(), x.std() * np.sqrt(301 / 299)).ppf(LEVELS)
    assert (predictive.flexible, predictive.ppf(LEVELS)) == (0, approx(expected))
    (doubt,) = predictive.doubts
    assert predictive.to_dict()["doubts"] == [doubt]
    assert set(predictive.to_table()["doubt"]) == {doubt}
    assert "may not hold" in str(predictive)
    assert doubt in predictive.plot().get_title("left")


def test_every_group_carries_its_doubt():
    x = np.append(rng(1).normal(50, 5, 99 * 100), two_modes(100))
    by = np.arange(len(x)) // 100
    predictives = cl.predict(x, "normal", by=by)
    assert len(predictives.doubts) <= 3
    assert "99), the family does not fit" in str(predictives)
    assert predictives.to_dict()["doubt"][98:] == [None, predictives.doubts[99]]
    assert " in doubt)" in predictives.plot().get_title("left")
    assert cl.rank(x, "normal", by=by).intervals().to_dict()["doubt"][99]


def test_it_says_where_the_data_ends():
    predictive = cl.predict([3.5, 5, 7, 18, 43], censored=[0, 0, 0, 0, 1])
    assert predictive.data_range == (3.5, 43)
    assert "The data ends at the age of 43" in str(predictive)
    assert predictive.to_table()["past_the_data"] == [True, True, False, True, True]


def test_unexplained_nats_approach_the_divergence():
    x = rng().uniform(size=2000)
    divergence = np.log(2 * np.pi * np.e / 12) / 2
    assert 0.6 < cl.rank(x, "normal").unexplained / (2000 * divergence) < 1
    assert cl.rank(rng().normal(size=2000)).unexplained == 0
    assert cl.rank(cl.summarize(x, "normal")).unexplained is None


@pytest.mark.parametrize("value", [7, 7.5])
def test_a_constant_column_is_predicted_to_stay(value):
    assert cl.predict([value] * 500).ppf(LEVELS).tolist() == [value] * len(LEVELS)
    assert cl.predict([value] * 5).ppf(0.99) > value


@pytest.mark.parametrize("seed", range(20, 26))
def test_one_huge_value_does_not_blow_up_a_heavy_tail(seed):
    predictive = cl.predict(rng(seed).pareto(1.5, 10_000) + 1)
    assert 464 / 20 < predictive.ppf(0.9999) < 464 * 20
    assert predictive.mean() < 10 or predictive.mean() == np.inf


def test_its_mean_is_near_the_sample_mean():
    for x in (two_modes(1000), np.append([5.0] * 970, rng().normal(5, 0.01, 30))):
        assert cl.predict(x).mean() == approx(x.mean(), rel=0.01)
    assert cl.predict(**incomplete("inspected", two_modes(1000))).mean() > 40


def test_a_spike_stays_whole_after_an_age():
    assert cl.predict(SHAPES["capped"](1000, 0)).after(3.9).cdf(0.1) > 0.98
    x = 100 * SHAPES["zeros"](1000, 0).round(4)
    assert cl.predict(x).after(0).median() == approx(np.median(x[x > 0]), rel=0.1)


def test_a_named_misfit_shows_through_dask_and_long_files(tmp_path, monkeypatch):
    x = two_modes(5000)
    expected = cl.predict(x, "normal").doubts
    assert cl.predict(dask.array.from_array(x, 1000), "normal").doubts == expected != []
    np.savetxt(tmp_path / "x.csv", x, header="x", comments="")
    monkeypatch.setattr("codelength.cli.loading.ROWS_IN_MEMORY", 100)
    assert (
        codelength("predict", tmp_path / "x.csv", "-f", "normal", "--json").json()["doubts"]
        == expected
    )
    assert "not checked" in cl.predict(cl.summarize(x, "normal")).doubts[0]


def test_a_few_skewed_values_get_a_sensible_lower_limit():
    predictive = cl.predict([12.37, 0.06, 22.18, 1.43])
    assert predictive.ppf(0.01) > 1e-20
    assert predictive.cdf(predictive.ppf(0.01)) == approx(0.01)
