"""Counts that come with their exposure or their trials."""

from pathlib import Path

import matplotlib
import numpy as np
import pytest
from pytest import approx
from running import codelength
from scipy import optimize, stats

import codelength as cl

matplotlib.use("agg")
COUNTS, SIZES = np.array([0, 3, 19, 4, 1, 40, 2, 0]), np.array([10, 25, 90, 120, 8, 150, 70, 30])


def test_the_poisson_has_exact_limits_and_a_negative_binomial_prediction():
    fit, total = cl.fit(COUNTS, "poisson", exposure=SIZES), SIZES.sum()
    assert fit.log_likelihood == approx(stats.poisson.logpmf(COUNTS, 69 / total * SIZES).sum())
    assert fit.interval("rate") == approx(stats.gamma.ppf([0.025, 0.975], [69, 70]) / total)
    count = cl.predict(COUNTS, "poisson", exposure=SIZES).over(3).over(50)
    assert count.cdf(6) == approx(stats.nbinom.cdf(6, 69.5, total / (total + 50)))
    assert cl.fit([0, 0], "poisson", exposure=[5, 5]).interval("rate", 0.8) == approx(
        (0, np.log(10) / 10)
    )


def test_the_binomial_has_exact_limits_and_a_beta_binomial_prediction():
    fit, total = cl.fit(COUNTS, "binomial", trials=SIZES), SIZES.sum()
    assert fit.interval("p") == approx(stats.binomtest(69, total).proportion_ci())
    count = cl.predict(COUNTS, "binomial", trials=SIZES).over(40)
    assert count.sf(8) == approx(stats.betabinom.sf(8, 40, 69.5, total - 68.5), rel=1e-4)


@pytest.mark.parametrize(
    ("kind", "law"),
    [
        ("exposure", lambda m, size: stats.nbinom(size, 1 / (1 + m * SIZES / size))),
        ("trials", lambda p, size: stats.betabinom(SIZES, p * size, (1 - p) * size)),
    ],
)
def test_rates_that_vary_win_and_are_fitted(kind, law):
    ranking = cl.rank(COUNTS, **{kind: SIZES})
    best = optimize.minimize(
        lambda at: -law(*np.exp(at)).logpmf(COUNTS).sum(), [-2, 1], method="Nelder-Mead"
    )
    assert ranking[0].log_likelihood == approx(-best.fun, abs=1e-4) and len(ranking) == 2
    assert ranking.plot().get_xlabel() == kind and kind in str(ranking)
    counts = cl.predict([*COUNTS, *COUNTS], by=[0] * 8 + [1] * 8, **{kind: [*SIZES, *SIZES]}).over(
        [20, 80]
    )
    assert (
        counts.ppf(0.95)[1]
        == counts[1].ppf(0.95)
        == cl.predict(COUNTS, **{kind: SIZES}).over(80).ppf(0.95)
    )
    matplotlib.pyplot.close("all")


def test_lengths_do_not_depend_on_the_unit_of_exposure():
    for one, other in zip(*(cl.rank(COUNTS, exposure=SIZES * k) for k in (1, 1e-6)), strict=True):
        assert one.length() == approx(other.length(), abs=1e-3)
    plain = cl.fit(COUNTS, "poisson")
    assert cl.fit(COUNTS, "poisson", exposure=np.ones(8)).length() == approx(plain.length())


def test_summaries_merge_and_keep_the_exact_rate():
    rng = np.random.default_rng(0)
    sizes = rng.lognormal(3, 1, 20_000)
    counts = rng.poisson(0.1 * sizes * rng.gamma(2, 0.5, len(sizes)))
    parts = (cl.summarize(counts[at::2], exposure=sizes[at::2]) for at in (0, 1))
    merged, direct = (
        cl.rank(cl.Summary.from_json(sum(parts).to_json())),
        cl.rank(counts, exposure=sizes),
    )
    assert merged["poisson"].params["rate"] == approx(counts.sum() / sizes.sum(), rel=1e-9)
    assert (
        merged[0].params == approx(direct[0].params, rel=2e-3) and direct.check().verdict == "fits"
    )
    with pytest.raises(cl.DataError, match="exposure or trials"):
        cl.summarize(COUNTS) + cl.summarize(COUNTS, trials=SIZES)


def test_a_summary_of_format_4_still_opens():
    saved = cl.Summary.from_json(
        (Path(__file__).parent / "fixtures" / "summary-4.json").read_text()
    )
    assert cl.fit(saved, "binomial").params["p"] == approx(69 / 503)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trials": [5, 2]}, "more than its trials could give at index 1"),
        ({"exposure": [0, 1]}, "more than its exposure"),
        ({"exposure": [1, np.nan]}, "exposure is missing"),
        ({"exposure": [1, 1], "trials": [9, 9]}, "not both"),
        ({"exposure": [1, 1], "censored": [0, 1]}, "goes with exact counts"),
        ({"exposure": [1, 1], "families": "weibull"}, "takes no exposure"),
        ({"families": "binomial"}, "needs a column of trials"),
    ],
)
def test_bad_sizes_are_named(options, message):
    with pytest.raises(cl.DataError, match=message):
        cl.rank([1, 3], **options)


def test_the_commands_take_exposure_and_count_rows_with_none():
    piped = "n,miles\n0,0\n" + "".join(
        f"{n},{size}\n" for n, size in zip(COUNTS, SIZES, strict=True)
    )
    found = codelength(
        "predict", "-", "--exposure", "miles", "--over", 100, "--json", stdin=piped
    ).json()
    assert found["omitted"] == 1
    assert found["quantiles"]["0.95"] == cl.predict(COUNTS, exposure=SIZES).over(100).ppf(0.95)
