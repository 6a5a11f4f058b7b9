"""Every code against its definition, by brute force."""

from itertools import product

import mpmath as mp
import numpy as np
import pytest
from pytest import approx
from scipy import integrate, optimize, special, stats
from theory.members import CLOSED_FORMS, EXPONENTIAL_FAMILIES, MEMBERS, SCALAR_FAMILIES, draws, each

import codelength as cl
from codelength import families as f
from codelength.codes import CNML, MML87, NML, SNML, Bayes, Plugin
from codelength.complexity import parametric_complexity

X = np.array([3.0, 5, 7, 18, 43])
# A free floor has a penalised estimate, which moves when every weight is scaled.
UNPENALISED = [member for member in CLOSED_FORMS if "floor" not in member[0].parameters]
ORDER_FREE = [member for member in EXPONENTIAL_FAMILIES if member[0].order_free]


def of_samples(samples, family):
    """A fit to each row."""
    rows, size = samples.shape[:2]
    return cl.fit(
        samples.reshape(rows * size, *samples.shape[2:]), family, by=np.arange(rows).repeat(size)
    )


def line(family, step, reach):
    """Nodes that cover the support, and their widths."""
    if family.support.discrete:
        nodes = np.arange(min(family.support.high, reach) + 1)
        return nodes, np.ones_like(nodes)
    u = np.arange(-reach, reach, step) + step / 3
    if family.support.low == -np.inf:
        return np.sinh(u), step * np.cosh(u)
    return family.support.low + np.exp(u), step * np.exp(u)


def total(family, code, nodes, widths, n, first=()):
    samples = np.array([(*first, *rest) for rest in product(nodes, repeat=n)])
    volumes = np.prod(list(product(widths, repeat=n)), 1)
    return np.nansum(np.exp(-of_samples(samples, family).length(code)) * volumes)


@pytest.mark.parametrize("code", ["bayes", "cnml", "snml", "nml", "plugin"])
@pytest.mark.parametrize(
    ("family", "n"), [(f.Bernoulli(), 6), (f.Binomial(3), 3), (f.Categorical(4), 4)]
)
def test_codes_on_finite_alphabets_sum_to_one(family, n, code):
    assert total(family, code, *line(family, 1, 10), n) == approx(1, abs=1e-12)


PROPER = [m for m in SCALAR_FAMILIES if not isinstance(m[0], f.Custom)]


@each(PROPER)
def test_codes_with_a_prior_or_a_real_value_sum_to_one(family, params):
    first = (
        [2.0] if family.support.discrete and family.support.high > 1 else draws(family, params, 1)
    )
    prior = family.conjugate_prior(8 * family.to_mean(family.to_natural(**params)), 8)
    if family.support.discrete:
        assert total(family, Bayes(prior), *line(family, 1, 90), 2) == approx(1, abs=1e-6)
        # The tails of these are long, and fall as a power.
        nodes, widths = line(family, 1, 400)
        for code in (CNML(0), SNML(0)):
            found = total(family, code, nodes, widths, 1, first)
            assert found == approx(1, abs=1e-2 if family.curvature > 0 else 1e-10)
        return
    nodes, widths = line(family, 0.2, 20)
    if family.support.low == -np.inf:
        centre = next(iter(family.known.values())) * ("sd" not in family.known)
        nodes, widths = line(f.Exponential(), 0.25 - 0.15 * ("sd" in family.known), 18)
        nodes, widths = centre + np.append(nodes, -nodes), np.append(widths, widths)
        if "sd" in family.known:
            nodes, widths = np.arange(-30.0, 30), np.ones(60)
    if family.title == "pareto":
        nodes, widths = line(f.Exponential(), 0.2, 20)
        nodes, widths = (
            2 * np.exp(nodes[nodes < 600]),
            (2 * widths * np.exp(np.minimum(nodes, 600)))[nodes < 600],
        )
    slack = 2e-3 if family.title == "pareto" else 1e-5
    with np.errstate(over="ignore", invalid="ignore"):
        assert total(family, Bayes(prior), nodes, widths, 1) == approx(1, abs=slack)
        assert total(family, CNML(0), nodes, widths, 1, first) == approx(1, abs=slack)


