"""How one group's data was read, for results to state."""

from typing import Any, NamedTuple

from codelength.formatting import counted, number, omission
from codelength.selection.lengths import BatchLengths


def spreading(ties: float) -> list[str]:
    sentence = (
        f"{counted(ties, 'event')} had the time of the one before, so the events were spread at "
        "random within the recording step. The shortest waits rest on that, not on the data."
    )
    return [sentence] * bool(ties)


class DataNotes(NamedTuple):
    n: int
    censored: int
    omitted: int
    zeros: int
    zero_read_as: float
    unit: str | None
    spread: int

    @classmethod
    def of(cls, coded: BatchLengths, row: int) -> "DataNotes":
        data, extent = coded.data, coded.batch.extent
        running = round(extent.running[row] + data.unstarted[coded.groups[row]])
        return cls(
            round(extent.n[row]) + running,
            running,
            data.omitted if data.labels is None else 0,
            round(coded.zeros[row]),
            float(f"{coded.zero_read_as[row]:.13g}"),
            data.unit,
            round(data.spread[coded.groups[row]]),
        )

    @property
    def subject(self) -> str:
        """Such as `38 units (27 still running)`."""
        if self.censored:
            unit = f", in {self.unit}" if self.unit else ""
            return f"{counted(self.n, 'unit')} ({self.censored:,} still running{unit})"
        return (
            f"{counted(self.n, 'wait')} (in {self.unit})" if self.unit else counted(self.n, "value")
        )

    def sentences(self) -> list[str]:
        sentences = []
        if self.zeros:
            sentences.append(
                f"The continuous families read {counted(self.zeros, 'zero')} as "
                f"{number(self.zero_read_as)}: half the recording step. "
                f"Set the step if it is not {number(2 * self.zero_read_as)}."
            )
            if self.unit:
                sentences.append(
                    "In an event log, a zero is two rows with one time: perhaps a duplicate."
                )
        return sentences + spreading(self.spread) + omission(self.omitted)

    def to_dict(self) -> dict[str, Any]:
        zeros = {"count": self.zeros, "read_as": self.zero_read_as} if self.zeros else None
        return {
            "n": self.n,
            "censored": self.censored,
            "omitted": self.omitted,
            "zeros": zeros,
            "unit": self.unit,
            "spread_ties": self.spread,
        }
