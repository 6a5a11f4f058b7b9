"""Blocks of rows into whole columns."""

from dataclasses import replace
from typing import Any

import numpy as np

from codelength.data.groups import Groups
from codelength.errors import DataError
from codelength.tables.spec import Array, Columns

# What each array of `Columns` holds for a row that says nothing. None becomes NaN or NaT.
_BLANKS = {
    "values": None,
    "rows": -1,
    "censored": False,
    "below": False,
    "removed": False,
    "upper": None,
    "entry": None,
    "weights": 1,
    "exposure": None,
    "trials": None,
    "by_codes": -1,
    "times": None,
}


def joined_field(blocks: list[Columns], field: str, blanks: int = 0) -> Array | None:
    """One array of all the blocks, if any has it, and then so many blank rows."""
    parts: list[Array | None] = [getattr(block, field) for block in blocks]
    known = next((part for part in parts if part is not None), None)
    if known is None or (len(parts) == 1 and not blanks):
        return known
    # Only the blocks that hold a mark have flags for it.
    sizes = [*(len(block.values) for block in blocks), blanks]
    return np.concatenate(
        [
            np.full(size, _BLANKS[field], known.dtype) if part is None else part
            for part, size in zip([*parts, None], sizes, strict=True)
        ]
    )


def joined_covariates(blocks: list[Columns], blanks: int = 0) -> dict[str, Array | Groups]:
    def whole(name: str) -> Array | Groups:
        parts = [block.covariates[name] for block in blocks]
        labelled = [part for part in parts if isinstance(part, Groups)]
        if not labelled:
            return np.concatenate([*map(np.asarray, parts), np.full(blanks, np.nan)])
        if len(labelled) < len(parts):
            raise DataError(f"Column {name!r} has numbers in one file, and labels in another.")
        labels, places = Groups.of_labels([label for part in labelled for label in part.labels])
        each = np.split(places, np.cumsum([len(part.labels) for part in labelled]))
        codes = [np.append(own, -1)[part.codes] for own, part in zip(each, labelled, strict=False)]
        return Groups.sorting(labels, np.concatenate([*codes, np.full(blanks, -1)]))

    return {name: whole(name) for name in blocks[0].covariates}


def joined(blocks: list[Columns]) -> Columns:
    """The blocks of one file as one."""
    arrays: dict[str, Any] = {field: joined_field(blocks, field) for field in _BLANKS}
    arrays["covariates"] = joined_covariates(blocks)
    notes = tuple(note for block in blocks for note in block.notes)
    return replace(blocks[-1], **arrays, skipped=sum(b.skipped for b in blocks), notes=notes)