def test_exponential_codes_integrate_to_one_in_two_dimensions():
    family = f.Exponential()
    grid = line(family, 0.4, 22)
    assert total(family, Bayes(alpha=2), *grid, 2) == approx(1, abs=1e-7)
    assert total(family, CNML(0), *grid, 2, [1.5]) == approx(1, abs=1e-7)


@pytest.mark.parametrize("family", ["normal", "lognormal", "inverse_gaussian"])
def test_two_parameter_cnml_integrates_to_one(family):
    nodes, widths = line(
        f.resolve("normal" if family == "lognormal" else family),
        0.1,
        6.4 if family == "lognormal" else 40,
    )
    if family == "lognormal":
        nodes, widths = np.exp(nodes), widths * np.exp(nodes)
    found = total(family, CNML("first"), nodes, widths, 1, [1.0, 2.0])
    assert found == approx(1, abs=1e-5)


def test_inverse_gaussian_cnml_in_two_dimensions():
    family = f.InverseGaussian()
    found = total(family, CNML("first"), *line(family, 0.25, 26), 2, [1.0, 3.0])
    assert found == approx(1, abs=2e-5)


def gain(family, past, y):
    """The maximised log-likelihood with each value of y added."""
    return of_samples(np.array([(*past, each) for each in y]), family).log_likelihood


@pytest.mark.parametrize("name", ["gamma", "inverse_gamma", "inverse_gaussian", "beta"])
def test_snml_steps_are_normalised_maximised_likelihoods(name):
    x = np.array([0.3, 0.5, 0.2, 0.6, 0.4, 0.45, 0.35, 0.55, 0.25, 0.7])
    y, widths = line(f.Exponential(), 0.1, 30)
    if name == "beta":
        y, widths = y / (1 + y), widths / (1 + y) ** 2
    expected = special.logsumexp(gain(name, x[:-1], y), b=widths) - gain(name, x[:-1], x[-1:])[0]
    assert SNML("first").lengths(cl.fit(x, name))[-1] == approx(expected, abs=1e-7)


def poisson_cnml(n, m, mean):
    def log_term(s):
        rate = (m * mean + s) / (m + n)
        return (
            special.xlogy(m * mean + s, rate)
            - (m + n) * rate
            + s * np.log(n)
            - special.gammaln(s + 1)
        )

    return special.logsumexp(log_term(np.arange(2e5))) - m * (special.xlogy(mean, mean) - mean)


@pytest.mark.parametrize("mean", [0, 0.2, 3, 4.6, 19, 60, 1500])
def test_poisson_cnml_sums_over_every_total(mean):
    fit = cl.fit([0, 0, 0, 0, round(5 * mean)], "poisson")
    assert fit.complexity("cnml") == approx(poisson_cnml(5, 1, mean), abs=1e-9)


def test_geometric_cnml_sums_its_long_tail():
    n, mean = 3, mp.mpf(4) / 3

    def height(mu, at):
        return at * mp.log(mu) - (1 + at) * mp.log1p(mu)

    def term(s):
        pooled = (mean + s) / (n + 1)
        return (s + 1) * (s + 2) / 2 * mp.exp((n + 1) * height(pooled, pooled) - height(mean, mean))

    expected = float(mp.log(mp.nsum(term, [0, mp.inf], method="richardson")))
    assert cl.fit([0, 1, 3], "geometric").complexity("cnml") == approx(expected, abs=1e-10)


@pytest.mark.parametrize("size", [0.005, 0.1, 3])
def test_negative_binomial_cnml_of_huge_counts_tends_to_the_gamma(size):
    found = cl.fit(X * 1e14, f.NegativeBinomial(size=size)).complexity("cnml")
    assert found == approx(cl.fit(X, f.Gamma(shape=size)).complexity(), abs=1e-8)


@pytest.mark.parametrize("n", [2, 129, 257, 300, 3000])
def test_bernoulli_cnml_after_a_real_value(n):
    ones = np.arange(1, n + 1)
    ways = special.gammaln(n) - special.gammaln(ones) - special.gammaln(n - ones + 1)
    terms = ways + special.xlogy(ones, ones / n) + special.xlogy(n - ones, 1 - ones / n)
    fit = cl.fit(np.arange(1, n + 1) % 2, "bernoulli")
    assert fit.complexity(CNML(0)) == approx(special.logsumexp(terms), abs=1e-10)


