"""Counts that are each out of some exposure, or some number of trials."""

from numbers import Real
from typing import Literal

import numpy as np

from codelength.data.columns import Column, UserColumn, as_numbers, refuse
from codelength.errors import DataError
from codelength.numerics.arrays import Floats
from codelength.numerics.interval_sketch import FINE, sketch_pairs

OutOf = Literal["exposure", "trials"]
_LARGEST = 1e100


def given_sizes(exposure: UserColumn, trials: UserColumn) -> tuple[OutOf | None, UserColumn]:
    if exposure is not None and trials is not None:
        raise DataError("Give exposure or trials, not both.")
    return (
        ("trials", trials)
        if trials is not None
        else (None if exposure is None else "exposure", exposure)
    )


def checked_sizes(sizes: UserColumn, name: OutOf, length: int | None = None) -> Floats:
    """NaN where one is missing. One number serves every row."""
    sizes = np.full(length or 1, sizes) if isinstance(sizes, Real) else sizes
    out_of, whole = as_numbers(sizes, name, length).astype(float), name == "trials"
    bad = (out_of < 0) | (out_of >= _LARGEST) | (whole & (out_of > np.floor(out_of)))
    refuse(bad, out_of, name + " is {}", f"Give {'whole' if whole else 'finite'} numbers from 0.")
    return out_of


def check_counts(counts: Column, sizes: Floats, name: OutOf) -> None:
    bad = (counts < 0) | (counts > np.floor(counts))
    refuse(bad, counts, "The count is {}", f"With {name}, give whole numbers from 0.")
    bad = counts > (sizes if name == "trials" else np.where(sizes == 0, 0, np.inf))
    refuse(
        bad, counts, f"The count {{}} is more than its {name} could give", "Correct one of them."
    )


def sketch_counts(
    pairs: Floats, weights: Floats | None, fineness: float = FINE, exact_up_to: int | None = None
) -> tuple[Floats, Floats]:
    """Stand-ins for counts and their sizes, with the same total of each."""
    weights = np.ones(pairs.shape[1]) if weights is None else weights
    rates = pairs[0] / pairs[1]
    kept, counted, stand_ins = sketch_pairs(pairs, rates, pairs[1], weights, fineness, exact_up_to)
    if not stand_ins.size:
        return kept, counted
    rates, sizes, shares = stand_ins
    counts = np.clip(rates, 0.0, None) * sizes
    left = np.maximum(pairs @ weights - kept @ counted, 0.0)
    counts, sizes = (
        each * (total / (each @ shares or 1.0))
        for each, total in zip((counts, sizes), left, strict=True)
    )
    if (pairs[0] <= pairs[1]).all():
        counts = np.minimum(counts, sizes)
    return np.hstack([[counts, sizes], kept]), np.append(shares, counted)
