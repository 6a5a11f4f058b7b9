"""The cost of a segment under each family, written once for NumPy and for compiled loops."""

from codelength.families.base.family import Family
from codelength.series.costs.bernoulli import BernoulliCost
from codelength.series.costs.cost import Cost, length
from codelength.series.costs.gamma import GammaCost
from codelength.series.costs.negative_binomial import NegativeBinomialCost
from codelength.series.costs.normal import NormalCost, RegressionCost
from codelength.series.costs.poisson import PoissonCost

__all__ = [
    "BernoulliCost",
    "Cost",
    "GammaCost",
    "NegativeBinomialCost",
    "NormalCost",
    "PoissonCost",
    "RegressionCost",
    "cost_of",
    "length",
]


def cost_of(family: Family) -> Cost:
    """The family's cost. A shape or size that it does not fix is 1; a lognormal's takes logs."""
    known = family.known
    match family.title:
        case "exponential" | "gamma":
            return GammaCost(float(known.get("shape", 1)))
        case "normal" if "mean" in known:
            # It takes the squared deviations from the known mean.
            return GammaCost(0.5)
        case "normal" | "lognormal":
            return NormalCost(float(known.get("sd", 0)) ** 2)
        case "poisson":
            return PoissonCost()
        case "geometric" | "negative_binomial":
            return NegativeBinomialCost(float(known.get("size", 1)))
        case "bernoulli":
            return BernoulliCost()
    raise ValueError(
        f"The {family.name} family has no segment cost. For positive values, "
        "use gamma or lognormal, or name no family."
    )