@each(ORDER_FREE)
def test_bayes_cnml_and_snml_coincide(family, params):
    fit = cl.fit(draws(family, params, 12), family)
    found = [fit.length("cnml"), fit.length("snml"), SNML().lengths(fit).sum()]
    assert found == approx([fit.length("bayes")] * 3, abs=1e-9)


def test_they_differ_for_counts():
    poisson = cl.fit(X, "poisson")
    assert [poisson.length("bayes"), poisson.length("cnml")] == approx(
        [43.108083, 43.108096], abs=1e-6
    )
    for fit in (poisson, cl.fit([0, 1, 1, 0, 1], "bernoulli")):
        assert np.diff(sorted(map(fit.length, ("bayes", "cnml", "snml")))).min() > 1e-6


@each([m for m in SCALAR_FAMILIES if m[0].title in ("poisson", "binomial", "rayleigh", "maxwell")])
def test_average_and_minimum_over_the_choice(family, params):
    fit = cl.fit(draws(family, params, 5), family)
    for code in (SNML, CNML)[: 1 + (family.regret_reach > 1)]:
        lengths = [fit.length(code(j)) for j in range(5)]
        assert fit.length(code("average")) == approx(np.mean(lengths), abs=1e-8)
        assert fit.length(code("minimum")) == approx(min(lengths), abs=1e-8)


@each([m for m in UNPENALISED if not m[0].proper_prior])
def test_plugin_refits_before_each_value(family, params):
    # n copies of the sample weigh n·m/n as much as the artificial values do.
    x, m = draws(family, params, 8, seed=5), family.artificial_values
    lengths = Plugin().lengths(cl.fit(x, family))
    for t in (0, 3, 7):
        frozen = cl.fit(x, family, weights=m + 8 * (np.arange(8) < t)).to_scipy()
        expected = (frozen.logpmf if family.support.discrete else frozen.logpdf)(x[t])
        assert lengths[t] == approx(-expected, abs=1e-6)


def test_plugin_adds_a_half_to_each_count():
    assert np.exp(-Plugin().lengths(cl.fit([1, 1, 0], "bernoulli"))) == approx(
        [1 / 2, 3 / 4, 1 / 6]
    )
    fit = cl.fit([2, 2, 0, 2], f.Categorical(3))
    assert np.exp(-Plugin().lengths(fit)) == approx([1 / 3, 3 / 5, 1 / 7, 5 / 9])


@pytest.mark.parametrize("name", ["exponential", "normal", "lognormal"])
def test_long_runs_of_values_add_up(name):
    fit = cl.fit(1e9 + np.random.default_rng(0).normal(size=50_000), name)
    assert SNML().lengths(fit).sum() == approx(fit.length("bayes"), abs=1e-3)


@each([m for m in ORDER_FREE if not m[0].unordered] + [(f.Gamma(shape=1e9), {"rate": 2.0})])
def test_late_steps_match_the_predictive(family, params):
    x = draws(family, params, 120_000)
    expected = cl.predict(x[:-1], family, method="snml").logpdf(x[-1])
    assert SNML("first").lengths(cl.fit(x, family))[-1] == approx(-expected, abs=1e-9)


@each([m for m in MEMBERS if not m[0].needs_values])
def test_long_samples_lose_nothing(family, params):
    x = np.repeat(draws(family, params, 150)[None], 100, 0)
    long, short = cl.fit(np.concatenate(x), family), cl.fit(x[0], family, weights=np.full(150, 100))
    assert long.log_likelihood == approx(short.log_likelihood, rel=1e-12)


@each(EXPONENTIAL_FAMILIES)
def test_bayes_with_a_prior_is_the_marginal(family, params):
    x, eta = draws(family, params, 9), family.to_natural(**params)
    prior = family.conjugate_prior(4 * family.to_mean(eta), 4)
    identity = prior.update(x).log_density(eta) - prior.log_density(eta)
    expected = identity - family.log_density(x, eta).sum()
    assert cl.fit(x, family).length(Bayes(prior)) == approx(expected, abs=1e-7)


