"""What does it depend on?"""

from codelength.regression.regressing import regress
from codelength.regression.result import Regression

__all__ = ["Regression", "regress"]
