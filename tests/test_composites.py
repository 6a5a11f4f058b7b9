"""Mixtures, spikes and defective lifetimes."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import optimize, special, stats

import codelength as cl
from codelength.families import defective, mixture, resolve, spike

FAULTS = Path(__file__).parent / "fixtures" / "faults"


def rng(seed=0):
    return np.random.default_rng(seed)


def either(n, share, first, second):
    return np.where(rng().random(n) < share, first, second)


N = 400
DRAWS = {
    "mixture(normal, 2)": either(N, 0.4, rng(1).normal(0, 1, N), rng(2).normal(6, 2, N)),
    "mixture(lognormal, 2)": either(
        N, 0.7, rng(1).lognormal(0, 0.6, N), rng(2).lognormal(3, 0.5, N)
    ),
    "mixture(exponential, weibull)": either(
        N, 0.3, rng(1).exponential(5, N), 90 * rng(2).weibull(5, N)
    ),
    "mixture(poisson, 2)": either(N, 0.5, rng(1).poisson(2, N), rng(2).poisson(14, N)),
    "spike(lognormal, at=0)": either(N, 0.6, 0, rng(1).lognormal(0, 1, N)),
    "spike(poisson, at=0)": either(N, 0.4, 0, rng(1).poisson(5, N)),
    "spike(lognormal, cap=4.5)": np.minimum(rng(1).lognormal(0, 1, N), 4.5),
}


@pytest.mark.parametrize("name", DRAWS)
def test_each_is_a_distribution_with_limits_a_check_and_a_picture(name):
    x = DRAWS[name]
    fit = pickle.loads(pickle.dumps(cl.fit(x, name)))
    assert fit.family.name == name
    assert not fit.check().rejected
    assert fit.params == approx(cl.fit(x[::-1], name).params, rel=1e-5)
    assert fit.params == cl.fit(x, name).params
    assert fit.length() == fit.length("mml87") > -fit.log_likelihood
    at = np.quantile(x, [0.1, 0.65, 0.8, 0.9])
    for distribution in (fit.to_scipy(), cl.predict(x, name)):
        assert distribution.cdf(at) == approx(np.mean(x[:, None] <= at, 0), abs=0.04)
        draws = distribution.rvs(3000, random_state=rng())
        assert np.mean(draws[:, None] <= at, 0) == approx(distribution.cdf(at), abs=0.03)
    for each in fit.intervals(0.8)[name].values():
        assert each.lower <= each.estimate <= each.upper
    assert fit.estimate("mean") == approx(x.mean(), rel=0.08)
    assert len(fit.plot()) == 2


@pytest.mark.parametrize("name", [name for name in DRAWS if "weibull" not in name])
def test_each_is_found_with_no_family_named(name):
    ranking = cl.rank(DRAWS[name])
    assert ranking[0].family.name == name
    assert ranking.unexplained == 0
    assert ranking[0].in_words()[0] in str(ranking)


def test_a_censored_mixture_reaches_the_maximum():
    life = DRAWS["mixture(exponential, weibull)"]
    age = rng(3).uniform(0, 150, N)
    x, running = np.minimum(life, age), age < life

    def loss(p):
        parts = stats.expon(scale=np.exp(p[1])), stats.weibull_min(np.exp(p[2]), scale=np.exp(p[3]))
        terms = [np.where(running, each.sf(x), each.pdf(x)) for each in parts]
        return -np.log(special.expit([p[0], -p[0]]) @ terms).sum()

    best = optimize.minimize(loss, [-1, 1.6, 1.6, 4.5])
    fit = cl.fit(x, mixture(["exponential", "weibull"]), censored=running)
    assert fit.log_likelihood == approx(-best.fun, abs=1e-3)
    assert fit.weights == approx(special.expit([best.x[0], -best.x[0]]), abs=1e-3)
    assert fit.components[1].params == approx(
        {"shape": np.exp(best.x[2]), "scale": np.exp(best.x[3])}, rel=2e-3
    )


@pytest.mark.parametrize("name", ["mixture(normal, 2)", "spike(poisson, at=0)"])
def test_the_message_is_near_the_integral_under_its_prior(name):
    """Wallace and Freeman's length exceeds the marginal's by about half of log(kπ) − 2γ."""
    fit = cl.fit(DRAWS[name], name)
    with np.errstate(all="ignore"):
        marginal = -fit.batch_fit.log_volume(np.full((1, 1), float(N)))[0, 0]
    assert 0 < fit.complexity() - marginal < 1.2


def test_a_spike_is_a_share_and_a_fit_to_the_rest():
    x = DRAWS["spike(lognormal, at=0)"]
    expected = cl.fit(x[x > 0], "lognormal").params | {"share": np.mean(x == 0)}
    assert cl.fit(x, spike("lognormal")).params == approx(expected, abs=1e-5)
    assert cl.predict(x, spike("lognormal")).ppf([0.01, 0.5]).tolist() == [0, 0]
    assert (
        cl.predict(DRAWS["spike(lognormal, cap=4.5)"], spike("lognormal", cap=4.5)).ppf(0.99) == 4.5
    )


def test_the_message_chooses_the_number():
    x = rng().normal(0, 1, 900) + 6 * rng(1).choice(3, 900)
    assert cl.rank(x)[0].family.name == "mixture(normal, 3)"
    assert "Three populations: 3" in str(cl.rank(x))


@pytest.mark.parametrize("n", [15, 100])
def test_one_population_is_seldom_split(n):
    x, by = rng().normal(size=100 * n), np.arange(100 * n) // n
    assert (
        np.mean(cl.rank(x, ["normal", "mixture(normal, 2)"], by=by).winners() != "normal") <= 0.02
    )


@pytest.mark.parametrize("digits", [1, 15])
def test_no_component_collapses_onto_a_tie(digits):
    x = np.append(rng().normal(size=140), np.full(60, 0.5)).round(digits)
    fit = cl.fit(x, "mixture(normal, 2)")
    assert min(each.params["sd"] for each in fit.components) > 0.05


def test_a_tight_population_is_not_taken_for_a_tie():
    x = np.append(rng().normal(0, 100, 140), rng(1).normal(500, 0.01, 60))
    assert cl.fit(x, "mixture(normal, 2)").components[1].params["sd"] == approx(0.01, rel=0.2)


def test_groups_get_their_own_parts():
    parts = [
        DRAWS["mixture(normal, 2)"] + 10,
        rng().gamma(3, size=N),
        DRAWS["spike(lognormal, at=0)"],
    ]
    rankings = cl.rank(np.concatenate(parts), by=np.arange(3 * N) // N)
    for found, x in zip(rankings.values(), parts, strict=True):
        assert found.probabilities == approx(cl.rank(x).probabilities, abs=1e-4)
    assert rankings.to_dict()["share"] == [None, None, approx(0.6, abs=0.1)]


def test_early_failures_do_not_condemn_the_survivors():
    rows = pd.read_csv(FAULTS / "early_failures_only.csv")
    options = {"censored": rows.failed == 0, "weights": rows.units}
    predictive = cl.predict(rows.hours, "continuous", **options)
    assert predictive.after(1000).cdf(5000) < 0.002
    assert "never" in str(predictive)
    assert predictive.plot().get_xlim()[1] < 1e9
    fit = cl.fit(rows.hours, defective("weibull"), **options)
    assert fit.params["fraction"] == approx(0.015, rel=1e-3)
    assert fit.interval("fraction") == approx(stats.beta(15.5, 985.5).interval(0.95), rel=0.1)


def test_a_floor_is_found_and_kept():
    x = pd.read_csv(FAULTS / "latency_floor.csv").ms
    assert cl.rank(x)[0].params["floor"] == approx(300, abs=3)
    low, high = cl.predict(x).ppf([0.01, 0.99])
    assert low > 300
    assert high == approx(651, rel=0.04)


def test_names_and_objects_are_the_same():
    assert (
        resolve("Mixture( normal,2 )")
        == mixture(cl.families.Normal(), 2)
        == mixture(["normal"] * 2)
    )
    assert resolve("mixture([gamma(shape=2), weibull])") == mixture(["gamma(shape=2)", "weibull"])
    assert resolve("spike(normal, cap=-1e-3)") == spike("normal", cap=-0.001)
    assert resolve("defective(weibull(shape=2))").parameters == ("scale", "fraction")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mixture(normal)", "one family and a number"),
        ("mixture(normal, 99999999999)", "2 to 6 components"),
        ("mixture(normal, poisson)", "all be of counts"),
        ("mixture(categorical, 2)", "cannot be a part"),
        ("defective(mixture(normal, 2))", "cannot be a part"),
        ("spike(gamma, top=3)", "Write it as in"),
        ("mixture(normal, k=2)", "Write it as in"),
        ("mixture(2, normal)", "Write it as in"),
        ("defective", "Write it as in"),
    ],
)
def test_a_bad_name_says_what_is_wrong(name, message):
    with pytest.raises(ValueError, match=message):
        resolve(name)


def test_a_population_within_one_inspection_is_found():
    life = either(600, 0.3, rng(1).lognormal(1, 0.3, 600), rng(2).lognormal(3.5, 0.3, 600))
    lower = 6 * np.floor(life / 6)
    best = cl.rank(lower, upper=lower + 6)[0]
    assert best.weights == approx([np.mean(life < 9), np.mean(life > 9)], abs=0.01)


def test_the_mean_is_that_of_the_whole():
    counts, capped = DRAWS["spike(poisson, at=0)"], DRAWS["spike(lognormal, cap=4.5)"]
    assert cl.fit(counts, "spike(normal)").estimate("mean") == approx(counts.mean(), rel=0.02)
    assert cl.predict(counts, "spike(poisson)").mean() == approx(counts.mean(), rel=0.02)
    assert cl.predict(capped, "spike(lognormal, cap=4.5)").mean() == approx(capped.mean(), rel=0.02)