@each(
    [
        m
        for m in EXPONENTIAL_FAMILIES
        if m[0].title in ("poisson", "normal", "categorical", "maxwell")
    ]
)
def test_mml_with_a_prior_minimises_the_message(family, params):
    x, start = draws(family, params, 9), family.to_natural(**params)
    prior, k = family.conjugate_prior(4 * family.to_mean(start), 4), family.dimension

    def length(eta):
        eta = eta.reshape(np.shape(start))
        if not family.in_domain(eta):
            return np.inf
        information = np.linalg.det(np.atleast_2d(9 * family.fisher(eta)))
        lattice = k / 2 * (1 + np.log(1 / 12 if k == 1 else 5 / (36 * np.sqrt(3))))
        return (
            lattice
            + np.log(information) / 2
            - prior.log_density(eta)
            - family.log_density(x, eta).sum()
        )

    best = optimize.minimize(length, np.atleast_1d(start), method="Nelder-Mead", tol=1e-5)
    message = MML87(prior).message(cl.fit(x, family))
    assert message.length == approx(best.fun, abs=1e-7)
    assert np.ravel(family.to_natural(**message.params)) == approx(best.x, abs=1e-4)


def test_censored_mml87():
    fit = cl.fit(X, "exponential", censored=X > 10)
    assert fit.complexity("mml87") == approx(1 + np.log(3) / 2 + (1 - np.log(12)) / 2)
    assert fit.length(MML87(alpha=X.sum() / 3)) == approx(fit.length("mml87"))
    for name in ("weibull", "lognormal", "gamma"):
        fit = cl.fit(X, name, censored=X > 20)
        assert abs(fit.length("mml87") - fit.length("bayes")) < 0.5
        with pytest.raises(ValueError, match=r"censored.*bayes, mml87, aic, bic"):
            fit.length("plugin")


def test_nml_over_a_range_of_counts_sums_to_one():
    for family, code in ((f.Poisson(), NML(rate=(1, 4))), (f.Geometric(), NML(mean=(0.5, 6)))):
        assert total(family, code, *line(family, 1, 20), 3) == approx(1, abs=1e-12)
    s = np.arange(500.0, 90_001)
    expected = np.log(stats.poisson.pmf(s, s).sum())
    assert parametric_complexity("poisson", 100, rate=(5, 900)) == approx(expected, abs=1e-9)


def test_nml_over_a_box_integrates_to_one():
    # Two values are their mean plus and minus a distance, which sets the other parameter.
    def pair(family, mean, distance):
        return np.exp(cl.fit([mean - distance, mean + distance], family).log_likelihood)

    def box(term, means, others):
        nodes, weights = special.roots_legendre(8)
        axes = [
            (np.mean(ends) + np.ptp(ends) / 2 * nodes, np.ptp(ends) / 2 * weights)
            for ends in (means, others)
        ]
        pairs = (zip(*axis, strict=True) for axis in axes)
        return np.log(sum(4 * term(a, b) * v * w for (a, v), (b, w) in product(*pairs)))

    expected = box(lambda mean, sd: pair("normal", mean, sd), (1, 4), (2, 3))
    assert parametric_complexity("normal", 2, mean=(1, 4), sd=(2, 3)) == approx(expected)
    assert parametric_complexity("lognormal", 2, meanlog=(1, 4), sdlog=(2, 3)) == approx(expected)

    def wald(mean, shape):
        distance = mean * np.sqrt(mean / (mean + shape))
        return pair("inverse_gaussian", mean, distance) * distance / (2 * (mean + shape))

    found = parametric_complexity("inverse_gaussian", 2, mean=(1, 2), shape=(2, 3))
    assert found == approx(box(wald, (1, 2), (2, 3)))
    one = integrate.quad(
        lambda x: stats.rayleigh.pdf(x, scale=x / np.sqrt(2)), np.sqrt(2), np.sqrt(50)
    )
    assert parametric_complexity("rayleigh", 1, scale=(1, 5)) == approx(np.log(one[0]))
    assert parametric_complexity("normal(sd=2)", 1, mean=(0, 9)) == approx(
        np.log(9 * stats.norm.pdf(0, 0, 2))
    )


