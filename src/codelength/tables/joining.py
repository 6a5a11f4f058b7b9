"""Blocks of rows into whole columns."""

from dataclasses import replace
from typing import Any

import numpy as np

from codelength.data.groups import Groups
from codelength.errors import DataError
from codelength.tables.spec import Array, Columns

_ARRAYS: tuple[str, ...] = (
    "values",
    "rows",
    "censored",
    "below",
    "removed",
    "upper",
    "entry",
    "weights",
)
_ARRAYS += ("exposure", "trials", "by_codes", "times")


def joined_field(blocks: list[Columns], field: str) -> Array | None:
    """One array of all the blocks, if any has it."""
    parts: list[Array | None] = [getattr(block, field) for block in blocks]
    if len(parts) == 1 or all(part is None for part in parts):
        return parts[0]
    # Only the blocks that hold a mark have flags for it.
    return np.concatenate(
        [
            np.zeros(len(block.values), bool) if part is None else part
            for part, block in zip(parts, blocks, strict=True)
        ]
    )


def joined_covariates(blocks: list[Columns]) -> dict[str, Array | Groups]:
    def whole(name: str) -> Array | Groups:
        parts = [block.covariates[name] for block in blocks]
        labelled = [part for part in parts if isinstance(part, Groups)]
        if not labelled:
            return np.concatenate(list(map(np.asarray, parts)))
        if len(labelled) < len(parts):
            raise DataError(f"Column {name!r} has numbers in one file, and labels in another.")
        labels, places = Groups.of_labels([label for part in labelled for label in part.labels])
        each = np.split(places, np.cumsum([len(part.labels) for part in labelled]))
        codes = [np.append(own, -1)[part.codes] for own, part in zip(each, labelled, strict=False)]
        return Groups.sorting(labels, np.concatenate(codes))

    return {name: whole(name) for name in blocks[0].covariates}


def joined(blocks: list[Columns]) -> Columns:
    """The blocks of one file as one."""
    arrays: dict[str, Any] = {field: joined_field(blocks, field) for field in _ARRAYS}
    arrays["covariates"] = joined_covariates(blocks)
    notes = tuple(note for block in blocks for note in block.notes)
    return replace(blocks[-1], **arrays, skipped=sum(b.skipped for b in blocks), notes=notes)
