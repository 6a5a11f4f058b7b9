"""The engine against SciPy's likelihoods, brute-force integrals and every closed form."""

import numpy as np
import pytest
from oracles import cutoff_prior
from pytest import approx
from scipy import special, stats
from theory.members import CLOSED_FORMS, MEMBERS, draws, each

import codelength as cl
from codelength.inference.engine import Engine

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def of_numbers(members):
    return [member for member in members if member[0].takes == "numbers"]


def blurred(x, entry=True):
    """Rows of every kind about the true values `x`, as the keywords of `fit`."""
    ordered, places, kind = (
        np.unique(x),
        np.unique(x, return_inverse=True)[1],
        np.arange(len(x)) % 6,
    )
    before, after = (ordered[np.clip(places + by, 0, len(ordered) - 1)] for by in (-2, 2))
    inner = (before < x) & (before > x.min()) & (after > x)
    between, running, below = (inner & (kind == each) for each in (1, 2, 3))
    lower = np.where(between | running, before, np.where(below, after, x))
    upper = np.where(between, after, np.where(running, np.inf, lower))
    rows = {"x": lower, "upper": upper, "below": below}
    if entry and x.min() > 0:
        rows["entry"] = np.where(inner & (kind == 4), before, 0.0)
    return rows


def log_likelihood(frozen, x, upper, below, entry=0.0):
    """From SciPy's distribution, whose parameters may have axes in front of the rows."""
    density = frozen.logpmf if hasattr(frozen, "logpmf") else frozen.logpdf
    inside = np.log(np.maximum(frozen.cdf(upper) - frozen.cdf(x), frozen.sf(x) - frozen.sf(upper)))
    # A count that is below a limit is not equal to it.
    terms = np.where(
        below, frozen.logcdf(x - hasattr(frozen, "logpmf")), np.where(upper > x, inside, density(x))
    )
    total = (terms - np.where(entry > 0, frozen.logsf(entry), 0.0)).sum(-1)
    return np.where(total < np.inf, total, -np.inf)


@each(of_numbers(CLOSED_FORMS))
def test_each_closed_form_is_the_engines_answer(family, params):
    x = draws(family, params, 25)
    closed = cl.fit(x, family, step=0).batch_fit
    assert closed.closed
    # Past two parameters, or at a corner, the engine's rules are rougher.
    slack = 5e-2 if family.dimension > 2 or family.has_corners else 1e-3
    with np.errstate(all="ignore"):
        engine = Engine(family, closed.batch)
        assert engine.estimate().log_likelihood == approx(closed.estimate.log_likelihood, abs=1e-5)
        for size in np.array([[family.artificial_values], [25 + family.artificial_values]]) * 1.0:
            assert engine.log_volume(size) == approx(closed.log_volume(size[None])[0], abs=slack)
        at = np.quantile(x, [0.1, 0.5, 0.9], method="lower")[:, None]
        tails = [each.predictive().beyond(at, True) for each in (engine, closed)]
        assert tails[0] == approx(tails[1], abs=slack / 10)


@each(of_numbers(MEMBERS))
def test_every_family_takes_every_kind_of_row(family, params):
    rows = blurred(draws(family, params, 60))
    fit = cl.fit(family=family, step=0, **rows)
    assert fit.log_likelihood == approx(log_likelihood(fit.to_scipy(), **rows), abs=1e-6)
    # The estimate of a free floor is penalised, and the others are the best at that floor.
    for name in fit.params.keys() - {"floor"}:
        for factor in (0.997, 1.003):
            near = family.to_scipy(**fit.params | {name: fit.params[name] * factor})
            assert log_likelihood(near, **rows) < fit.log_likelihood + 1e-6
        low, high = fit.interval(name, level=0.99)
        assert low < high
        assert low <= fit.params[name] <= high or fit.params[name] > 1e3 or family.has_corners
    assert 0 < fit.complexity() < 5 * family.dimension
    predictive = cl.predict(families=family, step=0, **rows)
    at = np.median(rows["x"])
    assert predictive.cdf(at) == approx(fit.to_scipy().cdf(at), abs=0.03)
    assert (fit.check().p_value or 1) > 0.01


