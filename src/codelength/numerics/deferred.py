"""SciPy's special functions, imported on first use. That takes longer than reading most files."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["special"]


class _Special:
    def __getattr__(self, name: str) -> object:
        function = vars(self)[name] = getattr(import_module("scipy.special"), name)
        return function


if TYPE_CHECKING:
    from scipy import special
else:
    special = _Special()
