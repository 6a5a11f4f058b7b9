"""One member of each family, and two families of a user's own."""

import numpy as np
import pytest
from scipy import special

from codelength import families as f
from codelength.families.base.closed_forms import ClosedForms


class Maxwell(f.Custom):
    title = "maxwell"
    support = f.POSITIVE
    domain = (-np.inf, 0)

    def log_base(self, x):
        return np.log(4 / np.sqrt(np.pi) * x**2)

    def sufficient(self, x):
        return x**2

    def log_partition(self, eta):
        return -1.5 * np.log(-eta)


class OwnPoisson(f.Custom):
    title = "own_poisson"
    support = f.COUNTS

    def log_base(self, x):
        return -special.gammaln(x + 1)

    def sufficient(self, x):
        return x

    def log_partition(self, eta):
        return np.exp(eta)


MEMBERS = [
    (f.Exponential(), {"rate": 0.4}),
    (f.Gamma(), {"shape": 2.5, "rate": 1.5}),
    (f.Gamma(shape=2.5), {"rate": 1.5}),
    (f.Weibull(), {"shape": 1.7, "scale": 3.0}),
    (f.Weibull(shape=1.7), {"scale": 3.0}),
    (f.LogNormal(), {"meanlog": 0.3, "sdlog": 0.6}),
    (f.InverseGaussian(), {"mean": 2.0, "shape": 5.0}),
    (f.Normal(), {"mean": 1.0, "sd": 2.0}),
    (f.Normal(mean=1), {"sd": 2.0}),
    (f.Normal(sd=2), {"mean": 1.0}),
    (f.Rayleigh(), {"scale": 2.0}),
    (f.HalfNormal(), {"scale": 2.0}),
    (f.InverseGamma(), {"shape": 4.0, "scale": 2.0}),
    (f.InverseGamma(shape=4), {"scale": 2.0}),
    (f.Pareto(), {"shape": 4.0, "minimum": 2.0}),
    (f.Pareto(minimum=2), {"shape": 4.0}),
    (f.Laplace(), {"location": -1.0, "scale": 2.0}),
    (f.Laplace(location=-1), {"scale": 2.0}),
    (f.Beta(), {"a": 2.0, "b": 3.5}),
    (f.LogLogistic(), {"shape": 3.0, "scale": 2.0}),
    (f.Logistic(), {"location": -1.0, "scale": 2.0}),
    (f.Gumbel(), {"location": 1.0, "scale": 2.0}),
    (f.StudentT(), {"location": 1.0, "scale": 2.0, "df": 4.0}),
    (f.GEV(), {"location": 1.0, "scale": 2.0, "shape": 0.15}),
    (f.GeneralizedPareto(threshold=1), {"scale": 2.0, "shape": 0.2}),
    (f.ShiftedLogNormal(), {"meanlog": 0.3, "sdlog": 0.6, "floor": 5.0}),
    (f.ShiftedWeibull(), {"shape": 1.7, "scale": 3.0, "floor": -2.0}),
    (f.ShiftedGamma(), {"shape": 2.5, "rate": 1.5, "floor": 5.0}),
    (f.Gamma(rate=1.5), {"shape": 2.5}),
    (f.LogNormal(sdlog=0.6), {"meanlog": 0.3}),
    (f.StudentT(df=4), {"location": 1.0, "scale": 2.0}),
    (f.ShiftedWeibull(floor=-2), {"shape": 1.7, "scale": 3.0}),
    (f.ShiftedGamma(shape=2.5), {"rate": 1.5, "floor": 5.0}),
    (f.Poisson(), {"rate": 3.2}),
    (f.Geometric(), {"p": 0.3}),
    (f.NegativeBinomial(), {"mean": 6.0, "size": 1.5}),
    (f.NegativeBinomial(size=2.5), {"mean": 4.0}),
    (f.Bernoulli(), {"p": 0.3}),
    (f.Binomial(trials=7), {"p": 0.3}),
    (f.BetaBinomial(trials=12), {"size": 3.0, "p": 0.3}),
    (f.Categorical(3), {"p": [0.2, 0.5, 0.3]}),
    (f.MultivariateNormal(2), {"mean": [1.0, -2.0], "covariance": [[2.0, 0.5], [0.5, 1.0]]}),
    (Maxwell(), {"eta": -0.4}),
    (OwnPoisson(), {"eta": 1.1}),
]
EXPONENTIAL_FAMILIES = [m for m in MEMBERS if isinstance(m[0], f.ExponentialFamily)]
CLOSED_FORMS = [m for m in MEMBERS if isinstance(m[0], ClosedForms)]
SCALAR_FAMILIES = [m for m in EXPONENTIAL_FAMILIES if m[0].scalar]


def each(members):
    names = [family.name for family, _ in members]
    return pytest.mark.parametrize(("family", "params"), members, ids=names)


def draws(family, params, size, seed=3):
    law = family.law(**{name: np.asarray(value)[..., None] for name, value in params.items()})
    with np.errstate(all="ignore"):
        return law.sample(np.random.default_rng(seed), (size, 1))[..., 0].T
