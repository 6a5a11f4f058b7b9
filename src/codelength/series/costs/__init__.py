"""The cost of a segment under each family, written once for NumPy and for compiled loops."""

from codelength.series.costs.bernoulli import BernoulliCost
from codelength.series.costs.cost import Cost, length
from codelength.series.costs.gamma import GammaCost
from codelength.series.costs.negative_binomial import NegativeBinomialCost
from codelength.series.costs.normal import NormalCost, RegressionCost
from codelength.series.costs.out_of import OutOfCost
from codelength.series.costs.poisson import PoissonCost

__all__ = [
    "BernoulliCost",
    "Cost",
    "GammaCost",
    "NegativeBinomialCost",
    "NormalCost",
    "OutOfCost",
    "PoissonCost",
    "RegressionCost",
    "length",
]
