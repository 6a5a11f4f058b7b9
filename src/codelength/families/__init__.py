"""The families of distributions. Each can be given by object or by name."""

from codelength.data.support import COUNTS, NON_NEGATIVE, POSITIVE, REAL, Support
from codelength.families.base.conjugate import ConjugatePrior
from codelength.families.base.custom import Custom
from codelength.families.base.exponential_family import ExponentialFamily
from codelength.families.base.family import Family
from codelength.families.bernoulli import Bernoulli
from codelength.families.beta import Beta
from codelength.families.binomial import Binomial
from codelength.families.catalogue import resolve
from codelength.families.categorical import Categorical
from codelength.families.conformance import check
from codelength.families.exponential import Exponential
from codelength.families.gamma import Gamma
from codelength.families.geometric import Geometric
from codelength.families.half_normal import HalfNormal
from codelength.families.inverse_gamma import InverseGamma
from codelength.families.inverse_gaussian import InverseGaussian
from codelength.families.laplace import Laplace
from codelength.families.lognormal import LogNormal
from codelength.families.multivariate_normal import MultivariateNormal
from codelength.families.negative_binomial import NegativeBinomial
from codelength.families.normal import Normal
from codelength.families.pareto import Pareto
from codelength.families.poisson import Poisson
from codelength.families.rayleigh import Rayleigh
from codelength.families.weibull import Weibull

__all__ = [
    "COUNTS",
    "NON_NEGATIVE",
    "POSITIVE",
    "REAL",
    "Bernoulli",
    "Beta",
    "Binomial",
    "Categorical",
    "ConjugatePrior",
    "Custom",
    "Exponential",
    "ExponentialFamily",
    "Family",
    "Gamma",
    "Geometric",
    "HalfNormal",
    "InverseGamma",
    "InverseGaussian",
    "Laplace",
    "LogNormal",
    "MultivariateNormal",
    "NegativeBinomial",
    "Normal",
    "Pareto",
    "Poisson",
    "Rayleigh",
    "Support",
    "Weibull",
    "check",
    "resolve",
]
