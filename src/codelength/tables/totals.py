"""The guard against a closing total that has no label."""

import math

import numpy as np

from codelength.errors import DataError
from codelength.tables.cells import quoted
from codelength.tables.spec import Columns


def refuse_total(block: Columns) -> None:
    """Stop at a last value that is the sum of the others and too large to be so by chance."""
    # Nobody adds up the ends of intervals, and inspections at doubling ages look like a sum.
    if block.values.dtype.kind != "f" or block.upper is not None:
        return
    # A spreadsheet's sum leaves out cells such as <5, and is never one itself.
    exact = np.ones(len(block.values), bool)
    for flags in (block.censored, block.below):
        if flags is not None:
            exact &= ~flags
    values = block.values[exact].astype(float)
    if np.count_nonzero(values) < 4 or not exact[-1]:
        return
    others, last = values[:-1], float(values[-1])
    if last.is_integer() and last < (20 if last > 2 * float(others.max()) else 100):
        return
    if math.isclose(sum(others.tolist()), last, rel_tol=1e-9) and last > others.max() * 1.001:
        raise DataError(
            f"{quoted(last)} at {block.place(-1)} is the sum of the values above it. "
            "Give --footer-rows 1 if it is a total, or --footer-rows 0 if it is data."
        )
