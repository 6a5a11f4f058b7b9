"""Inference by shortest code (MDL and MML) in exponential families."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from codelength import codes, families, risk
    from codelength.comparing import Comparison, compare
    from codelength.comparison import compare_codes
    from codelength.complexity import parametric_complexity
    from codelength.errors import DataError
    from codelength.fitting import Fit, fit
    from codelength.monitor import Monitor, Monitors
    from codelength.prediction import Predictive, predict
    from codelength.ranking import Ranking, rank
    from codelength.regression import Regression, regress
    from codelength.segmentation import Segmentation, segment
    from codelength.summarizing import summarize
    from codelength.summary import Summary

__all__ = [
    "Comparison",
    "DataError",
    "Fit",
    "Monitor",
    "Monitors",
    "Predictive",
    "Ranking",
    "Regression",
    "Segmentation",
    "Summary",
    "codes",
    "compare",
    "compare_codes",
    "families",
    "fit",
    "parametric_complexity",
    "predict",
    "rank",
    "regress",
    "risk",
    "segment",
    "summarize",
]

# Each module is imported on first use, so that no command waits for another's.
_MODULES = ("codes", "families", "risk")
_HOMES = {
    "Comparison": "comparing",
    "DataError": "errors",
    "Fit": "fitting",
    "Monitor": "monitor",
    "Monitors": "monitor",
    "Predictive": "prediction",
    "Ranking": "ranking",
    "Regression": "regression",
    "Segmentation": "segmentation",
    "Summary": "summary",
    "compare": "comparing",
    "compare_codes": "comparison",
    "fit": "fitting",
    "parametric_complexity": "complexity",
    "predict": "prediction",
    "rank": "ranking",
    "regress": "regression",
    "segment": "segmentation",
    "summarize": "summarizing",
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"codelength.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'codelength' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"codelength.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
