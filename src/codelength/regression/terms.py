"""Terms such as `log(volts)`. Their text is only ever matched, and never run."""

import re
from collections.abc import Callable, Collection, Hashable
from typing import NamedTuple

import numpy as np

from codelength.data.columns import refuse
from codelength.data.groups import Groups
from codelength.errors import BadValue, DataError
from codelength.formatting import listing
from codelength.numerics.arrays import Floats
from codelength.regression.covariates import Covariate, as_labels

# Kelvins in an electronvolt, so that the coefficient is the activation energy.
_KELVINS, _FREEZING = 11604.518, 273.15


class Form(NamedTuple):
    of: Callable[[Floats], Floats]
    above: float = -np.inf
    """The covariate must be above this."""


def _arrhenius(celsius: Floats) -> Floats:
    return _KELVINS / (celsius + _FREEZING)


FORMS = {
    "": Form(np.asarray),
    "log": Form(np.log, 0.0),
    "sqrt": Form(np.sqrt, -1e-300),
    "square": Form(np.square),
    "inverse": Form(np.reciprocal, 0.0),
    "arrhenius": Form(_arrhenius, -_FREEZING),
}


class Term(NamedTuple):
    covariate: str
    form: str = ""
    """One of `FORMS`, or `factor` for numbers that are labels."""
    levels: tuple[Hashable, ...] | None = None
    """Of labels. Each but the first has a column."""

    @classmethod
    def parse(cls, text: str, names: Collection[str] | None) -> "Term":
        """Without the covariates' `names`, any will do."""
        if not isinstance(text, str):
            raise ValueError(f"A term is text, such as 'log(volts)', not {text!r}.")
        found = re.fullmatch(r"(\w+)\((.+)\)", text.strip(), re.DOTALL)
        if found and found[1].lower() in (*FORMS, "factor") and text not in (names or ()):
            term = cls(found[2].strip(), found[1].lower())
        else:
            term = cls(text if text in (names or ()) else text.strip())
        if names is not None and term.covariate not in names:
            raise DataError(
                f"Cannot read the term {text!r}. Write one of {', '.join(list(names)[:60])}, "
                f"alone or in {listing([f'{form}()' for form in (*FORMS, 'factor')][1:])}."
            )
        return term

    @property
    def name(self) -> str:
        return f"{self.form}({self.covariate})" if self.form else self.covariate

    @property
    def column_names(self) -> list[str]:
        if self.levels is None:
            return [self.name]
        return [f"{self.covariate}={level}" for level in self.levels[1:]]

    def check(self, column: Covariate) -> None:
        """Name the first row that it has no value for. A missing one passes."""
        if self.form == "factor" or (isinstance(column, Groups) and not self.form):
            return
        if isinstance(column, Groups):
            raise DataError(
                f"The term {self.name} needs numbers, and {self.covariate!r} has labels."
            )
        form, name = FORMS[self.form], repr(self.covariate)
        bad = (column <= form.above) | (np.abs(column) > 1e100)
        least = f" above {form.above:g}" * (form.above > -np.inf and self.form != "sqrt")
        refuse(
            bad,
            column,
            f"The covariate {name} is {{}}",
            f"The term {self.name} needs a finite number{least}.",
        )

    def columns(self, column: Covariate) -> Floats:
        """Of shape (columns, rows). A missing value gives NaN, or the first level."""
        if self.levels is None:
            if isinstance(column, Groups):
                raise DataError(f"The covariate {self.covariate!r} takes numbers, not labels.")
            return FORMS[self.form].of(column)[None]
        labels, codes = as_labels(column)
        places = {level: at for at, level in enumerate(self.levels)}
        places = {str(level): at for level, at in places.items()} | places
        found = np.array([*(places.get(label, -1) for label in labels), 0])[codes]
        if (found < 0).any():
            row, seen = int(found.argmin()), listing([repr(level) for level in self.levels[:20]])
            what = f"The covariate {self.covariate!r} has the unseen level {labels[codes[row]]!r}"
            raise BadValue(what, row, f"The data had {seen}. For new groups, see pool in predict.")
        return np.where(found == np.arange(1, len(self.levels))[:, None], 1.0, 0.0)
