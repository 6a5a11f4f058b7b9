"""The guard against a closing total that has no label."""

import math

import numpy as np

from codelength.errors import DataError
from codelength.tables.cells import quoted
from codelength.tables.spec import Columns


class TotalGuard:
    """Stops at a last value that is the sum of the others and too large to be so by chance."""

    def __init__(self) -> None:
        self.total, self.greatest, self.count = 0.0, -math.inf, 0

    def see(self, block: Columns, is_last: bool) -> None:
        # Nobody adds up the ends of intervals, and inspections at doubling ages look like a sum.
        if block.values.dtype.kind != "f" or block.upper is not None or not len(block.values):
            return
        # A spreadsheet's sum leaves out cells such as <5, and is never one itself.
        values = np.asarray(block.values, float)
        for flags in (block.censored, block.below):
            values = values if flags is None else np.where(flags, np.nan, values)
        others, last = values[: len(values) - is_last], float(values[-1])
        with np.errstate(over="ignore", invalid="ignore"):
            total = others.sum()
            self.total += float(total if total == total else np.nansum(others))
        self.greatest = float(np.fmax.reduce(others, initial=self.greatest))
        if self.count < 3:
            self.count += int(np.count_nonzero(np.abs(others) > 0))
        if not is_last or self.count < 3:
            return
        if last.is_integer() and last < (20 if last > 2 * self.greatest else 100):
            return
        if math.isclose(self.total, last, rel_tol=1e-9) and last > self.greatest * 1.001:
            raise DataError(
                f"{quoted(last)} at {block.place(-1)} is the sum of the values above it. "
                "Give --footer-rows 1 if it is a total, or --footer-rows 0 if it is data."
            )