def nodes(reach, count):
    """Points that crowd towards 0, and their widths."""
    t, step = np.linspace(-1, 1, count, retstep=True)
    return reach * np.sinh(4 * t) / np.sinh(4), reach * 4 * np.cosh(4 * t) / np.sinh(4) * step


LOCATION_AND_SCALE = {
    "normal": lambda at, scale: stats.norm(at, scale),
    "gumbel": lambda at, scale: stats.gumbel_r(at, scale),
    "lognormal": lambda at, scale: stats.lognorm(scale, scale=np.exp(at)),
    "weibull": lambda at, scale: stats.weibull_min(1 / scale, scale=np.exp(at)),
    "log_logistic": lambda at, scale: stats.fisk(1 / scale, scale=np.exp(at)),
}


@pytest.mark.parametrize("name", LOCATION_AND_SCALE)
@pytest.mark.parametrize("n", [24, 90])
def test_lengths_and_limits_by_brute_force(name, n):
    rows = blurred(3 + np.random.default_rng(n).gamma(3, size=n), entry=n == 90)
    values = rows["x"] if name in ("normal", "gumbel") else np.log(rows["x"])
    (score, score_width), (log_scale, log_width) = nodes(14, 91), nodes(11, 91)
    scale = values.std() * np.exp(log_scale)[:, None]
    at = values.mean() + score * scale
    frozen = LOCATION_AND_SCALE[name](at[..., None], scale[..., None])
    heights, widths = log_likelihood(frozen, **rows), log_width[:, None] * score_width

    # Jeffreys' prior is flat in the score and the log of the scale. Limits use the scale times it.
    failures = np.isfinite(rows["upper"]).sum()
    before, after = (special.logsumexp(s / failures * heights, b=widths) for s in (2, failures + 2))
    assert cl.fit(family=name, **rows).length() == approx(before - after, abs=5e-3)
    running, fitted = rows["x"][rows["upper"] == np.inf], cl.fit(family=name, **rows).to_scipy()
    heights = heights + cutoff_prior(frozen, fitted, running, failures)[..., 0]
    weights = np.exp(heights - heights.max()) * widths * scale
    limit = cl.predict(families=name, **rows).ppf(0.99)
    tails = np.nan_to_num(frozen.sf(limit)[..., 0])
    assert np.average(tails, weights=weights) == approx(0.01, rel=2e-3)


@pytest.mark.parametrize("name", ["gev", "student_t"])
@pytest.mark.parametrize("seed", [1, 2])
def test_three_parameters_by_brute_force(name, seed):
    family, x = cl.families.resolve(name), stats.t(5).rvs(30, random_state=seed)
    (score, score_width), (log_scale, log_width) = nodes(25, 61), nodes(14, 61)
    third = np.exp(np.linspace(-5, 3, 65))[:, None, None]
    scale = np.exp(log_scale)[:, None]
    location = np.median(x) + score * np.hypot(scale, 0.5)
    last = third - 1 if name == "gev" else 0.5 + 10 * third
    law = stats.genextreme if name == "gev" else stats.t
    shape = -last if name == "gev" else last
    heights = law.logpdf(x, shape[..., None], location[..., None], scale[..., None]).sum(-1)
    prior = np.exp(family.log_prior(location, scale, last, predictive=False))
    widths = np.nan_to_num(prior) * third * scale * np.hypot(scale, 0.5)
    widths = widths * log_width[:, None] * score_width
    before, after = (special.logsumexp(size / 30 * heights, b=widths) for size in (3, 33))
    assert cl.fit(x, family).length() == approx(before - after, abs=0.05)


@pytest.mark.parametrize("name", ["gev", "student_t"])
def test_no_sample_makes_the_integral_of_a_heavy_tail_diverge(name):
    law = stats.t(1.5) if name == "student_t" else stats.genextreme(-0.7)
    fits = cl.fit(law.rvs(40 * 30, random_state=0), name, by=np.arange(30).repeat(40))
    assert fits.complexity() == approx(4.5, abs=2)
