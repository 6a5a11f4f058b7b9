"""How one group's data was read, for results to state."""

import math
from typing import NamedTuple

from codelength.data.events import SECONDS
from codelength.formatting import counted, listing, number, omission
from codelength.results.report import Plain
from codelength.selection.lengths import BatchLengths


def spreading(ties: float) -> list[str]:
    sentence = (
        f"This summary had {counted(ties, 'tied event')} spread at random within the recording "
        "step. The shortest waits rest on that, not on the data."
    )
    return [sentence] * bool(ties)


class DataNotes(NamedTuple):
    n: int
    censored: int
    """The units still running."""
    below: int
    """The rows with no lower end."""
    intervals: int
    late_entries: int
    omitted: int
    step: float | None
    """That of the cells that rounded values were read as; None if all were taken as exact."""
    zeros: int
    """Those that were read as cells."""
    only_zeros: bool
    """Whether the other values were taken as exact."""
    unit: str | None
    event_log: bool
    spread: int
    out_of: str | None

    @classmethod
    def of(cls, coded: BatchLengths, row: int) -> "DataNotes":
        data, group, rest = coded.data, coded.groups[row], coded.batch.rest
        running = round(coded.batch.extent.running[row] + data.unstarted[group])
        below, between, entries = (round(part.n[row]) if part else 0 for part in rest.plain[1:])
        step, zeros = (float(each[row]) for each in coded.cells())
        return cls(
            round(coded.batch.n[row]) + running,
            running,
            below,
            between,
            entries,
            data.omitted if data.labels is None else 0,
            None if math.isnan(step) else float(f"{step:.6g}"),
            round(zeros),
            bool(coded.rounding and coded.rounding.reach[row] == step / 2),
            data.unit,
            data.event_log,
            round(data.spread_ties()[group]),
            data.out_of,
        )

    @property
    def failures(self) -> int:
        return self.n - self.censored

    @property
    def complete(self) -> bool:
        return not (self.censored or self.below or self.intervals or self.late_entries)

    @property
    def subject(self) -> str:
        """Such as `38 units (27 still running)`."""
        kinds = {
            "still running": self.censored,
            "below a limit": self.below,
            "in an interval": self.intervals,
            "entered late": self.late_entries,
        }
        details = [f"{count:,} {kind}" for kind, count in kinds.items() if count]
        details += [f"in {self.unit}"] * bool(self.unit)
        if self.out_of:
            return f"{counted(self.n, 'count')} with their {self.out_of}"
        lives = self.censored or self.late_entries
        noun = "unit" if lives else "wait" if self.unit in SECONDS else "value"
        return counted(self.n, noun) + (f" ({', '.join(details)})" if details else "")

    def sentences(self) -> list[str]:
        sentences = []
        if self.step is not None:
            step = number(self.step)
            if self.event_log:
                unit = str(self.unit).removesuffix("s" * (self.step == 1))
                sentences.append(
                    f"The times are taken as rounded to {step} {unit}, so a gap may be off by "
                    "up to that. Set the step if it is another."
                )
            else:
                zeros = [f"{counted(self.zeros, 'zero')} as below {number(self.step / 2)}"]
                values = [f"the values as rounded to the nearest {step}"] * (not self.only_zeros)
                read = listing(values + zeros * bool(self.zeros))
                sentences.append(
                    f"Continuous families read {read}. Set the step if it is another, or to 0 for "
                    "exact values."
                )
        if self.event_log and self.zeros:
            sentences.append(f"{counted(self.zeros, 'event')} had the time of the one before.")
        return sentences + spreading(self.spread) + omission(self.omitted)

    def to_dict(self) -> Plain:
        zeros = (
            {"count": self.zeros, "read_as": self.step / 2} if self.zeros and self.step else None
        )
        return {
            "n": self.n,
            "censored": self.censored,
            "below": self.below,
            "in_intervals": self.intervals,
            "late_entries": self.late_entries,
            "omitted": self.omitted,
            "step": self.step,
            "zeros": zeros,
            "unit": self.unit,
            "spread_ties": self.spread,
        }
