"""The families of distributions. Each can be given by object or by name."""

from codelength.data.support import COUNTS, NON_NEGATIVE, POSITIVE, REAL, Support
from codelength.families.base.catalogue import defective, mixture, resolve, spike
from codelength.families.base.conformance import check
from codelength.families.base.conjugate import ConjugatePrior
from codelength.families.base.custom import Custom
from codelength.families.base.exponential_family import ExponentialFamily
from codelength.families.base.family import Family
from codelength.families.base.link import Link
from codelength.families.base.location_scale import LocationScale, LogLocationScale
from codelength.families.base.parameters import Parameter, Positive, Real
from codelength.families.bernoulli import Bernoulli
from codelength.families.beta import Beta
from codelength.families.beta_binomial import BetaBinomial
from codelength.families.binomial import Binomial
from codelength.families.categorical import Categorical
from codelength.families.exponential import Exponential
from codelength.families.gamma import Gamma
from codelength.families.generalized_pareto import GeneralizedPareto
from codelength.families.geometric import Geometric
from codelength.families.gev import GEV
from codelength.families.gumbel import Gumbel
from codelength.families.half_normal import HalfNormal
from codelength.families.inverse_gamma import InverseGamma
from codelength.families.inverse_gaussian import InverseGaussian
from codelength.families.laplace import Laplace
from codelength.families.log_logistic import LogLogistic
from codelength.families.logistic import Logistic
from codelength.families.lognormal import LogNormal
from codelength.families.multivariate_normal import MultivariateNormal
from codelength.families.negative_binomial import NegativeBinomial
from codelength.families.normal import Normal
from codelength.families.pareto import Pareto
from codelength.families.poisson import Poisson
from codelength.families.rayleigh import Rayleigh
from codelength.families.shifted_gamma import ShiftedGamma
from codelength.families.shifted_lognormal import ShiftedLogNormal
from codelength.families.shifted_weibull import ShiftedWeibull
from codelength.families.student_t import StudentT
from codelength.families.weibull import Weibull

__all__ = [
    "COUNTS",
    "GEV",
    "NON_NEGATIVE",
    "POSITIVE",
    "REAL",
    "Bernoulli",
    "Beta",
    "BetaBinomial",
    "Binomial",
    "Categorical",
    "ConjugatePrior",
    "Custom",
    "Exponential",
    "ExponentialFamily",
    "Family",
    "Gamma",
    "GeneralizedPareto",
    "Geometric",
    "Gumbel",
    "HalfNormal",
    "InverseGamma",
    "InverseGaussian",
    "Laplace",
    "Link",
    "LocationScale",
    "LogLocationScale",
    "LogLogistic",
    "LogNormal",
    "Logistic",
    "MultivariateNormal",
    "NegativeBinomial",
    "Normal",
    "Parameter",
    "Pareto",
    "Poisson",
    "Positive",
    "Rayleigh",
    "Real",
    "ShiftedGamma",
    "ShiftedLogNormal",
    "ShiftedWeibull",
    "StudentT",
    "Support",
    "Weibull",
    "check",
    "defective",
    "mixture",
    "resolve",
    "spike",
]
