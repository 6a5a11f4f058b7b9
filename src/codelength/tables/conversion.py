"""From a table's cells to checked columns."""

from contextlib import suppress

import numpy as np

from codelength.data.groups import Groups
from codelength.numerics.arrays import Bools
from codelength.tables.cells import ABOVE, BELOW, quoted
from codelength.tables.choice import COVARIATE, failure_mode, readers_for
from codelength.tables.flags import REMOVED, Flags, ModeFlags
from codelength.tables.readers import BadCell, Labels, Meaning, Sides
from codelength.tables.service import Service, not_known
from codelength.tables.spec import Array, Columns, Request
from codelength.tables.table import Block, distinct
from codelength.tables.view import View


class Conversion:
    """Converts blocks that have a column for each role, in the order of `roles`."""

    def __init__(self, view: View, roles: dict[str, int], request: Request, labels: Labels) -> None:
        self.names = {role: view.names[at] for role, at in roles.items()}
        self.request, self.labels = request, labels
        self.readers = readers_for(view, roles, request, labels)
        self.mode = (failure_mode(view.names, request) or (None, None))[1]
        self.service = Service(view, request, self.readers["column"]) if "end" in roles else None

    def _read(self, role: str, block: Block, marks: bool = False) -> tuple[Array, Sides | None]:
        column = block.columns[list(self.names).index(role)]
        try:
            return self.readers[role].read_all(column, marks)
        except BadCell as problem:
            raise problem.at(block, column, self.names[role]) from None

    def _refuse(self, role: str, block: Block, bad: Bools, why: str) -> None:
        if bad.any():
            problem = BadCell(why)
            problem.index = int(bad.argmax())
            raise problem.at(block, block.columns[list(self.names).index(role)], self.names[role])

    def _beyond(
        self, side: int, block: Block, read: dict[str, Array], sides: Sides | None, missing: Bools
    ) -> Bools | None:
        """The rows that a mark or a flag puts on this side of their value, if either is there."""
        marked = None if sides is None or side not in sides else sides == side
        for role, flags in read.items():
            if not (isinstance(reader := self.readers[role], Flags) and reader.side == side):
                continue
            # A mark speaks for itself, so the flag beside it may be left out.
            needed = ~missing if sides is None else ~missing & (sides == 0)
            self._refuse(role, block, np.isnan(flags) & needed, reader.unreadable)
            flagged: Bools = flags >= 1
            if marked is not None:
                name = quoted(self.names[role])
                problem = f"contradicts its flag in column {name}. Correct one of them."
                self._refuse("column", block, marked & (flags == 0), problem)
                flagged |= marked
            return flagged
        return marked

    def _weight_of(self, skipped: Block) -> int:
        """A row whose weight is of no use counts once."""
        if "weights" not in self.names:
            return len(skipped.rows)
        cells, codes = distinct(skipped.columns[list(self.names).index("weights")])
        read: list[Meaning] = [1.0] * len(cells)
        for code, cell in enumerate(cells):
            with suppress(BadCell):
                read[code] = self.readers["weights"].read(cell)
        weights = np.array(read, float)
        return int(np.where((weights >= 0) & (weights < 2**40), weights, 1)[codes].sum())

    def _ages(
        self, service: Service, block: Block, read: dict[str, Array]
    ) -> tuple[Array, Bools, Bools]:
        """A flag beside an end says whether that was a failure, or a removal."""
        starts, ends = read["column"], read["end"]
        self._refuse("end", block, ends < starts, "is before the start. Correct one of them.")
        vague = not_known(
            block.columns[list(self.names).index("end")], ends, self.readers["end"].missing_words
        )
        cure = (
            "may be a failure. Give its date or, if the unit is running, empty it or use --missing."
        )
        self._refuse("end", block, vague, cure)
        if service.as_of is None:
            cure = "has no end. If the unit is still running, give --as-of DATE, or --as-of today."
            self._refuse("end", block, np.isnat(ends), cure)
        ages, running = service.ages(starts, ends)
        censored = running
        for role in read.keys() & {"event", "censored"}:
            reader, flags = self.readers[role], read[role]
            self._refuse(
                role, block, np.isnat(ends) & (flags == 0), "says failed, but has no end date."
            )
            if isinstance(reader, ModeFlags):
                service.without_mode += int(((flags == 1) & ~running).sum())
            else:
                self._refuse(role, block, np.isnan(flags) & ~running, reader.unreadable)
            censored = running | (flags >= 1)
        return ages, censored, censored & ~running

    def _covariate(self, role: str, read: dict[str, Array]) -> Array | Groups:
        reader = self.readers[role]
        return (
            Groups(reader.labels.copy(), read[role]) if isinstance(reader, Labels) else read[role]
        )

    def columns(self, block: Block) -> Columns:
        values, sides = self._read("column", block, self.request.marks and not self.service)
        if self.service and not (started := self.service.started(values)).all():
            block, values = block.take(np.flatnonzero(started)), values[started]
        read, missing, skipped = {"column": values}, np.isnan(values), 0
        if "upper" in self.names:
            read["upper"], _ = self._read("upper", block)
            missing &= np.isnan(read["upper"])
        if self.request.missing == "skip" and missing.any():
            # The other cells of these rows need not be readable.
            skipped, keep = (
                self._weight_of(block.take(np.flatnonzero(missing))),
                np.flatnonzero(~missing),
            )
            block, missing, sides = (
                block.take(keep),
                missing[keep],
                None if sides is None else sides[keep],
            )
            read = {role: column[keep] for role, column in read.items()}
        read |= {role: self._read(role, block)[0] for role in self.names if role not in read}
        if "entry" in read:
            problem = "is not an age at entry. Give 0 for a unit that was observed from new."
            self._refuse("entry", block, np.isnan(read["entry"]) & ~missing, problem)
        weights = np.asarray(read["weights"], np.float64) if "weights" in read else None
        if weights is not None:
            problem = "is not a weight. Give a frequency of 0 or more."
            self._refuse("weights", block, ~(weights >= 0) & ~missing, problem)
        unit: str | None
        running: Bools | None
        removed: Bools | None
        if self.service:
            name, unit, (values, running, removed) = (
                "age",
                self.service.unit,
                self._ages(self.service, block, read),
            )
        else:
            name, unit, values = self.names["column"], self.readers["column"].unit, read["column"]
            running = self._beyond(ABOVE, block, read, sides, missing)
            removed = read["event"] == REMOVED if "event" in read else None
        return Columns(
            name=name,
            mode=self.mode,
            values=values,
            rows=block.rows,
            unit=unit,
            censored=running,
            removed=removed,
            below=self._beyond(BELOW, block, read, sides, missing),
            upper=read.get("upper"),
            entry=read.get("entry"),
            weights=weights,
            exposure=read.get("exposure"),
            trials=read.get("trials"),
            by_codes=np.asarray(read["by"], np.int64) if "by" in read else None,
            by_labels=self.labels.labels.copy() if "by" in read else None,
            times=read.get("time"),
            covariates={
                name: self._covariate(COVARIATE + name, read) for name in self.request.covariates
            },
            skipped=skipped,
        )
