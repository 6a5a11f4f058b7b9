"""Groups set against each other, and groups that borrow."""

import pickle

import matplotlib
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from running import codelength
from scipy import special, stats

import codelength as cl
from benchmarks.accuracy.pooling import POPULATIONS, figures
from benchmarks.accuracy.regression import called_different
from codelength.comparing.partitions import SAME, _every_partition

matplotlib.use("agg")


def groups_of(n, levels, shapes=2.0):
    by = np.arange(n * len(levels)) // n
    return np.asarray(levels)[by] * np.random.default_rng(n).weibull(
        (shapes + 0 * np.asarray(levels))[by]
    ), by


@pytest.mark.parametrize(("groups", "count"), [(2, 2), (4, 15), (8, 4140)])
def test_the_prior_over_partitions_sums_to_one(groups, count):
    log_priors = _every_partition(groups)[2]
    assert len(log_priors) == count and np.exp(log_priors).sum() == approx(1)


def test_the_probability_of_sameness_matches_a_plain_sum():
    x, by = groups_of(8, [1, 3], 1.0)
    found = cl.compare(x, by, "exponential")
    wide, levels = found._grid._wide, np.linspace(-25, 25, 20_001)
    prior = stats.logistic.logpdf(levels, wide.centre[0], np.exp(wide.log_sd[0]) * 3**0.5 / np.pi)

    def evidence(values):
        heights = stats.expon.logpdf(values[:, None], scale=np.exp(levels)).sum(0)
        return special.logsumexp(heights + prior, b=levels[1] - levels[0])

    log_odds = evidence(x) - evidence(x[:8]) - evidence(x[8:]) + special.logit(SAME)
    assert special.logit(found.same) == approx(log_odds, abs=0.05)
    ends = x[:8].mean() / x[8:].mean() * stats.f(16, 16).ppf([0.5, 0.025, 0.975])
    assert found.ratio(0, 1) == approx(ends, rel=0.01)


def test_equal_groups_are_seldom_called_different():
    assert called_different("normal", 2, 5, True, 100) <= 0.05


def test_levels_and_shapes_are_told_apart():
    levels = cl.compare(*groups_of(80, [1, 3, 1, 3]), "weibull")
    assert levels.clusters == [[0, 2], [1, 3]] and levels.same < 1e-6 and levels.shapes_differ < 0.5
    assert levels.ratio(1, 0).lower < 3 < levels.ratio(1, 0).upper
    shapes = cl.compare(*groups_of(80, [1, 1], np.array([1.0, 5.0])), ["weibull", "exponential"])
    assert shapes.shapes_differ > 0.99 and "in shape too" in str(shapes)
    assert shapes.ratio(0, 1).lower < np.log(2) ** 0.8 < shapes.ratio(0, 1).upper
    assert len(shapes.plot().get_legend().get_texts()) == 2
    assert pickle.loads(pickle.dumps(shapes)).to_dict() == shapes.to_dict()


def test_many_groups_are_searched():
    levels = np.tile([1, 5, 25], 100)
    found = cl.compare(*groups_of(10, levels), "weibull")
    assert not found.exact and [set(levels[each]) for each in found.clusters] == [{1}, {5}, {25}]
    assert len(found.to_frame()) == 300 and found.ratio(1, 0).upper > 3 and found.plot()
    assert cl.compare(*groups_of(3, np.ones(300)), "weibull").same > 0.5
    assert (
        cl.compare(
            *groups_of(3, np.random.default_rng(0).lognormal(0, 0.4, 500), 1.0), "exponential"
        ).same
        < 0.01
    )
    assert (
        cl.compare(*groups_of(50, np.ones(10), np.tile([1.0, 6.0], 5)), "weibull").shapes_differ
        > 0.99
    )


def test_a_group_with_no_failure_and_signed_values():
    x, by = groups_of(20, [1, 1])
    found = cl.compare(x, by, "weibull", censored=by == 1)
    assert found.same < 0.01 and 1 < found.ratio(1, 0).lower < found.ratio(1, 0).upper == np.inf
    signed = cl.compare(x - 1, by, "normal")
    assert signed.difference(0, 1)[1:] == approx(
        tuple(stats.ttest_ind(x[:20], x[20:]).confidence_interval()), abs=5e-3
    )
    with pytest.raises(cl.DataError, match="Use difference"):
        signed.ratio(0, 1)


