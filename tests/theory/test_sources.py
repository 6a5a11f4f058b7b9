"""Each equation of Schmidt and Makalic's paper and of Jordan's lecture, and each correction."""

from itertools import permutations

import mpmath as mp
import numpy as np
import pytest
from pytest import approx
from scipy import integrate, special

import codelength as cl
from codelength import risk
from codelength.codes import CNML, MML87, NML, SNML, Bayes
from codelength.families import Bernoulli, Exponential, Gamma, NegativeBinomial, Normal, Poisson

X = np.array([3.0, 5, 7, 18, 43])
N, S = len(X), X.sum()
FIT = cl.fit(X, "exponential")
HALF_LINE = [0, 1, 10, 100, mp.inf]


def maximised(t, total):
    """The paper's (4)."""
    return (t / (mp.e * total)) ** t


def test_1_likelihood():
    assert Exponential().log_density(X, -0.2).sum() == approx(N * np.log(0.2) - 0.2 * S)


def test_2_nml_diverges_without_a_range():
    with pytest.raises(ValueError, match=r"needs a range.*bayes, cnml, snml, mml87, plugin"):
        FIT.length("nml")
    # The samples that sum to s fill a simplex of volume s^(n − 1)/Γ(n).
    total = mp.quad(lambda s: maximised(N, s) * s ** (N - 1) / mp.gamma(N), [N * 2, N * 90])
    assert FIT.complexity(NML(mean=(2, 90))) == approx(float(mp.log(total)), rel=1e-12)
    assert FIT.complexity(NML(rate=(1 / 90, 1 / 2))) == approx(float(mp.log(total)), rel=1e-12)


def test_3_to_6_one_step():
    assert FIT.log_likelihood == approx(float(mp.log(maximised(N, S))))
    normaliser = mp.quad(lambda y: maximised(N + 1, S + y) / maximised(N, S), HALF_LINE)
    printed = (N + 1) ** (N + 1) / (mp.e ** (N + 1) * N) * mp.mpf(S) ** -N
    assert float(normaliser * maximised(N, S)) == approx(float(printed), rel=1e-10)
    density = cl.predict(X, "exponential", method="snml").pdf(11.0)
    assert density == approx(float(maximised(N + 1, S + 11) / printed), rel=1e-12)
    assert density == approx(N * S**N / (S + 11) ** (N + 1), rel=1e-12)


def test_snml_needs_no_search_over_orders():
    totals = {}
    for order in permutations(X):
        sums, t = np.cumsum(order), np.arange(2, N + 1)
        steps = -np.log((t - 1) * sums[:-1] ** (t - 1) / sums[1:] ** t)
        totals.setdefault(order[0], []).append(steps.sum())
        if order[:2] == (18, 3):
            assert SNML("first").lengths(cl.fit(order, "exponential")) == approx([0, *steps])
    for index, first in enumerate(X):
        telescoped = N * np.log(S) - special.gammaln(N) - np.log(first)
        assert [*totals[first], FIT.length(SNML(index))] == approx([telescoped] * 25)


def test_7_conditioning_on_a_real_value():
    def length(first):
        def over_rest(s):
            return maximised(N, first + s) / maximised(N, S) * s ** (N - 2) / mp.gamma(N - 1)

        return float(mp.log(mp.quad(over_rest, HALF_LINE)))

    lengths = [length(first) for first in X]
    for code in (CNML, SNML):
        assert [FIT.length(code(j)) for j in range(N)] == approx(lengths, rel=1e-10)
        assert FIT.length(code("average")) == approx(np.mean(lengths), rel=1e-10)
        assert FIT.length(code("minimum")) == approx(min(lengths), rel=1e-10)


def test_8_and_10_artificial_value():
    printed = N * np.log(S / N) + (N + 1) * np.log(N + 1) - special.gammaln(N + 1)
    augmented = cl.fit([S / N, *X], "exponential").length(CNML(0))
    found = [FIT.length(code) for code in ("cnml", "snml", "bayes", Bayes(alpha=S / N))]
    assert [augmented, *found] == approx([printed] * 5, rel=1e-13)
    assert all(FIT.length(Bayes(alpha=S / N * factor)) > printed for factor in (0.99, 1.01))


