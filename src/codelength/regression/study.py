"""What a regression's results keep of its data."""

from typing import NamedTuple

import numpy as np

from codelength.data.rounding import Rounding
from codelength.formatting import counted, number, omission
from codelength.numerics.arrays import Floats, Ints
from codelength.regression.fits import Fitter
from codelength.regression.piece import Outline, Piece


class Study(NamedTuple):
    """`some` has all the rows or, of more than a few thousand, a random selection."""

    fitter: Fitter
    some: Piece
    outline: Outline
    rounding: Rounding | None

    @property
    def counts(self) -> dict[str, int]:
        n, censored, _, omitted = np.rint(self.outline.counts).astype(int).tolist()
        return {"n": n, "censored": censored, "omitted": omitted}

    @property
    def subject(self) -> str:
        counts, data = self.counts, self.some.sample
        if data.out_of:
            return f"{counted(counts['n'], 'count')} with their {data.out_of}"
        details = [f"{counts['censored']:,} still running"] * bool(counts["censored"])
        details += [f"in {data.unit}"] * bool(data.unit)
        noun = "unit" if counts["censored"] else "value"
        return counted(counts["n"], noun) + f" ({', '.join(details)})" * bool(details)

    def sentences(self, continuous: bool) -> list[str]:
        step = number(self.rounding.step[0]) if self.rounding and continuous else ""
        rounded = f"The fit allows for values rounded to the nearest {step}."
        return [rounded] * bool(step) + omission(self.counts["omitted"])

    def wild_covariates(self) -> list[str]:
        """Where one row has most of a covariate's spread, and so decides its coefficient alone."""
        sentences = []
        for name, (least, greatest, levels) in self.outline.ranges.items():
            values = np.sort(self.some.covariates[name]) if levels is None else np.empty(0)
            if len(values) > 20 and values[-2] > values[1]:
                middle, inner = np.median(values), values[1:-1]
                far = max(least, greatest, key=lambda end: abs(end - middle))
                if (far - middle) ** 2 > 10 * self.outline.counts[0] * inner.var():
                    sentences.append(
                        f"One row has {name} {number(far)}, so far from the rest "
                        "that it can hide an effect. Check it."
                    )
        return sentences

    def leverages(self, matrix: Floats, columns: Ints) -> Floats:
        """How far each row of a design lies from the data's middle, allowing for correlation."""
        rows = matrix[columns]
        leverages: Floats = (
            np.linalg.solve(self.fitter.products[np.ix_(columns, columns)], rows) * rows
        ).sum(0)
        return leverages
