"""Saved summaries as the input of a command."""

import os
import re
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

import numpy as np

from codelength.cli.output import note
from codelength.data.summary import storage
from codelength.data.summary.contents import digest
from codelength.errors import DataError
from codelength.summary import Summary
from codelength.tables.cells import folded
from codelength.tables.opening import standard_input


def is_summary(name: str) -> bool:
    """A .json file may also be JSON Lines, as k6 writes."""
    if name == "-":
        start = standard_input().peek(4096)
    elif name.lower().endswith(".json") and os.path.isfile(name):
        with open(name, "rb") as file:
            start = file.read(1 << 16)
        if not re.search(rb"\}\s*\n\s*\{|^\s*\[", start):
            return True
    else:
        return False
    return start.startswith(b"{") and storage.FORMAT.encode() in start[:4096]


def open_summary(name: str) -> Summary:
    try:
        if name == "-":
            return Summary.from_json(standard_input().read(storage.MOST_BYTES + 1))
        storage.check_size(os.path.getsize(name))
        return Summary.from_json(Path(name).read_bytes())
    except DataError as error:
        raise DataError(f"In {name!r}: {error}") from None


def source_of(name: str, options: object, where: tuple[str, ...]) -> str:
    """A digest of a table's ends, size and column; and then one of any conditions on its rows."""
    with open(name, "rb") as file:
        start, size = file.read(1 << 16), file.seek(0, os.SEEK_END)
        file.seek(max(size - (1 << 16), 0))
        whole = digest(start, file.read(), repr((size, options)).encode())
    return f"{whole}:{digest(repr(sorted(where)).encode())}" if where else whole


def with_sources(summary: Summary, sources: Iterable[str] = ()) -> Summary:
    """A summary that comes from no file is known by its own contents."""
    contents = summary.contents
    known = sorted({*contents.sources, *sources})
    if not known and summary.n:
        arrays = [*contents.tally, *(np.sort(rows.values) for rows in contents.rows if rows)]
        known = [digest(repr(contents.labels).encode(), *(array.tobytes() for array in arrays))]
    return Summary(contents._replace(sources=tuple(known)))


def refuse_overlap(parts: Sequence[Summary]) -> None:
    sources = [source for part in parts for source in part.contents.sources]
    wholes = {source.partition(":")[0] for source in sources if ":" in source}
    if len(set(sources)) < len(sources) or not wholes.isdisjoint(sources):
        raise DataError(
            "Two of the inputs hold the same rows, which would count twice. "
            "Keep a total apart from the files and summaries that it was made from."
        )


def with_one_spelling(parts: Sequence[Summary]) -> list[Summary]:
    """Labels that would be one group in one file are so across summaries too."""
    spellings: dict[Hashable, Hashable] = {}
    alike, changed = [], False
    for part in parts:
        labels = part.labels or [] if len(parts) > 1 else []
        keys = [folded(label) if isinstance(label, str) else label for label in labels]
        # A summary that keeps such labels apart was made to.
        if len(set(keys)) == len(keys):
            respelt = list(map(spellings.setdefault, keys, labels))
            if respelt != labels:
                part, changed = Summary(part.contents._replace(labels=respelt)), True
        alike.append(part)
    if changed:
        note("Labels that differ only in case or spaces are one group. --exact-labels parts them.")
    return alike