def test_one_row_for_each_group_is_enough_for_rates():
    found = cl.compare([200, 600], ["a", "b"], trials=10_000)
    assert found.same < 1e-6 and found.ratio("b", "a") == approx((3, 2.56, 3.51), abs=0.02)
    none = cl.compare([0, 0, 0, 5, 8, 4], [*"aaabbb"], exposure=100)
    assert 0 < none.ratio("b", "a").lower < none.ratio("b", "a").upper == np.inf
    assert "half of one" in str(none) and none.plot()
    assert "total count" in str(cl.summarize([200, 600], trials=10_000))


def test_published_comparisons(public_data):
    sprays = codelength(
        "compare", public_data / "insect_sprays.csv", "--by", "spray", "--json"
    ).json()
    assert sprays["clusters"][-1] == ["A", "B", "F"] and sprays["same"] < 1e-6
    gehan = pd.read_csv(public_data / "gehan.csv")
    found = cl.compare(gehan.weeks, gehan.treat, "weibull", censored=gehan.event == 0)
    assert found.same < 0.01 and found.ratio("6-MP", "control").estimate == approx(3.5514, abs=1e-4)


@pytest.mark.parametrize("population", POPULATIONS)
def test_pooling_gains_and_never_loses_much(population):
    alone, _, pooled, over = figures(population, 1000, 0)
    assert pooled < (0.5 if "0.4" in population else 1.05) * alone and 0.005 < over < 0.014


def test_a_group_with_no_failure_and_an_unseen_one_are_predicted():
    x, by = groups_of(4, np.random.default_rng(0).lognormal(0, 0.3, 30))
    options = {"by": by, "censored": by == 0, "pool": True}
    life = cl.predict(x, **options)
    assert not life.reasons and life[0].median() > life["new"].median() > 0.5 and "new" not in life
    assert life[3].ppf(0.9) == approx(life.ppf(0.9)[3], rel=1e-3) and "not been seen" in str(life)
    fits = cl.fit(x, "weibull", **options)
    (low, high), scales = fits.interval("scale"), fits.params["scale"]
    assert ((low < scales) & (scales < high)).all() and np.ptp(fits.params["shape"]) == 0
    assert len(set(cl.rank(x, **options).winners())) == 1
    with pytest.raises(cl.DataError, match="at least two groups"):
        cl.predict(x, pool=True)


def test_large_groups_keep_their_own_limits():
    x, by = groups_of(3000, [1, 2, 9], 1.0)
    pooled, alone = (cl.fit(x, "exponential", by=by, pool=pool) for pool in (True, False))
    assert np.array(pooled.interval("mean")) == approx(np.array(alone.interval("mean")), rel=2e-3)


@pytest.mark.parametrize("pool", [False, True])
def test_the_total_of_many_small_fleets_is_not_swollen(pool):
    rates = 0.02 * np.random.default_rng(0).lognormal(0, 0.3, 200)
    lives = np.random.default_rng(1).exponential(1 / rates.repeat(50))
    life = cl.predict(
        np.minimum(lives, 1),
        "exponential",
        censored=lives > 1,
        by=np.arange(10_000) // 50,
        pool=pool,
    )
    low, high = life.failures(1).total.interval(0.9)
    observed = (lives < 1).sum()
    assert (low + high) / 2 == approx(observed, rel=0.05)
    assert high - low == approx(2 * 1.645 * np.sqrt(2 * observed), rel=0.15)


def test_the_commands_pool_and_compare(tmp_path):
    piped = "hours,part\n" + "".join(
        f"{x:.4f},{g}\n" for x, g in zip(*groups_of(20, [1, 1, 9]), strict=True)
    )
    for command in ("rank", "predict"):
        found = codelength(command, "-", "--by", "part", "--pool", "--json", stdin=piped).json()
        assert len(set(found["family"])) == 1
    out = codelength("compare", "-", "--by", "part", "-o", tmp_path / "o.csv", stdin=piped).out
    assert "0, 1 | 2" in out and pd.read_csv(tmp_path / "o.csv").cluster.tolist() == [1, 1, 2]


def test_ratios_agree_with_medians_when_one_group_is_too_small_for_a_shape():
    rng = np.random.default_rng(4)
    x = np.concatenate([100 * rng.weibull(4, 200), 100 * rng.weibull(0.8, 200), [30, 40, 50, 20]])
    by = np.repeat(list("abcd"), [200, 200, 3, 1])
    found = cl.compare(x, by, "weibull", censored=np.arange(404) > 400)
    table = found.to_table()
    assert found.shapes_differ > 0.99
    assert table["ratio"] == pytest.approx(np.divide(table["median"], table["median"][0]))
    assert "over " in str(found)
