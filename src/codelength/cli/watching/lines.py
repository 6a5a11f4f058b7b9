"""Readings as lines of text or JSON."""

import math

import numpy as np

from codelength.cli.output import json_line
from codelength.cli.watching.feeds import NumberedValues
from codelength.cli.watching.plan import Plan
from codelength.families import Family
from codelength.formatting import number, parameters, printable
from codelength.monitor import Readings
from codelength.results.report import Plain


def time_text(time: object) -> object:
    if not isinstance(time, np.datetime64):
        return time
    if np.isnat(time):
        return None
    return str(time.astype("datetime64[us]")).removesuffix(".000000").removesuffix("T00:00:00")


def _origin(rows: NumberedValues, at: int) -> tuple[int, object]:
    """A value's row number and time."""
    times = rows.values if rows.times is None and rows.are_events else rows.times
    return int(rows.rows[at]), None if times is None else time_text(times[at])


def _named(row: int, time: object) -> str:
    when = f"{time:.15g}" if isinstance(time, float) else time
    return f"row {row}" + (f" ({when})" if when else "")


def _text(line: Plain) -> str:
    place = _named(line["row"], line["time"])
    if math.isnan(line["tail"]):
        return f"{place}: {number(line['value'], 6)}, too early to judge"
    side = "lower_tail" if line["lower_tail"] < line["tail"] else "tail"
    return (
        f"{place}: {number(line['value'], 6)}, {side.replace('_', ' ')} {line[side]:.3g}, "
        f"surprise {line['surprise']:.2f}{', outlier' * line['outlier']}"
    )


def _described(family: Family | None, params: dict[str, float]) -> str:
    """The parameters, led by a figure in the data's units if none of them is."""
    form = family and family.series_form
    if form and form.logs:
        params = {"median": math.exp(params["meanlog"])} | params
    elif form and form.law == "gamma":
        params = {"mean": (form.dispersion or 1.0) / params["rate"]} | params
    return parameters(params)


def _alarm_text(line: Plain, family: Family | None) -> str:
    began = f"{line['index'] - line['start']:,} values earlier, before this input"
    if line["start_row"] is not None:
        began = f"at {_named(line['start_row'], line['start_time'])}"
    return (
        f"ALARM at {_named(line['row'], line['time'])}: a change began {began}. "
        f"Before: {_described(family, line['before'])}. "
        f"After: {_described(family, line['after'])}."
    )


class Printer:
    def __init__(self, plan: Plan, label: str | None) -> None:
        named = {"file": plan.name, "group": label}
        self.names = {key: name for key, name in named.items() if name is not None}
        self.outliers = plan.outliers or not plan.json
        self.every_reading, self.json = plan.every_reading, plan.json
        # The rows of past values that an alarm may yet name, by index.
        self._remembered: dict[int, NumberedValues] = {}

    def recall(self, rows: NumberedValues, end: int, possible_starts: list[int]) -> None:
        """Take note of rows that an earlier run judged, just before the index `end`."""
        first = end - len(rows.values)
        self._remembered = {i: rows.take([i - first]) for i in possible_starts if i >= first}

    def lines(
        self, rows: NumberedValues, readings: Readings, possible_starts: list[int]
    ) -> list[tuple[int, str]]:
        """The lines to print, each after its row."""
        first, lines = readings.first, list[tuple[int, str]]()

        def row_of(index: int) -> NumberedValues | None:
            return rows.take([index - first]) if index >= first else self._remembered.get(index)

        changes = {change.index - first: change for change in readings.changes}
        told = readings.outlier & self.outliers | self.every_reading
        for at in np.flatnonzero(told | readings.alarm | readings.hole & self.outliers).tolist():
            line: Plain = dict(self.names)
            line["index"] = first + at
            line["row"], line["time"] = _origin(rows, at)
            line["value"] = readings.values.item(at)
            for name in ("tail", "surprise", "outlier", "alarm", "lower_tail", "hole"):
                line[name] = getattr(readings, name).item(at)
            if at in changes:
                began = row_of(changes[at].start)
                line |= changes[at].to_dict()
                line["start_row"], line["start_time"] = _origin(began, 0) if began else (None, None)
            texts = [
                f"HOLE before {_named(line['row'], line['time'])}: values are missing."
            ] * line["hole"]
            texts += [_text(line)] * bool(told[at])
            texts += [_alarm_text(line, readings.family)] if line["alarm"] else []
            texts = [json_line(line)] if self.json else [*map(self._prefixed, texts)]
            lines += [(line["row"], text) for text in texts]
        self._remembered = {index: row for index in possible_starts if (row := row_of(index))}
        return lines

    def _prefixed(self, text: str) -> str:
        return printable(": ".join([*self.names.values(), text]))

    def silence(self, since: np.datetime64, length: float, unit: str, tail: float) -> None:
        line = {"silence": length, "unit": unit, "since": time_text(since), "tail": tail}
        chance = "too early to judge" if math.isnan(tail) else f"a chance of {tail:.3g}"
        text = f"No event for {number(length)} {unit}, since {line['since']}: {chance}."
        print(json_line(self.names | line) if self.json else self._prefixed(text), flush=True)
