"""One stream of a run: its monitor, how far its input had got, and its lines."""

from dataclasses import dataclass

import numpy as np

from codelength.cli.watching.checkpoint import InputPosition
from codelength.cli.watching.feeds import NumberedValues
from codelength.cli.watching.lines import Printer
from codelength.cli.watching.plan import Plan
from codelength.data.events import DEFAULT_UNIT, in_unit, unit_of_time
from codelength.errors import BadValue, DataError
from codelength.monitor import Monitor, Readings
from codelength.numerics.arrays import Floats


@dataclass
class Stream:
    plan: Plan
    monitor: Monitor
    position: InputPosition
    printer: Printer

    @property
    def unit(self) -> str:
        """That of the gaps between events."""
        return unit_of_time(self.plan.request.unit or self.position.unit or "") or DEFAULT_UNIT

    def numbers(self, rows: NumberedValues) -> tuple[NumberedValues, Floats]:
        """What the monitor takes, and the row of each. An event stands for the gap before it."""
        plan, position = self.plan, self.position
        if rows.are_events:
            position.unit = self.unit
            if position.last_event is None:
                return rows.take(slice(1, None)), in_unit(np.diff(rows.values), self.unit)
            last = np.datetime64(position.last_event, "us")
            return rows, in_unit(np.diff(rows.values, prepend=last), self.unit)
        asked = position.last_event is not None or plan.now or plan.silence
        if asked or (plan.request.unit and rows.unit != plan.request.unit):
            raise DataError(
                "The column has numbers, but --unit, --now, --silence or the saved state "
                "calls for times. Name the column of times with --column."
            )
        if position.unit and rows.unit and rows.unit != position.unit:
            raise DataError(f"The values are in {rows.unit}, and those before in {position.unit}.")
        position.unit = rows.unit or position.unit
        return rows, rows.values

    def judge(self, judged: NumberedValues, values: Floats) -> Readings:
        if judged.are_events and (values < 0).any():
            cure = "Give the events in order, and each only once."
            raise BadValue(
                "An event is earlier than the one before it,", int((values < 0).argmax()), cure
            )
        sizes = {"trials" if self.plan.request.trials else "exposure": judged.out_of}
        return self.monitor.update_many(
            values, None if judged.are_events else judged.times, **sizes
        )

    def unseen(self, rows: NumberedValues) -> tuple[NumberedValues, int, int]:
        """A file's rows that are new; how many were read before; and how many go back in time."""
        position = self.position
        if seen := position.open_file(self.plan.file, rows.values):
            judged = rows.take(slice(seen - position.run, seen))
            self.printer.recall(judged, self.monitor.n, self.monitor.possible_starts)
            return rows.take(slice(seen, None)), seen, 0
        if old := position.overlap(rows.clock):
            position.pass_over(rows.values[:old])
        return rows.take(slice(old, None)), 0, old
