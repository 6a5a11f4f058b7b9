"""What an interval can be asked for."""

import re
from numbers import Real
from typing import NamedTuple

import numpy as np

from codelength.families.base.family import Family
from codelength.numerics.arrays import Floats

HIGHEST_LEVEL = 0.999999


def checked_level(level: object) -> float:
    if not isinstance(level, Real) or not 0 < float(level) <= HIGHEST_LEVEL:
        raise ValueError(
            f"A level lies above 0 and at most at {HIGHEST_LEVEL}, such as 0.95, not {level!r}."
        )
    return float(level)


class Quantity(NamedTuple):
    """A parameter, the mean or, with a `share`, the value that so much of the law lies below.

    With an `age` it is the hazard there, or else the survival.
    """

    name: str
    share: float | None = None
    age: Floats | float | None = None

    @classmethod
    def survival(cls, age: float) -> "Quantity":
        return cls(f"survival_at_{age:.12g}", age=age)

    @property
    def is_survival(self) -> bool:
        return self.age is not None and self.name != "hazard"

    @classmethod
    def of(cls, asked: str | float, family: Family | None = None) -> "Quantity":
        names = dict.fromkeys([*(family.parameters if family else ()), "mean"])
        if isinstance(asked, str):
            if asked in names:
                return cls(asked)
            if asked.upper() in ("MTBF", "MTTF"):
                return cls("mean")
            if asked == "median":
                return cls(asked, 0.5)
            if (life := re.fullmatch(r"[Bb](\d+\.?\d*)", asked)) and 0 < float(life[1]) < 100:
                return cls(asked.upper(), float(life[1]) / 100)
        elif isinstance(asked, Real) and 0 < float(asked) < 1:
            return cls(f"B{100 * float(asked):.12g}", float(asked))
        raise ValueError(
            f"Cannot estimate {asked!r}. Ask for {', '.join(names)}, median, or a quantile: "
            "'B10' and 0.1 both mean the value that 10% fall below."
        )

    def at(self, family: Family, params: dict[str, Floats]) -> Floats:
        """A survival is given as its cumulative hazard, which keeps more digits."""
        if family.takes != "numbers":
            raise ValueError(f"The {family.name} family has no single figures; see `params`.")
        # A part's parameter may be called the mean, and is not that of the whole.
        if self.name in params and not (self.name == "mean" and family.two_part):
            return params[self.name]
        law = family.law(**params)
        if self.age is not None:
            formula = law.log_cumulative_hazard if self.is_survival else law.log_hazard
            return np.exp(formula(np.atleast_1d(self.age)))
        return law.mean() if self.share is None else law.inverse(np.asarray(self.share), False)
