"""Group labels, as sorted distinct labels and a code for each row."""

import math
import re
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from codelength.data.columns import as_column, is_missing, readable
from codelength.errors import DataError
from codelength.numerics.arrays import Ints

MOST_GROUPS = 1_000_000
_NUMBER, _DIGITS = re.compile(r"-?[0-9]+(\.[0-9]+)?"), re.compile("[0-9]+")


class Groups(NamedTuple):
    """`codes` index into `labels`; a missing label has the code −1."""

    labels: list[Any]
    codes: Ints

    @classmethod
    def sorting(cls, labels: Sequence[Hashable], codes: Ints) -> "Groups":
        """From distinct labels in any order. Labels that no row has are dropped."""
        used = np.bincount(codes + 1, minlength=len(labels) + 1)[1:] > 0
        present = np.flatnonzero(used).tolist()
        if not isinstance(labels, range):
            present = [at for at in present if not is_missing(labels[at])]
        if len(present) > MOST_GROUPS:
            raise DataError(
                f"There are {len(present):,} groups, past the limit of {MOST_GROUPS:,}. "
                "Check that the groups are not named by a row identifier."
            )
        if not isinstance(labels, range):
            present = _in_order(labels, present)
        recode = np.full(len(labels) + 1, -1)
        recode[present] = np.arange(len(present))
        return cls([labels[at] for at in present], recode[codes])

    @classmethod
    def of_labels(cls, labels: Sequence[Hashable]) -> "Groups":
        try:
            seen = {label: code for code, label in enumerate(dict.fromkeys(labels))}
        except TypeError as error:
            raise DataError(f"by must hold labels such as text or numbers: {error}.") from None
        codes = np.fromiter(map(seen.__getitem__, labels), np.int64, len(labels))
        return cls.sorting(list(seen), codes)

    def order(self) -> Ints | None:
        """The rows in order of group, keeping their order within one; None if they already are."""
        if (self.codes[1:] >= self.codes[:-1]).all():
            return None
        # NumPy sorts 16-bit keys by radix.
        keys = self.codes.astype(np.uint16) if len(self.labels) < 2**16 - 1 else self.codes
        return np.argsort(keys, kind="stable")

    def rows(self) -> Iterator[tuple[Any, Ints]]:
        """Each label with its rows, in their order. Those with no label are left out."""
        order = self._replace(codes=self.codes + 1).order()
        ends = np.cumsum(np.bincount(self.codes + 1, minlength=len(self.labels) + 1))
        parts = np.split(np.arange(len(self.codes)) if order is None else order, ends[:-1])[1:]
        return zip(self.labels, parts, strict=False)


def _in_order(labels: Sequence[Any], places: list[int]) -> list[int]:
    if not all(isinstance(labels[at], str) for at in places):
        try:
            return sorted(places, key=labels.__getitem__)
        except TypeError:
            return sorted(places, key=lambda at: (type(labels[at]).__name__, str(labels[at])))
    return sorted(places, key=lambda at: natural_key(labels[at]))


def natural_key(label: str) -> tuple[float, str, str]:
    """Numbers by size, and then text without regard to case, with PN-2 before PN-10."""
    if _NUMBER.fullmatch(label):
        return float(label), "", label
    return math.inf, _DIGITS.sub(lambda run: run[0].zfill(20), label.casefold()), label


def as_groups(by: Any, length: int) -> Groups:
    if isinstance(by, Groups):
        return by
    if isinstance(by, list | tuple) and by and isinstance(by[0], tuple):
        by = np.fromiter(by, object, len(by))
    if isinstance(by, str):
        raise DataError(f"by takes a label for each value, such as frame[{by!r}], not a name.")
    column = as_column(by, "by", length, exact=True)
    if column.dtype.kind not in "iufbmM":
        return Groups.of_labels(column.tolist())
    if column.dtype.kind in "iu" and length and int(column.max()) - int(column.min()) < length:
        least = int(column.min())
        codes = (
            column.astype(np.int64) - least
            if column.itemsize < 8
            else (column - least).astype(np.int64)
        )
        return Groups.sorting(range(least, int(column.max()) + 1), codes)
    distinct, codes = np.unique(readable(column), return_inverse=True)
    return Groups.sorting(distinct.tolist(), codes)
