"""Inference by shortest code (MDL and MML) in exponential families."""

from codelength import codes, families
from codelength.errors import DataError
from codelength.fitting import Fit, fit
from codelength.prediction import Predictive, predict
from codelength.ranking import Ranking, rank

__all__ = [
    "DataError",
    "Fit",
    "Predictive",
    "Ranking",
    "codes",
    "families",
    "fit",
    "predict",
    "rank",
]
