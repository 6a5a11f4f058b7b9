"""What the command was asked to do."""

from pathlib import Path
from typing import Any, NamedTuple

from codelength.tables import Request, Source
from codelength.tables.dates import Dates
from codelength.tables.readers import BadCell


class Plan(NamedTuple):
    """The command's arguments."""

    file: str
    request: Request
    source: Source
    family: str | None
    settings: dict[str, Any]
    """Those arguments of a `Monitor` that were given."""
    train: str | None
    state: Path | None
    save_every: float
    now: str | None
    silence: bool
    every_reading: bool
    outliers: bool
    json: bool
    plot: Path | None
    fail_on_alarm: bool
    name: str | None = None
    """What to call the file, if it is one of several."""

    def check(self, piped: bool) -> None:
        if piped and self.plot:
            raise ValueError("--plot draws a file. Save the stream to one first.")
        if self.request.by and (self.plot or self.now or self.silence):
            raise ValueError("--plot, --now and --silence take one stream. Choose it with --where.")
        if self.silence and not (piped or self.now):
            raise ValueError("--silence times a live pipe. For a file, give the time with --now.")
        if self.plot:
            from codelength.plots.canvas import picture_format

            picture_format(self.plot)

    def moment(self) -> int | None:
        """`now` in microseconds since 1970, read as the log's own times are."""
        if self.now is None:
            return None
        try:
            moment = Dates(self.source, [self.now], fine=False).read(self.now)
        except BadCell:
            moment = None
        if moment is None:
            raise ValueError(f"Cannot read --now {self.now!r}. Write it as 2026-03-01T14:30.")
        return moment
