"""The families of distributions. Each can be given by object or by name."""

from typing import TYPE_CHECKING, Any

from codelength.families.catalogue import CLASSES, exported, resolve
from codelength.families.conjugate import ConjugatePrior
from codelength.families.family import Family
from codelength.families.support import COUNTS, NON_NEGATIVE, POSITIVE, REAL, Support
from codelength.families.toolkit import ExponentialFamily

__all__ = [
    "COUNTS",
    "NON_NEGATIVE",
    "POSITIVE",
    "REAL",
    "ConjugatePrior",
    "Custom",
    "ExponentialFamily",
    "Family",
    "Support",
    "check",
    "resolve",
]
__all__ += CLASSES.values()

if TYPE_CHECKING:
    from codelength.families.conformance import check
    from codelength.families.custom import Custom


def __getattr__(name: str) -> Any:
    """Each is imported on first use, so that a small `rank` waits for none that it leaves out."""
    if name == "Custom":
        from codelength.families.custom import Custom

        return Custom
    if name == "check":
        from codelength.families.conformance import check

        return check
    for title, class_name in CLASSES.items():
        if name == class_name:
            return exported()[title]
    raise AttributeError(f"module 'codelength.families' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
