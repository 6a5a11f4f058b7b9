"""Inference by shortest code (MDL and MML) in exponential families."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from codelength import codes, families
from codelength.errors import DataError
from codelength.fitting import Fit, fit
from codelength.intake import summarize
from codelength.prediction import Predictive, predict
from codelength.ranking import Ranking, rank
from codelength.summary import Summary

if TYPE_CHECKING:
    from codelength import risk
    from codelength.comparison import compare_codes
    from codelength.complexity import parametric_complexity
    from codelength.monitor import Monitor
    from codelength.segmentation import Segmentation, segment

__all__ = [
    "DataError",
    "Fit",
    "Monitor",
    "Predictive",
    "Ranking",
    "Segmentation",
    "Summary",
    "codes",
    "compare_codes",
    "families",
    "fit",
    "parametric_complexity",
    "predict",
    "rank",
    "risk",
    "segment",
    "summarize",
]

# Imported on first use, so that a small `rank` does not wait for them.
_LAZY = {
    "compare_codes": "comparison",
    "parametric_complexity": "complexity",
    "Monitor": "monitor",
    "Segmentation": "segmentation",
    "segment": "segmentation",
}


def __getattr__(name: str) -> Any:
    if name == "risk":
        return import_module("codelength.risk")
    if name not in _LAZY:
        raise AttributeError(f"module 'codelength' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"codelength.{_LAZY[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
