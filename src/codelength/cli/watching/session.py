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
from codelength.cli.watching.checkpoint import InputPosition, Saved
from codelength.cli.watching.feeds import (
    BATCH_ROWS,
    NumberedValues,
    Pipe,
    is_being_written,
    read_file,
)
from codelength.cli.watching.lines import Printer, time_text
from codelength.cli.watching.plan import Plan
from codelength.cli.watching.stream import Stream
from codelength.data.events import SECONDS
from codelength.errors import BadValue, DataError, NoValues
from codelength.formatting import counted, number, omission
from codelength.monitor import Monitor, Monitors, Readings
from codelength.monitor.readings import as_family
from codelength.tables import Request
from codelength.tables.cells import folded
from codelength.tables.choice import NoColumn

# A named family is plainly broken at so many alarms, if that is so many times those expected.
_PLAINLY = 5


class Session:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.now = plan, plan.moment()
        self.signal = self.values = self.alarms = self.outliers = self.skipped = 0
        self.saved_at, self.unsaved, self.undelivered, self.warned = -math.inf, True, False, False
        self.streams: dict[str | None, Stream] = {}
        # The chance of a silence needs a law of waiting times, as a log may have few events.
        resumes = plan.state and plan.state.exists()
        family = plan.family or (
            "exponential" if (plan.now or plan.silence) and not resumes else None
        )
        monitors = (Monitors if plan.request.by else Monitor)(family, **plan.settings)
        self.state = Saved(monitors, {} if plan.request.by else {None: InputPosition()}, {})
        if plan.state and plan.state.exists():
            self._resume(plan.state)
        self._spellings = {folded(label): label for label in self.state.positions if label}
        if plan.train and (len(m) if isinstance(m := self.state.monitors, Monitors) else m.n):
            note("The saved monitor carries on, so --train is not needed.")
        elif plan.train:
            self._train(plan.train)

    @property
    def model(self) -> Monitor:
        """The monitor, or the one that each stream's starts as."""
        monitors = self.state.monitors
        return monitors.template if isinstance(monitors, Monitors) else monitors

    @property
    def request(self) -> Request:
        """Later values are converted to the unit of those before."""
        units = (position.unit for position in self.state.positions.values())
        return replace(self.plan.request, unit=self.plan.request.unit or next(units, None))

    def _stream(self, label: str | None) -> Stream:
        plan, monitors = self.plan, self.state.monitors
        if label is not None and not plan.source.exact_labels:
            label = self._spellings.setdefault(folded(label), label)
        if label not in self.streams:
            monitor = monitors.stream(label) if isinstance(monitors, Monitors) else monitors
            printer = Printer(plan, label)
            position = self.state.positions.setdefault(label, InputPosition())
            self.streams[label] = Stream(plan, monitor, position, printer)
        return self.streams[label]

    def _resume(self, path: Path) -> None:
        plan, asked, self.state = self.plan, self.model, checkpoint.load(path)
        if isinstance(self.state.monitors, Monitors) != bool(plan.request.by):
            raise ValueError(f"{path} was saved {'without' if plan.request.by else 'with'} --by.")
        family, own = self.model.family, self.model.settings.to_dict()
        pairs = {name: (asked.settings.to_dict()[name], own[name]) for name in plan.settings}
        pairs |= {"family": (asked.family.name, family and family.name)} if asked.family else {}
        units = {position.unit for position in self.state.positions.values()} - {None}
        pairs |= {"unit": (plan.request.unit, units.pop())} if plan.request.unit and units else {}
        for name, (given, saved) in pairs.items():
            if given != saved:
                option = "--" + name.replace("_", "-")
                raise ValueError(
                    f"{path} was saved with {f'{option} {saved}' if saved else f'no {option}'}, "
                    f"not {given}. Leave the option out, or give another state file."
                )

    def _check_source(self, rows: NumberedValues) -> None:
        request = self.plan.request
        source = {"--where": ", ".join(sorted(self.plan.source.where))}
        source |= {"--exposure": request.exposure or "", "--trials": request.trials or ""}
        # A column that is known only by its place could be any.
        source |= {} if rows.name.isdigit() else {"--column": rows.name}
        for option, given in source.items():
            saved = str(self.state.source.setdefault(option, given))
            if folded(saved) != folded(given):
                raise DataError(
                    f"{self.plan.state} was built with {option} {saved!r}, not {given!r}. "
                    "Give another state file."
                )

    def _train(self, name: str) -> None:
        request, count, latest = self.request, 0, None
        try:
            # The past's own dates serve, but it need not have the column that --time names.
            try:
                rows, skipped = read_file(name, request, self.plan.source)
            except NoColumn:
                rows, skipped = read_file(name, replace(request, time=None), self.plan.source)
            for label, some in rows.streams():
                stream = self._stream(label)
                judged, values = stream.numbers(some)
                try:
                    changes = stream.judge(judged, values).changes
                except BadValue as error:
                    raise DataError(error.at(judged.where(error.index))) from None
                count += len(values)
                latest = judged.where(changes[-1].start) if changes and label is None else None
        except DataError as error:
            raise DataError(f"In {name!r}: {error}") from None
        sentences = [f"Trained on {counted(count, 'value')}{as_family(self.model.family)}."]
        sentences += [f"They last changed at {latest}."] * bool(latest)
        note(" ".join(sentences + omission(skipped)))

    def _take(self, rows: NumberedValues) -> Readings | None:
        """Judge and print. At a bad value, those before it in its stream count all the same."""
        lines: list[tuple[int, str]] = []
        readings = None
        # Until its lines are out, the state must not be saved, or a rerun would not repeat them.
        self.undelivered = True
        try:
            for label, some in rows.streams():
                readings = self._judge(self._stream(label), some, lines)
        except DataError:
            self._deliver(lines)
            raise
        self._deliver(lines)
        return readings

    def _judge(
        self, stream: Stream, rows: NumberedValues, lines: list[tuple[int, str]]
    ) -> Readings:
        judged, values = stream.numbers(rows)
        try:
            readings = stream.judge(judged, values)
        except BadValue as error:
            self._judge(
                stream, rows.take(slice(error.index + len(rows.values) - len(values))), lines
            )
            raise DataError(error.at(judged.where(error.index))) from None
        stream.position.advance(rows.values, rows.clock, len(values))
        self.values += len(readings)
        self.alarms += len(readings.changes)
        self.outliers += int(readings.outlier.sum())
        lines += stream.printer.lines(judged, readings, stream.monitor.possible_starts)
        return readings

    def _deliver(self, lines: list[tuple[int, str]]) -> None:
        if lines:
            ordered = sorted(lines, key=lambda line: line[0]) if self.plan.request.by else lines
            print("\n".join(text for _, text in ordered), flush=True)
        self.unsaved, self.undelivered = True, False

    def _unseen(self, rows: NumberedValues) -> list[NumberedValues]:
        parts = [self._stream(label).unseen(some) for label, some in rows.streams()]
        if seen := sum(part[1] for part in parts):
            note(f"Resuming after the first {counted(seen, 'value')} of this file, seen before.")
        if old := sum(part[2] for part in parts):
            last = max(position.last_time or 0 for position in self.state.positions.values())
            note(
                f"Skipped {counted(old, 'row')} no later than the last that the state has seen, "
                f"at {time_text(np.datetime64(last, 'us'))}."
            )
        return [part[0] for part in parts]

    def go_through(self) -> None:
        plan = self.plan
        if growing := bool(plan.state) and is_being_written(plan.file):
            note("The last line has no line break yet, so it is left for the next run.")
        rows, self.skipped = read_file(
            plan.file, self.request, replace(plan.source, growing=growing)
        )
        if not len(rows.values):
            raise NoValues("There are no values: the column has only empty and NA cells.")
        self._check_source(rows)
        parts, readings = self._unseen(rows) if plan.state else [rows], None
        with self._running():
            for rows in parts:
                size = max(len(rows.values), 1) if plan.plot else BATCH_ROWS
                for first in range(0, max(len(rows.values), 1), size):
                    readings = self._take(rows.take(slice(first, first + size)))
                    self._save(plan.save_every)
                    if self.signal:
                        raise typer.Exit(128 + self.signal)
        if plan.plot and readings is not None:
            self._plot(rows, readings, plan.plot)
        self._conclude()

    def _plot(self, rows: NumberedValues, readings: Readings, path: Path) -> None:
        times = rows.when
        at, place = (
            (times, "time")
            if times is not None and times.dtype.kind in "Mf"
            else (rows.rows, "row")
        )
        label = f"{self._stream(None).unit} between events" if rows.are_events else rows.name
        draw(
            lambda: readings.plot(label=label, at=at[len(at) - len(readings) :], place=place), path
        )

    def follow(self) -> None:
        plan, heard_at = self.plan, None
        with self._running():
            for rows in Pipe(plan.file, self.request, plan.source).batches(lambda: self.signal > 0):
                if rows is not None:
                    self._check_source(rows)
                    present = rows.present()
                    self.skipped += len(rows.values) - len(present.values)
                    if len(present.values):
                        self._take(present)
                        self._mind_the_family()
                        heard_at = time.monotonic()
                elif plan.silence and heard_at and self._too_quiet(time.monotonic() - heard_at):
                    heard_at = None
                self._save(plan.save_every)
        self._conclude()

    def _too_quiet(self, seconds: float, always: bool = False) -> bool:
        """Report a silence of this length if it is rarer than a false alarm, or `always`."""
        stream = self._stream(None)
        if stream.position.last_event is None:
            raise DataError("There is no event to time a silence from. Give a column of times.")
        last, length = (
            np.datetime64(stream.position.last_event, "us"),
            seconds / SECONDS[stream.unit],
        )
        if length < 0:
            raise ValueError(f"--now is before the last event, {time_text(last)}. Check its zone.")
        tail = stream.monitor.peek(length).tail
        if reported := always or tail * stream.monitor.false_alarm_every < 1:
            stream.printer.silence(last, length, stream.unit, tail)
        return reported

    def _mind_the_family(self) -> None:
        family, expected = self.model.family, self.values / self.model.false_alarm_every
        flags = self.alarms + self.outliers
        if family and not self.warned and flags >= _PLAINLY * max(expected, len(self.streams)):
            self.warned = True
            note(
                f"The stream does not behave as independent {family.name} values: "
                f"{counted(self.alarms, 'alarm')} and {counted(self.outliers, 'outlier')}, where "
                f"at most {number(expected, 2)} alarms are expected. "
                "Unless it really changed so often, leave out --family."
            )

    def _conclude(self) -> None:
        if self.now is not None:
            last = (self._stream(None).position.last_event or 0) / 1e6
            silence, day = self.now / 1e6 - last, SECONDS["days"]
            if silence > 0 and last % day == 0:
                # A date alone leaves the event free to have come at the end of its day.
                silence = max(silence - day, 0.0)
            self._too_quiet(silence, always=True)
        self._mind_the_family()
        what = counted(self.values, "value") + f" in {counted(len(self.streams), 'stream')}" * bool(
            self.plan.request.by
        )
        what += as_family(self.model.family) + f", in {self.request.unit}" * bool(self.request.unit)
        counts = f"{counted(self.alarms, 'alarm')}, {counted(self.outliers, 'outlier')}"
        what += f" of {self.plan.name}" * bool(self.plan.name)
        note(" ".join([f"Monitored {what}: {counts}.", *omission(self.skipped)]))

    def _save(self, after_seconds: float = 0.0) -> None:
        due = self.unsaved and time.monotonic() - self.saved_at >= after_seconds
        if self.plan.state and due and not self.undelivered:
            checkpoint.save(self.plan.state, self.state)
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
                for each, handler in former.items():
                    signal.signal(each, handler)
