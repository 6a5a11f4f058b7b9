"""One run of the command, from its first value to its last save."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from codelength.cli.output import draw, note
from codelength.cli.watching import checkpoint
from codelength.cli.watching.feeds import BATCH_ROWS, NumberedValues, Pipe, is_pipe, read_file
from codelength.cli.watching.lines import Printer, time_text
from codelength.cli.watching.plan import Plan
from codelength.data.events import DEFAULT_UNIT, SECONDS, in_unit, unit_of_time
from codelength.errors import BadValue, DataError
from codelength.families import Family, resolve
from codelength.formatting import counted, omission
from codelength.monitor import Monitor, Readings
from codelength.monitor.choosing import choose_family
from codelength.numerics.arrays import Floats
from codelength.tables import Request

# With no family and no training file, this many values at the top of a file pick the family.
OPENING_VALUES = 100


def watch(plan: Plan) -> None:
    piped = is_pipe(plan.file)
    plan.check(piped)
    session = Session(plan)
    if piped:
        session.follow()
    else:
        session.go_through(*read_file(plan.file, session.request, plan.source))


class Session:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.printer = plan, Printer(plan.every_reading, plan.outliers, plan.json)
        self.continuous = plan.family == "continuous"
        self.monitor: Monitor | None = None
        self.position = checkpoint.InputPosition()
        self.now = plan.moment()
        self.signal = self.values = self.alarms = self.outliers = self.skipped = 0
        self.saved_at, self.unsaved = -math.inf, True
        if plan.state and plan.state.exists():
            self._resume(plan.state)
        elif plan.family and not self.continuous:
            self.monitor = self._new(plan.family)
        self.unit = unit_of_time(plan.request.unit or self.position.unit or "") or DEFAULT_UNIT
        if plan.train and self.monitor and self.monitor.n:
            note("The saved monitor carries on, so --train is not needed.")
        elif plan.train:
            self._train(plan.train)

    @property
    def request(self) -> Request:
        """Later values are converted to the unit of those before."""
        return replace(self.plan.request, unit=self.plan.request.unit or self.position.unit)

    def _new(self, family: Family | str) -> Monitor:
        every = self.plan.false_alarm_every
        return Monitor(family) if every is None else Monitor(family, false_alarm_every=every)

    def _choose(self, past: Floats, to_come: Floats | None = None) -> Family:
        continuous = self.continuous or self.position.unit in SECONDS
        return choose_family(past, continuous=continuous, to_come=to_come)

    def _resume(self, path: Path) -> None:
        plan = self.plan
        self.monitor, self.position = checkpoint.load(path)
        if self.continuous:
            family = plan.family if self.monitor.family.support.discrete else None
        else:
            family = plan.family and resolve(plan.family).name
        for option, given, saved in (
            ("--family", family, self.monitor.family.name),
            ("--false-alarm-every", plan.false_alarm_every, self.monitor.false_alarm_every),
            ("--unit", plan.request.unit, self.position.unit),
        ):
            if None not in (given, saved) and given != saved:
                raise ValueError(
                    f"{path} was saved with {option} {saved}, not {given}. "
                    "Leave the option out, or give another state file."
                )

    def _train(self, name: str) -> None:
        try:
            rows, _, skipped = read_file(name, replace(self.request, time=None), self.plan.source)
            rows, values = self._numbers(rows)
            if self.monitor is None:
                self.monitor = self._new(self._choose(values))
            try:
                changes = self.monitor.update_many(values).changes
            except BadValue as error:
                raise DataError(error.at(rows.where(error.index))) from None
        except DataError as error:
            raise DataError(f"In {name!r}: {error}") from None
        sentences = [f"Trained on {counted(len(values), 'value')} as {self.monitor.family.name}."]
        if changes:
            sentences.append(
                f"They changed, so the model starts at {rows.where(changes[-1].start)}."
            )
        note(" ".join(sentences + omission(skipped)))

    def _numbers(self, rows: NumberedValues) -> tuple[NumberedValues, Floats]:
        """What the monitor takes, and the row of each. An event stands for the gap before it."""
        if not rows.are_events:
            asked = self.position.last_event is not None or self.now or self.plan.silence
            if asked or (self.plan.request.unit and rows.unit != self.plan.request.unit):
                raise DataError(
                    "The column has numbers, but --unit, --now, --silence or the saved state "
                    "calls for times. Name the column of times with --column."
                )
            if self.position.unit and rows.unit and rows.unit != self.position.unit:
                raise DataError(
                    f"The values are in {rows.unit}, and those before in {self.position.unit}."
                )
            self.position.unit = rows.unit or self.position.unit
            return rows, rows.values
        self.position.unit = self.unit
        if self.position.last_event is None:
            return rows.take(slice(1, None)), in_unit(np.diff(rows.values), self.unit)
        last = np.datetime64(self.position.last_event, "us")
        return rows, in_unit(np.diff(rows.values, prepend=last), self.unit)

    def _take(self, rows: NumberedValues) -> Readings:
        """Judge and print. At a bad value, those before it count all the same."""
        assert self.monitor
        judged, values = self._numbers(rows)
        try:
            if rows.are_events and (values < 0).any():
                cure = "Give the events in order, and each only once."
                what = "An event is earlier than the one before it,"
                raise BadValue(what, int((values < 0).argmax()), cure)
            readings = self.monitor.update_many(values)
        except BadValue as error:
            self._take(rows.take(slice(error.index + len(rows.values) - len(values))))
            message, value = error.at(judged.where(error.index)), values[error.index]
            if self.monitor.family.support.discrete and np.isfinite(value) and value % 1:
                message += " If the values are not counts, give --family continuous"
                message += " and a new --state file." if self.plan.state else "."
            raise DataError(message) from None
        self.position.advance(rows.values, rows.clock, len(values))
        self.unsaved = True
        self.values += len(readings)
        self.alarms += len(readings.changes)
        self.outliers += int(readings.outlier.sum())
        self.printer.show(judged, readings, self.monitor.possible_starts)
        return readings

    def go_through(self, rows: NumberedValues, name: str, skipped: int) -> None:
        self.skipped = skipped
        if not len(rows.values):
            raise DataError("There are no values: the column has only empty and NA cells.")
        if self.monitor is None:
            self._pick_from(rows)
        if self.plan.state and (seen := self.position.open_file(self.plan.file, rows.values)):
            note(f"Resuming after the first {counted(seen, 'value')} of this file, seen before.")
            assert self.monitor
            judged = rows.take(slice(seen - self.position.run, seen))
            self.printer.recall(judged, self.monitor.n, self.monitor.possible_starts)
            rows = rows.take(slice(seen, None))
        elif seen := self.position.overlap(rows.clock):
            note(f"Skipped {counted(seen, 'row')} no later than the last that the state has seen.")
            self.position.pass_over(rows.values[:seen])
            rows = rows.take(slice(seen, None))
        size = max(len(rows.values), 1) if self.plan.plot else BATCH_ROWS
        with self._running():
            for first in range(0, max(len(rows.values), 1), size):
                readings = self._take(rows.take(slice(first, first + size)))
                self._save(self.plan.save_every)
                if self.signal:
                    raise typer.Exit(128 + self.signal)
        if self.plan.plot:
            times = rows.values if rows.are_events else rows.times
            at, place = (
                (times, "time")
                if times is not None and times.dtype.kind in "Mf"
                else (rows.rows, "row")
            )
            at = at[len(at) - len(readings) :]
            label = f"{self.unit} between events" if rows.are_events else name
            draw(lambda: readings.plot(label=label, at=at, place=place), self.plan.plot)
        self._conclude()

    def _pick_from(self, rows: NumberedValues) -> None:
        _, values = self._numbers(rows)
        if rows.are_events:
            self.monitor = self._new("exponential")
            return
        opening, finite = values[:OPENING_VALUES], values[np.isfinite(values)]
        try:
            family = self._choose(opening, finite)
        except BadValue as error:
            raise DataError(error.at(rows.where(error.index))) from None
        note(f"Picked {family.name} from the first {counted(len(opening), 'value')}.")
        self.monitor = self._new(family)

    def follow(self) -> None:
        plan, heard_at = self.plan, None
        with self._running():
            for rows in Pipe(plan.file, self.request, plan.source).batches(lambda: self.signal > 0):
                if rows is not None:
                    present = rows.present()
                    self.skipped += len(rows.values) - len(present.values)
                    if len(present.values):
                        self._hear(present)
                        heard_at = time.monotonic()
                elif plan.silence and heard_at and self._too_quiet(time.monotonic() - heard_at):
                    heard_at = None
                self._save(plan.save_every)
        self._conclude()

    def _hear(self, rows: NumberedValues) -> None:
        if self.monitor is None:
            if not rows.are_events:
                raise ValueError(
                    "Name one family with --family, or give past values to pick from with --train."
                )
            self.monitor = self._new("exponential")
        self._take(rows)

    def _too_quiet(self, seconds: float, always: bool = False) -> bool:
        """Report a silence of this length if it is rarer than a false alarm, or `always`."""
        if self.monitor is None or self.position.last_event is None:
            raise DataError("There is no event to time a silence from. Give a column of times.")
        last, length = np.datetime64(self.position.last_event, "us"), seconds / SECONDS[self.unit]
        if length < 0:
            raise ValueError(f"--now is before the last event, {time_text(last)}. Check its zone.")
        tail = self.monitor.peek(length).tail
        if reported := always or tail * self.monitor.false_alarm_every < 1:
            self.printer.silence(last, length, self.unit, tail)
        return reported

    def _conclude(self) -> None:
        if self.now is not None:
            last = (self.position.last_event or 0) / 1e6
            silence, day = self.now / 1e6 - last, SECONDS["days"]
            if silence > 0 and last % day == 0:
                # A date alone leaves the event free to have come at the end of its day.
                silence = max(silence - day, 0.0)
            self._too_quiet(silence, always=True)
        family = f" as {self.monitor.family.name}" if self.monitor else ""
        family += f", in {self.position.unit}" if self.position.unit else ""
        counts = f"{counted(self.alarms, 'alarm')}, {counted(self.outliers, 'outlier')}"
        summary = f"Monitored {counted(self.values, 'value')}{family}: {counts}."
        note(" ".join([summary, *omission(self.skipped)]))

    def _save(self, after_seconds: float = 0.0) -> None:
        due = self.unsaved and time.monotonic() - self.saved_at >= after_seconds
        if self.plan.state and self.monitor and due:
            checkpoint.save(self.plan.state, self.monitor, self.position)
            self.saved_at, self.unsaved = time.monotonic(), False

    @contextmanager
    def _running(self) -> Iterator[None]:
        """Save however the run ends. A first signal ends it after the batch, a second at once."""

        def stop(number: int, _: object) -> None:
            self.signal = number
            signal.signal(number, signal.SIG_DFL)

        in_charge = threading.current_thread() is threading.main_thread()
        numbers = (signal.SIGINT, signal.SIGTERM) if in_charge else ()
        former = {number: signal.signal(number, stop) for number in numbers}
        try:
            # Now, so that a path that cannot be written shows before any value is used up.
            self._save()
            yield
        finally:
            try:
                self._save()
            finally:
                for number, handler in former.items():
                    signal.signal(number, handler)
