"""Many streams, with one saved state."""

import copy
from collections.abc import Hashable, Iterator, Mapping

from codelength.data.columns import UserColumn, as_column, refuse
from codelength.data.groups import as_groups
from codelength.data.summary.storage import label_from_json, label_to_json
from codelength.errors import BadValue, DataError
from codelength.families.base.catalogue import FamilyLike
from codelength.formatting import counted, parameters
from codelength.monitor import storage
from codelength.monitor.monitor import Monitor
from codelength.monitor.readings import Reading, Readings
from codelength.results.report import MAX_ROWS, Plain, Report, Result, columns_of
from codelength.series.clock import Period

FORMAT = "codelength-monitors"
MOST_STREAMS = 100_000
MOST_BYTES = 50_000 * MOST_STREAMS


class Monitors(Result, Mapping[Hashable, Monitor]):
    """A `Monitor` for each label, made when its first value comes. It takes the same arguments."""

    def __init__(
        self,
        family: FamilyLike | None = None,
        *,
        false_alarm_every: float = 10_000,
        period: Period | None = None,
        direction: str = "both",
        min_change: float | str | None = None,
    ) -> None:
        self.template = Monitor(
            family,
            false_alarm_every=false_alarm_every,
            period=period,
            direction=direction,
            min_change=min_change,
        )
        self._streams: dict[Hashable, Monitor] = {}

    def __getitem__(self, label: Hashable) -> Monitor:
        return self._streams[label]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._streams)

    def __len__(self) -> int:
        return len(self._streams)

    def stream(self, label: Hashable) -> Monitor:
        """This label's monitor, which is new if the label is."""
        if label not in self._streams:
            if label is None or label != label:
                raise DataError("The label of the stream is missing.")
            if len(self) >= MOST_STREAMS:
                raise DataError(f"There are over {MOST_STREAMS:,} streams. Use coarser labels.")
            self._streams[label] = copy.copy(self.template)
        return self._streams[label]

    def update(
        self,
        label: Hashable,
        value: float,
        time: UserColumn = None,
        *,
        exposure: float | None = None,
        trials: float | None = None,
    ) -> Reading:
        """As `Monitor.update`, for this label's stream."""
        monitor = self._streams.get(label) or self.stream(label)
        if exposure is None and trials is None:
            return monitor.update(value, time)
        return monitor.update(value, time, exposure=exposure, trials=trials)

    def update_many(
        self,
        labels: UserColumn,
        values: UserColumn,
        times: UserColumn = None,
        *,
        exposure: UserColumn = None,
        trials: UserColumn = None,
    ) -> dict[Hashable, Readings]:
        """The readings of each stream among these rows. If any value is bad, none is taken in."""
        values = as_column(values, "values")
        groups = as_groups(labels, len(values))
        refuse(groups.codes < 0, groups.codes, "The label is missing", "Fill it in.")
        more = {"times": times, "exposure": exposure, "trials": trials}
        columns = {
            name: as_column(each, name, len(values))
            for name, each in more.items()
            if each is not None
        }
        readings, before = {}, dict(self._streams)
        try:
            for label, rows in groups.rows():
                self._streams[label] = monitor = copy.copy(self.stream(label))
                try:
                    readings[label] = monitor.update_many(
                        values[rows], **{name: each[rows] for name, each in columns.items()}
                    )
                except BadValue as error:
                    raise BadValue(error.what, int(rows[error.index]), error.cure) from None
        except BaseException:
            self._streams = before
            raise
        return readings

    def to_dict(self) -> Plain:
        return {
            "format": FORMAT,
            "version": storage.VERSION,
            "template": self.template.to_dict(),
            "labels": list(map(label_to_json, self)),
            "streams": [monitor.to_dict() for monitor in self.values()],
        }

    def to_json(self) -> str:
        """The state of every stream, from which `from_json` carries on."""
        return storage.dumps(self.to_dict())

    @classmethod
    def from_json(cls, text: str | bytes) -> "Monitors":
        return cls.from_dict(storage.loads(text, FORMAT, MOST_BYTES))

    @classmethod
    def from_dict(cls, saved: Plain) -> "Monitors":
        monitors = cls()
        try:
            monitors.template = Monitor.from_dict(saved["template"])
            pairs = zip(map(label_from_json, saved["labels"]), saved["streams"], strict=True)
            monitors._streams = {label: Monitor.from_dict(each) for label, each in pairs}
        except DataError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError):
            raise storage.damaged("its streams are unreadable") from None
        return monitors

    def to_table(self) -> Plain:
        """A row for each stream's current segment."""
        return columns_of(
            {"group": label, "n": m.n, "start": m.start, **m.params} for label, m in self.items()
        )

    def report(self) -> Report:
        shown = list(self.items())[:MAX_ROWS]
        rows = [
            [str(label), f"{m.n:,}", f"{m.start:,}", parameters(m.params)] for label, m in shown
        ]
        return Report(
            f"Monitors of {counted(len(self), 'stream')}",
            ["stream", "n", "since", "level"],
            "lrrl",
            rows,
        )
