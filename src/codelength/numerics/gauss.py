"""The four weighted points that have the same first eight moments as a distribution."""

import numpy as np

from codelength.numerics.arrays import Floats

NODES = 4


def gauss_rule(moments: Floats) -> tuple[Floats, Floats]:
    """Nodes and weights of shape (rules, 4), from moments 0 to 7 of shape (8, rules)."""
    nodes, vectors = np.linalg.eigh(_jacobi_matrices(moments))
    return nodes, vectors[:, 0, :] ** 2


def weights_at(nodes: Floats, moments: Floats) -> Floats:
    """The weights that give moments 0 to 3 at any four distinct nodes, by Lagrange's formula."""
    a, b, c = (np.roll(nodes, turn, 1) for turn in (1, 2, 3))
    _, first, second, third = moments[:NODES, :, None]
    mean = third - (a + b + c) * second + (a * b + b * c + c * a) * first - a * b * c
    weights: Floats = mean / ((nodes - a) * (nodes - b) * (nodes - c))
    return weights


def _jacobi_matrices(moments: Floats) -> Floats:
    """Chebyshev's recurrence. It stops where a distribution has too few distinct values."""
    matrices = np.zeros((moments.shape[1], NODES, NODES))
    alive = np.ones(moments.shape[1], dtype=bool)
    earlier, current = np.zeros_like(moments), moments
    diagonal, coupling = moments[1], np.zeros(moments.shape[1])
    matrices[:, 0, 0] = diagonal
    for k in range(1, NODES):
        following = np.roll(current, -1, axis=0) - diagonal * current - coupling * earlier
        alive &= following[k] > 1e-13
        coupling = np.where(alive, following[k] / current[k - 1], 0.0)
        diagonal = np.where(alive, following[k + 1] / following[k] - current[k] / current[k - 1], 0)
        matrices[:, k, k] = diagonal
        matrices[:, k, k - 1] = np.sqrt(coupling)
        earlier, current = current, following
    return matrices
