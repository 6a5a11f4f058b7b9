"""Covariates, against closed forms, a general optimiser and published fits."""

import pickle

import matplotlib
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from running import codelength
from scipy import optimize, special, stats

import codelength as cl
from benchmarks.accuracy.regression import coverage, right_terms

matplotlib.use("agg")
RNG = np.random.default_rng(0)
FRAME = pd.DataFrame({"a": RNG.normal(size=60), "v": RNG.uniform(1, 9, 60), "s": [*"ABC"] * 20})
DESIGN = np.column_stack([np.ones(60), FRAME.a, np.log(FRAME.v), FRAME.s == "B", FRAME.s == "C"])
TERMS = ["a", "log(v)", "s"]
LEVELS = DESIGN @ [0.0, 0.5, 1.5, 0.4, -0.6]
LIVES = np.exp(LEVELS) * RNG.weibull(3, 60)
SIZES, NOISE = RNG.integers(5, 60, 60), RNG.normal(size=(60, 5))
LAWS = {
    "weibull": lambda level, s: stats.weibull_min(1 / s, scale=np.exp(level)),
    "lognormal": lambda level, s: stats.lognorm(s, scale=np.exp(level)),
    "log_logistic": lambda level, s: stats.fisk(1 / s, scale=np.exp(level)),
    "gamma": lambda level, s: stats.gamma(s**-2, scale=np.exp(level) * s**2),
    "exponential": lambda level, s: stats.expon(scale=np.exp(level)),
    "weibull(shape=2)": lambda level, s: stats.weibull_min(2, scale=np.exp(level)),
    "poisson": lambda level, s: stats.poisson(np.exp(level) * SIZES),
    "negative_binomial": lambda level, s: stats.nbinom(
        s**-2, 1 / (1 + np.exp(level) * SIZES * s**2)
    ),
    "binomial": lambda level, s: stats.binom(SIZES, special.expit(level)),
    "beta_binomial": lambda level, s: stats.betabinom(
        SIZES, *special.expit([level, -level]) / s**2
    ),
}


def assert_is_the_maximum(found, log_likelihood):
    start = [*(each.estimate + 0.05 for each in found.coefficients.values()), -1.0]
    law = LAWS[found.family.name]
    best = optimize.minimize(lambda at: -log_likelihood(law(DESIGN @ at[:5], np.exp(at[5]))), start)
    assert found.log_likelihood == approx(-best.fun, abs=1e-4)
    assert [each.estimate for each in found.coefficients.values()] == approx(best.x[:5], abs=2e-3)


@pytest.mark.parametrize("family", list(LAWS)[:6])
def test_every_kind_of_row_has_its_likelihood(family):
    kind, weights = np.arange(60) % 5, 1 + np.arange(60) % 2
    lower = np.select([kind == 1, kind == 2, kind == 3], [0.8 * LIVES, -np.inf, 0.9 * LIVES], LIVES)
    upper = np.select([kind == 1, (kind == 2) | (kind == 3)], [np.inf, 1.2 * LIVES], LIVES)
    entry = (kind == 4) * LIVES / 2

    def log_likelihood(law):
        chances = np.where(lower == upper, law.pdf(LIVES), law.cdf(upper) - law.cdf(lower))
        return weights @ np.log(np.maximum(chances, 1e-300) / np.maximum(law.sf(entry), 1e-100))

    found = cl.regress(lower, FRAME, family, terms=TERMS, upper=upper, entry=entry, weights=weights)
    assert_is_the_maximum(found, log_likelihood)


@pytest.mark.parametrize("family", list(LAWS)[6:])
def test_counts_take_their_exposure_or_trials(family):
    over = "negative_binomial" if family in ("poisson", "negative_binomial") else "beta_binomial"
    counts = LAWS[over](LEVELS - 3.5, 0.4).rvs(random_state=1)
    kind = "exposure" if over == "negative_binomial" else "trials"
    found = cl.regress(counts, FRAME, family, terms=TERMS, **{kind: SIZES})
    assert_is_the_maximum(found, lambda law: law.logpmf(counts).sum())
    prediction = found.predict(FRAME[:2], **{kind: 30})
    assert prediction.pmf(np.arange(2000)[:, None]).sum(0) == approx(1, abs=1e-6)
    assert prediction.mean() == approx(prediction.estimate("mean").estimate, rel=0.1)
    assert found.check().rejected == (family != over)


