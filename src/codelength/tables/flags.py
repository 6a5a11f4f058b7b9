"""Readers for the columns that say whether a value is only a limit."""

from typing import ClassVar

from codelength.tables.cells import ABOVE, BELOW, Cell, folded, is_missing, number, text_of
from codelength.tables.readers import Conventional

_YES, _NO = {"true", "t", "yes", "y"}, {"false", "no", "n"}

_FAILED = {"f", "failed", "failure", "fail", "event", "dead", "died", "broken", "uncensored"}
_RUNNING = {"s", "c", "suspended", "suspension", "censored", "right censored", "right-censored"}
_RUNNING |= {"running", "still running", "alive", "survived", "working", "in service"}

_NO_MODE = _RUNNING | _NO | {"0", "0.0", "none", "ok"}
REMOVED = 2.0
_DETECTED = {"=", "d", "detect", "detected"}
_UNDETECTED = {"<", "<=", "≤", "nd", "n.d.", "bdl", "<lod", "<loq", "below", "undetected"}
_UNDETECTED |= {"non-detect", "nondetect", "non detect", "not detected"}


class Flags(Conventional):
    """1 where the value lies on `side` of the one given, and 0 where it does not."""

    dtype, blank = "float64", float("nan")
    side: ClassVar[int]
    yes = 1.0
    """What 1, yes and true are read as."""

    def parse(self, cell: Cell, way: str) -> float | None:
        word = text_of(cell).lower()
        digit = number(word.replace(",", "."), ".")
        if digit == 1 or word in _YES:
            return self.yes
        if digit == 0 or word in _NO or (word == "f" and way == "truth"):
            return 1 - self.yes
        return None


class RunningFlags(Flags):
    """F is a failure beside S, and false beside T."""

    side = ABOVE
    unreadable = (
        "does not say whether the unit failed. "
        "Use 1 and 0, yes and no, true and false, or failed and suspended."
    )
    ambiguous = "could mean false or failed. Write the word out."

    def __init__(self, true_means_running: bool) -> None:
        super().__init__(["truth", "status"])
        self.yes = float(true_means_running)

    def parse(self, cell: Cell, way: str) -> float | None:
        word = text_of(cell).lower()
        if word == "t" and way == "status":
            return None
        if word in _FAILED | _RUNNING and (way == "status" or len(word) > 1):
            return float(word in _RUNNING)
        return super().parse(cell, way)


class ModeFlags(Flags):
    """A unit that failed in another way, or not at all, had not yet failed in these.

    It is read as 1 if it is still running, and as `REMOVED` if it names another mode.
    """

    side, blank, unreadable = ABOVE, 1.0, "is no mode of failure."

    def __init__(self, modes: str) -> None:
        super().__init__(["mode"])
        self.modes = {folded(modes), *map(folded, modes.split(","))}

    def parse(self, cell: Cell, way: str) -> float:
        word = folded(cell)
        if {word, word.removesuffix(".0")} & self.modes:
            return 0.0
        return 1.0 if is_missing(cell) or word in _NO_MODE else REMOVED


class BelowFlags(Flags):
    side = BELOW
    unreadable = (
        "does not say whether the value is below a limit. "
        "Use 1 and 0, yes and no, true and false, < and =, or ND and detected."
    )

    def __init__(self) -> None:
        super().__init__(["truth"])

    def parse(self, cell: Cell, way: str) -> float | None:
        word = text_of(cell).lower()
        if word in _UNDETECTED or word in _DETECTED:
            return float(word in _UNDETECTED)
        return super().parse(cell, way)


def flags_for(role: str) -> Flags | None:
    """The reader for a role, if it is that of a flag."""
    if role in ("censored", "event"):
        return RunningFlags(true_means_running=role == "censored")
    return BelowFlags() if role == "below" else None
