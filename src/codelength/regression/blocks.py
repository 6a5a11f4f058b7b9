"""The sums over the rows that each step of a fit needs, a block at a time.

A row's log-likelihood depends on the coefficients only through its level. So its derivatives are
differences in that one number, whatever the family and the number of terms.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from codelength.data.rounding import Rounding
from codelength.inference.linked.model import Linked
from codelength.inference.linked.rows import Kind, OwnedRows
from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.parallel import in_parallel, quiet
from codelength.numerics.special import softplus
from codelength.regression.design import Design
from codelength.regression.piece import Piece

_ROWS = 1 << 13
_NUDGE = 2.0**-10
# Moves of the level and of the log of the spread. The first three serve for the level alone.
_STENCIL = np.array([[0, 1, -1, 0, 0, 1, -1], [0, 0, 0, 1, -1, 1, -1.0]])[..., None, None]

Sums = tuple[Floats, ...]


class Point(NamedTuple):
    """Several at once: the coefficients of these `columns`, and the log of the spread."""

    model: Linked
    columns: Ints
    coefficients: Floats
    log_spread: Floats
    """A column."""


class Block:
    """With `leverage`, its sums are those of the posterior and not of the likelihood."""

    def __init__(
        self, rows: OwnedRows, cells: OwnedRows, design: Floats, leverage: Floats | None = None
    ) -> None:
        self.rows, self.cells, self.design, self.leverage = rows, cells, design, leverage

    def _heights(
        self, model: Linked, level: Floats, log_spread: Floats, quick: bool = True
    ) -> Floats:
        heights = (self.rows if model.of_counts else self.cells).totals(
            model, level, log_spread, quick
        )
        if self.leverage is None or not model.of_counts:
            return heights
        # Jeffreys' prior: half an event for each coefficient.
        prior = level if model.link.scale == "log" else -softplus(level) - softplus(-level)
        return heights + self.leverage / 2 * prior

    def _around(self, at: Point, levels: Floats, spreads: Floats) -> tuple[Floats, Floats, Floats]:
        """The design's columns, the nudge of the level, and the heights at so many nudges."""
        design = self.design if len(at.columns) == len(self.design) else self.design[at.columns]
        # A power of 2 is added to a level without rounding.
        nudge = _NUDGE * 2.0 ** np.rint(np.log2(at.model.stride(at.log_spread)))
        level = at.coefficients @ design + nudge * levels
        return design, nudge, self._heights(at.model, level, at.log_spread + _NUDGE * spreads)

    def derivatives(self, at: Point, with_spread: bool) -> Sums:
        """The height, the slopes and minus the Hessian. The spread comes last."""
        stencil = _STENCIL if with_spread else (_STENCIL[0, :3], np.zeros(()))
        design, nudge, heights = self._around(at, *stencil)
        here, rises = heights[0], heights[1:] - heights[0]
        bends = -(rises[::2] + rises[1::2])
        slope = (rises[0] - rises[1]) @ design.T / (2 * nudge)
        bend = (design * bends[0][:, None]) @ design.T / nudge[..., None] ** 2
        if not with_spread:
            return here.sum(1), slope, bend
        size = len(design)
        whole = np.empty((len(here), size + 1, size + 1))
        whole[:, :size, :size], whole[:, size, size] = bend, bends[1].sum(1) / _NUDGE**2
        across = (bends[2] - bends[0] - bends[1]) @ design.T / (2 * nudge * _NUDGE)
        whole[:, size, :size] = whole[:, :size, size] = across
        along = (rises[2] - rises[3]).sum(1, keepdims=True) / (2 * _NUDGE)
        return here.sum(1), np.hstack([slope, along]), whole

    def skews(self, at: Point, covariance: Floats) -> Sums:
        """Times the covariance, this is how far the posterior's mean is from its mode."""
        design, nudge, heights = self._around(
            at, np.array([16, 8, -8, -16.0])[:, None, None], np.zeros(())
        )
        third = (heights[0] - heights[3] - 2 * (heights[1] - heights[2])) / (2 * (8 * nudge) ** 3)
        return ((third * ((covariance @ design) * design).sum(1)) @ design.T / 2,)

    def log_likelihood(self, at: Point) -> Sums:
        level = at.coefficients @ self.design[at.columns]
        return (self._heights(at.model, level, at.log_spread, quick=False).sum(1),)

    def products(self) -> Sums:
        used = self.rows.count("events", "running", "below", "between", "out_of") > 0
        design = self.design if used.all() else self.design[:, used]
        return (design @ design.T,)

    def with_prior(self, at: Point, covariance: Floats) -> "Block":
        """Each row that is open at one end gets its leverage's share of half a failure there."""
        kinds, low = self.cells.kinds, at.model.family.support.low
        if not at.model.of_counts and all(kind.name == "events" for kind in kinds):
            return self
        design, nudge, heights = self._around(at, _STENCIL[0, :3], np.zeros(()))
        weights = np.maximum(2 * heights[0] - heights[1] - heights[2], 0.0) / nudge**2
        leverage, added = np.minimum(weights[0] * ((covariance @ design) * design).sum(0), 1.0), []
        for kind in kinds:
            own = leverage[kind.owners]
            if kind.name == "running":
                added.append(Kind("cutoffs", kind.values, own, kind.owners).where(own > 1e-12))
            elif kind.name in ("below", "between"):
                is_open = kind.values[0] <= low if kind.name == "between" else np.True_
                uppers = np.atleast_2d(kind.values)[-1]
                added.append(
                    Kind("events", uppers, own / 2, kind.owners).where(is_open & (own > 1e-12))
                )
        return Block(self.rows, OwnedRows(kinds + added, self.rows.size), self.design, leverage)


def blocks_of(piece: Piece, design: Design, rounding: Rounding | None) -> list[Block]:
    with quiet():
        matrix = design.matrix(piece.blanked(), piece.rows.size)
    blocks = []
    for start in range(0, piece.rows.size, _ROWS):
        rows = piece.rows.span(start, start + _ROWS)
        blocks.append(
            Block(rows, rows.with_cells(rounding), matrix[:, start : start + _ROWS].copy())
        )
    return blocks


def added_up(parts: Sequence[Sums]) -> Sums:
    return tuple(np.add.reduce(each) for each in zip(*filter(None, parts), strict=True))


class Blocks(Protocol):
    """All the rows, wherever they are."""

    def total(self, sums: Callable[[Block], Sums]) -> Sums: ...

    def mapped(self, change: Callable[[Block], Block]) -> "Blocks": ...


def total_of(blocks: list[Block], sums: Callable[[Block], Sums]) -> Sums:
    return added_up(in_parallel(sums, blocks))


def each_changed(blocks: list[Block], change: Callable[[Block], Block]) -> list[Block]:
    return in_parallel(change, blocks)


class InMemory:
    def __init__(self, blocks: list[Block]) -> None:
        self._blocks = blocks

    def total(self, sums: Callable[[Block], Sums]) -> Sums:
        return total_of(self._blocks, sums)

    def mapped(self, change: Callable[[Block], Block]) -> "InMemory":
        return InMemory(each_changed(self._blocks, change))