@pytest.mark.parametrize(
    ("n", "categories"),
    [(1, 2), (7, 2), (50, 9), (3, 10**4), (10**4, 300), (10**9, 2), (10**9, 10**4)],
)
def test_parametric_complexity(n, categories):
    # Mononen and Myllymäki's sum of C(K − 2 + j, j)·n!/((n − j)!·n^j), whose terms soon vanish.
    with mp.workdps(30):
        if n < 10**9:
            term = total = mp.mpf(1)
            for j in range(n):
                term *= mp.mpf(categories - 1 + j) * (n - j) / ((j + 1) * n)
                total += term
            expected = mp.log(total)
        else:
            # Ramanujan's expansion for two symbols; for many, the terms form a wide smooth peak.
            def log_term(j):
                ways = (
                    mp.loggamma(categories - 1 + j)
                    - mp.loggamma(j + 1)
                    - mp.loggamma(categories - 1)
                )
                return ways + mp.loggamma(n + 1) - mp.loggamma(n - j + 1) - j * mp.log(n)

            if categories == 2:
                expected = mp.log(
                    mp.sqrt(mp.pi * n / 2) + mp.mpf(2) / 3 + mp.sqrt(mp.pi / (2 * n)) / 12
                )
            else:
                peak, step = mp.sqrt(n * categories), 5000
                terms = (mp.exp(log_term(peak + step * j)) for j in range(-60, 61))
                expected = mp.log(step * mp.fsum(terms))
    assert parametric_complexity(f.Categorical(categories), n) == approx(
        float(expected), abs=1e-10, rel=0
    )
    if categories == 2:
        assert parametric_complexity("bernoulli", [n, n]) == approx(
            [float(expected)] * 2, abs=1e-12
        )


@each(
    [
        m
        for m in UNPENALISED
        if not m[0].unordered and m[0].title not in ("pareto", "laplace", "negative_binomial")
    ]
)
def test_complexity_keeps_its_digits_at_a_trillion_values(family, params):
    # From 10^10 values on, a complexity grows as (k/2)·log n to within 1e-9.
    x = draws(family, params, 10)
    small, large = (
        cl.fit(cl.summarize(x, family, weights=np.full(10, w)), family) for w in (1e9, 1e11)
    )
    codes = ["bayes", "cnml", "snml", "mml87", "nml"]
    if isinstance(family, f.ExponentialFamily) and family.scalar:
        prior = family.conjugate_prior(2 * family.to_mean(family.to_natural(**params)), 2)
        codes += [Bayes(prior), MML87(prior)] * (not isinstance(family, f.Custom))
    for code in map(cl.codes.resolve, codes):
        if not code.obstacle(family, large.batch_fit.batch):
            growth = large.complexity(code) - small.complexity(code)
            # An NML sum over a finite alphabet has a term in 1/√n.
            slack = 3e-5 if family.proper_prior and "nml" in code.name else 1e-8
            if family.name in ("gamma", "inverse_gamma", "weibull", "beta"):
                slack = 2e-7  # by quadrature
            assert growth == approx(family.dimension / 2 * np.log(100), abs=slack), code


def test_exponential_complexity_at_a_trillion_values():
    fit = cl.fit(cl.summarize([3.0, 8.0], "exponential", weights=[5e11, 5e11]), "exponential")
    with mp.workdps(40):
        n = mp.mpf(10**12)
        expected = float((n + 1) * mp.log(n + 1) - mp.loggamma(n + 1) - n)
    assert fit.complexity("bayes") == approx(expected, rel=1e-15)


def test_no_code_stands_in_for_another():
    with pytest.raises(ValueError, match=r"no exact reduction.*bayes, snml, mml87, plugin, aic"):
        cl.fit(X, "gamma").length("cnml")
    with pytest.raises(ValueError, match="lies outside the range"):
        cl.fit(X, "exponential").length(NML(mean=(1, 2)))
    with pytest.raises(ValueError, match="passes the values"):
        cl.fit(X, "exponential").length(NML(rate=(-1, 2)))
    with pytest.raises(ValueError, match="a summary does not keep"):
        cl.fit(cl.summarize(X), "poisson").length("snml")
    with pytest.raises(ValueError, match="weights do not give"):
        SNML().lengths(cl.fit(X, "exponential", weights=[1, 2, 1, 1, 1]))
    with pytest.raises(ValueError, match="no value at index 9"):
        cl.fit(X, "exponential").length(CNML(9))
    assert "prior is for" in cl.rank(X, code=Bayes(alpha=2)).skipped["gamma"]


def test_a_ranking_compares_equal_numbers_of_values():
    with pytest.raises(ValueError, match="different numbers of values"):
        cl.rank(X, ["exponential", "normal"], code=CNML("first"))
    assert len(cl.rank(X, ["exponential", "rayleigh", "poisson"], code=CNML("average"))) == 3