def test_9_has_the_exponent_minus_n_plus_1():
    marginal = mp.quad(lambda r: 1e12 * r**N * mp.exp(-r * S) * 2 * mp.exp(-2 * r), [0, 0.1, 1, 9])
    assert FIT.length(Bayes(alpha=2)) == approx(-float(mp.log(marginal / 1e12)), rel=1e-10)
    assert np.exp(-FIT.length(Bayes(alpha=2))) == approx(
        2 * (S + 2) ** -(N + 1) * 120, rel=1e-12, abs=0
    )


def test_11_and_12_message_length():
    def first_part(rate):
        return -mp.log(2 * mp.exp(-2 * rate)) + mp.log(N / rate**2 / 12) / 2

    def length(rate):
        return first_part(rate) + 0.5 - N * mp.log(rate) + rate * S

    best = mp.findroot(lambda rate: mp.diff(length, rate), (0.07, 0.08))
    message = MML87(alpha=2).message(FIT)
    assert message.params["rate"] == approx(float(best)) == approx((N + 1) / (S + 2), rel=1e-10)
    assert message.first_part == approx(float(first_part(best)), rel=1e-10)
    assert message.length == approx(float(length(best)), rel=1e-12)
    printed = (N + 1) * np.log((S + 2) / (N + 1)) + N + np.log(N / 4) / 2
    assert FIT.length(MML87(alpha=2)) == approx(printed + (3 - np.log(12)) / 2, rel=1e-12)
    final = N * np.log(S) - (N - 0.5) * np.log(N) + N + (3 - np.log(12)) / 2
    assert [FIT.length("mml87"), FIT.length(MML87(alpha=S / N))] == approx([final] * 2, rel=1e-12)
    assert MML87().message(FIT).params == FIT.params


def test_gap_between_mml_and_cnml():
    for n in (10, 10**3, 10**6, 10**12):
        fit = cl.fit([2.0], "exponential", weights=[n])
        gap = fit.complexity("mml87") - fit.complexity("cnml")
        assert abs(gap - (1 + np.log(np.pi / 6)) / 2) < 0.42 / n + 1e-14


@pytest.mark.parametrize(("rate", "n", "total"), [(0.1, 5, 76), (3, 1, 0.01), (1, 900, 1000)])
def test_13_takes_e1(rate, n, total):
    def term(x):
        log_ratio = mp.log(rate * (total + x) / n) - rate * x + n * mp.log1p(x / total)
        return rate * mp.exp(-rate * x) * log_ratio

    expected = float(mp.quad(term, [0, 0.01, 0.1, *HALF_LINE[1:]]))
    assert risk.snml_divergence(rate, n, total) == approx(expected, rel=1e-10)


def test_13_keeps_its_digits_and_tends_to_the_plug_in_divergence():
    with mp.workdps(40):
        n, z = mp.mpf(10**12), mp.mpf(10**12 + 10**6)
        expected = mp.log(z / n) - 1 + (n + 1) * mp.exp(z) * mp.e1(z)
    assert risk.snml_divergence(1, 1e12, 1e12 + 1e6) == approx(float(expected), rel=1e-8, abs=0)
    assert risk.snml_divergence(1, 1e9, 2e9) == approx(Exponential().kl(-1, -0.5))


@pytest.mark.parametrize("n", [5, 20])
def test_risks(n):
    def averaged(divergence):
        def term(s):
            return divergence(s) * np.exp((n - 1) * np.log(s) - s - special.gammaln(n))

        return integrate.quad(term, 0, 200, points=[n])[0]

    def plugin(s):
        return Exponential().kl(-1, -n / s)

    assert averaged(lambda s: risk.snml_divergence(1, n, s)) == approx(risk.snml_risk(n))
    assert averaged(plugin) == approx(risk.plugin_risk(n))
    rng, samples = np.random.default_rng(n), 20_000
    x, by = rng.exponential(size=n * samples), np.repeat(np.arange(samples), n)
    future = rng.exponential(size=(20, samples))
    for method, formula in (("snml", risk.snml_risk), ("plugin", risk.plugin_risk)):
        losses = (-future - cl.predict(x, "exponential", by=by, method=method).logpdf(future)).mean(
            0
        )
        assert losses.mean() == approx(formula(n), abs=4 * losses.std() / np.sqrt(samples))