@pytest.mark.parametrize("n", [9, 60])
@pytest.mark.parametrize("offset", [0, 1e9])
def test_the_normal_has_students_limits(n, offset):
    y, design = np.log(LIVES[:n]), DESIGN[:n]
    found = cl.regress(y + offset, FRAME[:n], "normal", terms=TERMS, step=0)
    best, (squares,), *_ = np.linalg.lstsq(design, y)
    covariance, t = np.linalg.inv(design.T @ design) * squares / (n - 5), stats.t(n - 5)
    limits = best[2] + t.ppf([0.025, 0.975]) * np.sqrt(covariance[2, 2])
    assert found.coefficients["log(v)"][1:3] == approx(limits, rel=2e-3)
    row = np.array([1, 2, np.log(3), 0, 1])
    prediction, variance = found.predict(a=2, v=3, s="C"), row @ covariance @ row
    scores = (prediction.ppf([0.01, 0.95]) - offset - row @ best) / np.sqrt(
        variance + squares / (n - 5)
    )
    assert t.cdf(scores) == approx([0.01, 0.95], abs=2e-4)
    scores = (np.array(prediction.estimate("median")) - offset - row @ best) / np.sqrt(variance)
    assert t.cdf(scores) == approx([0.5, 0.025, 0.975], abs=5e-4)


def test_censored_weibull_limits_hold_on_twenty_rows():
    assert coverage("weibull", 0.3, 100) == approx([0.01, 0.05, 0.95, 0.99], abs=0.015)


def test_the_terms_and_the_family_are_chosen_together():
    found = cl.regress(LIVES, FRAME.assign(noise=NOISE[:, 4], fixed=1), "continuous")
    assert (found.terms, found.left_out) == (TERMS, {"fixed": "is the same in every row"})
    assert found.inclusion["noise"] < 0.5 < found.inclusion["log(v)"] and "fixed" in str(found)
    assert sum(found.probabilities.values()) == approx(1) and found.check().verdict == "fits"
    assert right_terms("lognormal", True, 40) > 0.8


def test_term_probabilities_match_fitting_every_set():
    frame = pd.DataFrame(NOISE[:, :4]).add_prefix("x")
    x, sets = (
        np.exp(frame @ [0.25, 0.15, 0.1, 0]) * LIVES / np.exp(LEVELS),
        np.indices([2] * 4).reshape(4, -1).T,
    )
    lengths = [
        cl.regress(x, frame, "weibull", terms=frame.columns[each > 0]).length
        + np.log(special.comb(4, each.sum()))
        for each in sets
    ]
    exact = special.softmax(np.negative(lengths)) @ sets
    assert list(cl.regress(x, frame, "weibull").inclusion.values()) == approx(exact, abs=0.02)


def test_a_prediction_says_when_it_extrapolates():
    frame = FRAME.assign(b=FRAME.a + NOISE[:, 0] / 20)
    found = cl.regress(LIVES, frame, "weibull", terms=["a", "b"])
    prediction = found.predict(a=[0, 9, 1], b=[0, 9, -1])
    assert prediction.extrapolates.tolist() == [False, True, True]
    assert "outside the data" in str(prediction) and "no such combination" in str(prediction)
    assert found.predict(a=0, b=0).after(5).cdf(1) > 0


def test_a_level_with_no_failure_and_separation_get_one_sided_answers():
    found = cl.regress(LIVES, FRAME, "exponential", terms=["s"], censored=FRAME.s == "C")
    estimate, lower, upper = found.coefficients["s=C"][:3]
    assert lower < estimate < upper == np.inf and "one side only" in str(found)
    bound = LIVES[FRAME.s == "C"].sum() / stats.gamma(0.5).ppf(0.975)
    assert found.predict(s="C").estimate("mean").lower == approx(bound, rel=0.25)
    split = cl.regress(FRAME.a > 0, FRAME[["a"]])
    assert split.coefficients["a"].upper == np.inf and 0.9 < split.predict(a=1).mean() < 1


@pytest.mark.parametrize(
    ("change", "terms", "message"),
    [
        ({"b": 2 * FRAME.a + 1}, ["a", "v", "b"], "a and b follow from each other"),
        ({"b": 3}, ["b"], "'b' is the same in every row"),
        ({"b": FRAME.a.where(FRAME.index != 7)}, ["b"], "'b' is missing .* index 7"),
        ({}, ["log(a)"], r"covariate 'a' is -.* log\(a\) needs"),
        ({}, ["log(s)"], "needs numbers"),
        ({}, ["__import__('os').getcwd()"], "Cannot read the term"),
        ({}, ["factor(a)"], "needs more failures or values"),
        ({"b": np.log(LIVES)}, ["b"], "From b, every value follows exactly"),
    ],
)
def test_a_term_that_cannot_be_fitted_is_named(change, terms, message):
    with pytest.raises(cl.DataError, match=message):
        cl.regress(LIVES, FRAME.assign(**change), "lognormal", terms=terms)


def test_missing_covariates_are_counted_and_unseen_levels_named():
    frame = FRAME.assign(s=FRAME.s.where(FRAME.index > 2), a=FRAME.a.where(FRAME.index != 3))
    found = cl.regress(LIVES, frame, "weibull", terms=TERMS, nan_policy="omit")
    assert found.log_likelihood == approx(
        cl.regress(LIVES[4:], FRAME[4:], "weibull", terms=TERMS).log_likelihood
    )
    assert found.to_dict()["omitted"] == 4 and len(found.plot()) == 2
    assert pickle.loads(pickle.dumps(found)).to_dict() == found.to_dict()
    with pytest.raises(cl.DataError, match="'s' has the unseen level 'Z'"):
        found.predict(a=0, v=1, s="Z")
    with pytest.raises(cl.DataError, match="needs a value of v"):
        found.predict(a=0, s="A")


