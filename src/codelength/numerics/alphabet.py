"""The NML normaliser of a finite alphabet."""

import math

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.special import factorial_volume


def alphabet_regret(n: Floats, categories: int) -> Floats:
    """log Σ L̂(y) over all sequences of n symbols, for n ≥ 1.

    For two symbols the sum is e^n·n^(−n)·Γ(n + 1, n). Kontkanen and Myllymäki's recurrence,
    C(K + 2) = C(K + 1) + (n/K)·C(K), then runs on the ratios of successive sums.
    """
    if categories == 1:
        return np.zeros_like(n)
    sizes, places = np.unique(n, return_inverse=True)
    binary = factorial_volume(sizes) + np.log(special.gammaincc(sizes + 1, sizes))
    totals = binary.copy()
    for at, size in enumerate(sizes.tolist() if categories > 2 else ()):
        ratio, logs = math.exp(binary[at]), [binary[at]]
        for k in range(1, categories - 1):
            excess = size / (k * ratio)
            ratio = 1 + excess
            logs.append(math.log1p(excess))
        totals[at] = math.fsum(logs)
    at_each_size: Floats = totals[places].reshape(np.shape(n))
    return at_each_size