def test_worked_risks():
    assert [risk.snml_risk(5), risk.plugin_risk(5)] == approx([0.096680, 0.146680], abs=1e-6)
    assert risk.plugin_risk(1) == np.inf
    assert risk.snml_risk(1e12) == approx(0.5e-12, rel=1e-9, abs=0)


def test_only_the_snml_mean_overestimates():
    assert cl.predict(X, "exponential", method="plugin").mean() == approx(X.mean())
    assert cl.predict(X, "exponential", method="snml").mean() == approx(S / (N - 1))


def test_the_predictive_mixes_over_a_gamma_posterior():
    posterior = risk.rate_posterior(X)
    mixed = integrate.quad(lambda rate: rate * np.exp(-11 * rate) * posterior.pdf(rate), 0, 2)[0]
    assert mixed == approx(cl.predict(X, "exponential", method="snml").pdf(11))


@pytest.mark.parametrize(
    ("family", "expected"),
    {
        "exponential": 19.668743,
        "gamma": 19.912982,
        "weibull": 19.909768,
        "lognormal": 19.460675,
        "inverse_gaussian": 19.149395,
        "normal": 21.892421,
        "poisson": 43.192950,
        "geometric": 19.829555,
    }.items(),
)
def test_worked_mml87(family, expected):
    assert cl.fit(X, family).length("mml87") == approx(expected, abs=1e-6)


def test_lecture_bernoulli():
    family, eta = Bernoulli(), 0.8
    p = special.expit(eta)
    assert family.log_partition(eta) == approx(np.log(np.exp(eta * 0) + np.exp(eta * 1)))
    assert [family.to_mean(eta), family.fisher(eta)] == approx([p, p * (1 - p)])
    assert family.base_density([0, 1, 2]) == approx([1, 1, 0])


def test_lecture_gaussian():
    eta = Normal().to_natural(mean=1.5, sd=2)
    assert eta == approx([1.5 / 4, -1 / 8])

    def moment(power):
        def term(x):
            return x**power * mp.exp(eta[0] * x + eta[1] * x * x) / mp.sqrt(2 * mp.pi)

        return float(mp.quad(term, [-40, 0, 40]))

    assert Normal().log_partition(eta) == approx(np.log(moment(0)))
    assert Normal().to_mean(eta) == approx([moment(1) / moment(0), moment(2) / moment(0)])


@pytest.mark.parametrize(
    ("family", "log_partition"),
    [
        (Bernoulli(), lambda eta: mp.log(1 + mp.exp(eta))),
        (cl.families.Binomial(7), lambda eta: 7 * mp.log(1 + mp.exp(-eta)) + 7 * eta),
        (Poisson(), mp.exp),
        (NegativeBinomial(size=2.5), lambda eta: -2.5 * mp.log(1 - mp.exp(eta))),
        (Gamma(shape=3), lambda eta: -3 * mp.log(-eta)),
        (Normal(sd=2), lambda eta: 2 * eta**2),
    ],
)
def test_lecture_cumulants_are_derivatives(family, log_partition):
    for order in (1, 2, 3, 4, 7, 12):
        expected = float(mp.diff(log_partition, -0.7, order))
        assert family.cumulant(-0.7, order) == approx(expected, rel=1e-8)


def test_lecture_convexity():
    rng, family = np.random.default_rng(0), Gamma()
    one, other = rng.uniform(-3, 3, (2, 500, 2))
    both = family.in_domain(one) & family.in_domain(other)
    middle = (one + other) / 2
    assert both.any() and family.in_domain(middle[both]).all()
    chord = (family.log_partition(one) + family.log_partition(other)) / 2
    assert (family.log_partition(middle) <= chord).all()
    assert (np.linalg.eigvalsh(family.fisher(middle[both])) > 0).all()


def test_lecture_factorisation_and_moment_matching():
    family, one, other, eta = Poisson(), [0, 4, 5], [3, 3, 3], np.array([[-1.0], [0.5], [2.0]])
    ratios = family.log_density(one, eta).sum(1) - family.log_density(other, eta).sum(1)
    assert ratios == approx([family.log_base(one).sum() - family.log_base(other).sum()] * 3)
    best = mp.findroot(lambda eta: sum(one) - 3 * mp.exp(eta), 1)
    assert family.match_moments(one) == approx(float(best))
