import numpy as np
import pytest
from oracles import CONTINUOUS, COUNTS, GridPosterior, bayes_length, cutoff_prior

import codelength as cl

WORKED = {
    "exponential": (-18.606477, 19.569542),
    "gamma": (-18.545136, 19.904701),
    "weibull": (-18.584260, 19.923377),
    "lognormal": (-18.148833, 19.458911),
    "inverse_gaussian": (-17.896426, 19.054804),
    "normal": (-20.580579, 21.890657),
    "poisson": (-42.214487, 43.108083),
    "geometric": (-18.767458, 19.730382),
}


@pytest.mark.parametrize("family", WORKED)
def test_worked_values(family):
    fit = cl.fit([3, 5, 7, 18, 43], family)
    assert (fit.log_likelihood, fit.length()) == pytest.approx(WORKED[family], abs=1e-6)
    assert fit.complexity() == pytest.approx(fit.length() + fit.log_likelihood)


def assert_length_matches(x, family):
    length = cl.fit(x, family, step=0).length()
    assert length == pytest.approx(bayes_length(x, family), abs=1e-6, rel=1e-12)


@pytest.mark.parametrize("n", [3, 30, 3000, 10**6])
@pytest.mark.parametrize("family", CONTINUOUS + COUNTS)
def test_length_matches_independent_integration(family, n):
    rng = np.random.default_rng(n)
    if family in CONTINUOUS:
        x = rng.gamma(2.5, 40, n)
    else:
        x = np.append(rng.negative_binomial(2, 0.5, n - 2), [0, 9])
    assert_length_matches(x % 2 if family == "bernoulli" else x, family)


AWKWARD = {
    "two values": lambda rng: [1.0, 2.0],
    "tiny shape": lambda rng: rng.gamma(0.05, 1, 12),
    "narrow": lambda rng: rng.normal(100, 0.01, 20),
    "one far above": lambda rng: np.append(rng.normal(10, 0.1, 5000), 1e4),
    "one far below": lambda rng: np.append(rng.normal(100, 0.01, 20000), 1.0),
    "two tight modes": lambda rng: rng.normal(rng.choice([100, 108], 9000), 0.02),
    "heavy ties": lambda rng: np.ceil(rng.exponential(2, 4000)),
}


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("family", ["gamma", "weibull", "inverse_gaussian"])
def test_length_of_awkward_samples(family, kind):
    assert_length_matches(AWKWARD[kind](np.random.default_rng(1)), family)


def test_a_ranking_of_many_values_shares_one_sketch_without_loss():
    x = np.random.default_rng(2).lognormal(0, 2.5, 600_000)
    for fit in cl.rank(x):
        if fit.family.name != "weibull":
            assert fit.length() == pytest.approx(bayes_length(x, fit.family.name), rel=1e-12)


@pytest.mark.parametrize("family", [*CONTINUOUS, "poisson", "negative_binomial"])
def test_complexity_keeps_its_digits_at_a_trillion_values(family):
    """Past a few million values, only the term (k/2)·log n still changes."""
    x = np.array([1.0, 2, 2, 3, 5, 9, 14, 30])
    small, huge = (cl.fit(x, family, weights=np.full(8, n / 8), step=0) for n in (4e6, 1e12))
    growth = len(small.params) / 2 * np.log(1e12 / 4e6)
    assert huge.complexity() - small.complexity() == pytest.approx(growth, abs=3e-6)


@pytest.mark.parametrize("running", [0, 5])
@pytest.mark.parametrize("family", CONTINUOUS[1:])
def test_length_and_predictive_match_a_grid_over_both_parameters(family, running):
    x = [0.4, 0.6, 0.75, 0.9, 1.3, 1.7, 0.5, 1.0, 1.2, 1.8, 1.8][: 6 + running]
    censored = [False] * 6 + [True] * running
    grid = GridPosterior(x, censored, family)
    length = cl.fit(x, family, censored=censored).length()
    # The grid cannot reach the gamma's smallest shapes, which hold 2e-4 of its prior.
    assert length == pytest.approx(grid.bayes_length(), abs=3e-4)
    grid.prior = grid.prior + cutoff_prior(
        grid.law, cl.fit(x, family, censored=censored).to_scipy(), x[6:], 6
    )
    predictive = cl.predict(x, family, censored=censored)
    for value in (0.1, 1.0, 4.0):
        for method in ("pdf", "cdf", "sf"):
            expected = grid.predictive(method, value)
            assert getattr(predictive, method)(value) == pytest.approx(expected, rel=3e-4)