def test_exact_relations_wild_values_and_misfits_are_told():
    with pytest.raises(cl.DataError, match="From v, every value follows exactly"):
        cl.regress(1.8 * FRAME.v - 5, FRAME)
    found = cl.regress(np.where(FRAME.index, 3 * FRAME.a + NOISE[:, 0], 9999), FRAME)
    assert found.coefficients["a"].estimate == approx(3, abs=0.5)
    assert "One row has a 99999" in str(
        cl.regress(LIVES, {"a": np.where(FRAME.index, FRAME.a, 99999)})
    )
    with pytest.raises(cl.DataError, match="too far from the data"):
        cl.regress(LIVES, FRAME, "weibull", terms=["a"]).predict(a=1e4)
    bent = cl.regress(np.rint(9 * FRAME.a**2), FRAME, "poisson", terms=["a"])
    assert "fails the check" in str(bent) and "fails its check" in str(bent.predict(a=0))


def test_twins_share_one_place_and_zeros_are_cells():
    found = cl.regress(np.floor(LIVES / 3), FRAME.assign(twin=-FRAME.a), "lognormal")
    assert ("a" in found.terms) != ("twin" in found.terms) and "rounded" in str(found)


def test_many_rows_and_a_dask_frame_give_the_same_fit():
    dask = pytest.importorskip("dask.dataframe")
    frame = FRAME.sample(12_000, replace=True, random_state=0, ignore_index=True).sort_values("s")
    frame["x"] = np.exp(frame.a + (frame.s == "C")) * np.random.default_rng(0).weibull(
        2, len(frame)
    )
    frame["running"], frame.loc[5, "a"] = frame.x > 3, np.nan
    spread = dask.from_pandas(frame.reset_index(drop=True), 9)
    own, theirs = (
        cl.regress(
            f.x, f[["a", "s"]], "weibull", terms=["a", "s"], censored=f.running, nan_policy="omit"
        )
        for f in (frame, spread)
    )
    assert theirs.log_likelihood == approx(own.log_likelihood) and theirs.n == 11_999
    assert theirs.coefficients["s=C"] == approx(own.coefficients["s=C"], rel=1e-4)
    assert theirs.predict(a=1, s="B").ppf(0.1) == approx(own.predict(a=1, s="B").ppf(0.1), rel=1e-4)


def test_the_command_predicts_and_writes(tmp_path):
    FRAME.assign(hours=LIVES).to_csv(path := tmp_path / "lives.csv", index=False)
    at = "--at", "a=1", "--at", "V=2", "--at", "v=4", "--at", "s=b"
    found = codelength(
        "regress", path, "--on", "a,v,s", *at, "--json", "-o", tmp_path / "o.csv"
    ).json()
    own = cl.regress(LIVES, FRAME).predict(a=1, v=[2, 4], s="B")
    assert found["terms"] == TERMS and found["predictions"]["q0.95"] == approx(own.ppf(0.95))
    assert pd.read_csv(tmp_path / "o.csv").v.tolist() == [2, 4]
    assert "no column 'w'" in codelength("regress", path, "--term", "log(w)").err


def test_published_fits(public_data):
    gehan, motors, ships = (
        pd.read_csv(public_data / f"{n}.csv") for n in ("gehan", "motors", "ships")
    )
    found = cl.regress(gehan.weeks, gehan, "weibull", terms=["treat"], censored=gehan.event == 0)
    ratio = 1 / found.coefficients["treat=control"].ratio
    assert (found.params["shape"], found.log_likelihood, ratio) == approx(
        (1.36576, -106.5795, 3.5514), abs=1e-4
    )
    options = {"terms": ["arrhenius(celsius)"], "censored": motors.event == 0}
    found = cl.regress(motors.hours, motors, "lognormal", **options)
    figures = (
        found.coefficients["arrhenius(celsius)"].estimate,
        found.params["sdlog"],
        found.log_likelihood,
    )
    assert figures == approx((0.85526, 0.59679, -148.5373), abs=1e-4)
    assert found.predict(celsius=130).estimate().estimate == approx(47_135, abs=1)
    assert cl.regress(motors.hours, motors, "weibull", **options).log_likelihood == approx(
        -146.2543
    )
    terms = ["type", "factor(year)", "factor(period)"]
    found = cl.regress(ships.incidents, ships, "poisson", terms=terms, exposure=ships.service)
    assert found.log_likelihood == approx(-68.2808)
    rate = cl.fit(ships.incidents, "poisson", exposure=ships.service).params["rate"]
    assert rate == approx(0.00217639, abs=1e-8)
