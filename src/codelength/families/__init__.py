"""The families of distributions. Each can be given by object or by name."""

from codelength.families.bernoulli import Bernoulli
from codelength.families.catalogue import resolve
from codelength.families.exponential import Exponential
from codelength.families.family import Family
from codelength.families.gamma import Gamma
from codelength.families.geometric import Geometric
from codelength.families.inverse_gaussian import InverseGaussian
from codelength.families.lognormal import LogNormal
from codelength.families.negative_binomial import NegativeBinomial
from codelength.families.normal import Normal
from codelength.families.poisson import Poisson
from codelength.families.weibull import Weibull

__all__ = [
    "Bernoulli",
    "Exponential",
    "Family",
    "Gamma",
    "Geometric",
    "InverseGaussian",
    "LogNormal",
    "NegativeBinomial",
    "Normal",
    "Poisson",
    "Weibull",
    "resolve",
]
