"""One result for each group, kept as arrays until a group is asked for."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NoReturn, Protocol, TypeVar, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from codelength.data.columns import Column
from codelength.errors import DataError
from codelength.formatting import counted, omission
from codelength.inference.checking.screen import plainly_fits
from codelength.numerics.arrays import Bools, Floats, Ints
from codelength.numerics.parallel import in_parallel, quiet
from codelength.plots import Panels
from codelength.results import doubts
from codelength.results.check import check_leaders
from codelength.results.data_notes import spreading
from codelength.results.report import MAX_ROWS, Plain, Report, Result
from codelength.selection.lengths import CLOSE, BatchLengths, by_reason

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@runtime_checkable
class _Drawn(Protocol):
    def plot(self, ax: "Panels | None" = None, *, label: str | None = None) -> Panels: ...


One = TypeVar("One")
Label = Any
"""Whatever the caller names a group by."""


class Unfitted(Result):
    """Stands for a group that could not be fitted. Asking it for a figure raises the reason."""

    def __init__(self, reason: str, skipped: dict[str, str] | None = None) -> None:
        self.reason, self.skipped = reason, skipped or {}

    def __bool__(self) -> bool:
        return False

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise _NotFitted(self.reason)

    def __getitem__(self, key: object) -> NoReturn:
        raise DataError(self.reason)

    def report(self) -> Report:
        return Report(self.reason)

    def to_dict(self) -> Plain:
        return {"reason": self.reason, "skipped": self.skipped}

    def to_table(self) -> Plain:
        return {"reason": [self.reason]}


class _NotFitted(DataError, AttributeError):
    """Also an `AttributeError`, so that `hasattr` works on an unfitted group."""


class ByGroup(Result, Mapping[Label, One | Unfitted]):
    """A mapping from each label, in sorted order, to its result."""

    def __init__(self, labels: list[Label]) -> None:
        self.labels = labels

    @abstractmethod
    def at(self, index: int) -> One | Unfitted:
        """The result of the group at this position."""

    @cached_property
    def _positions(self) -> dict[Label, int]:
        return {label: index for index, label in enumerate(self.labels)}

    def __getitem__(self, label: Label) -> One | Unfitted:
        return self.at(self._positions[label])

    def __contains__(self, label: object) -> bool:
        return label in self._positions

    def __iter__(self) -> Iterator[Label]:
        return iter(self.labels)

    def to_table(self) -> Plain:
        return self.to_dict()

    def __len__(self) -> int:
        return len(self.labels)


class ComparedGroups(ByGroup[One]):
    """Groups in which families were compared."""

    def __init__(self, batches: list[BatchLengths]) -> None:
        self.data = batches[0].data
        super().__init__(self.data.labels or [])
        self.batches = batches
        self._coded = self.column(lambda coded: 0, dtype=np.int64)
        for index, coded in enumerate(batches):
            self._coded[coded.groups] = index
        self._row = self.column(lambda coded: np.arange(len(coded.groups)), dtype=np.int64)

    @abstractmethod
    def _one(self, coded: BatchLengths, row: int) -> One: ...

    def _batch_and_row(self, index: int) -> tuple[BatchLengths, int]:
        return self.batches[self._coded[index]], int(self._row[index])

    def at(self, index: int) -> One | Unfitted:
        coded, row = self._batch_and_row(index)
        failure = coded.failure(row)
        return Unfitted(failure, coded.skipped(row)) if failure else self._one(coded, row)

    def column(self, of: Callable[[BatchLengths], ArrayLike], dtype: type = float) -> Column:
        column: Column = np.empty(len(self.labels), dtype=dtype)
        for coded in self.batches:
            column[coded.groups] = of(coded)
        return column

    @cached_property
    def _has_fit(self) -> Bools:
        return self.column(lambda coded: coded.has_fit, dtype=bool)

    @cached_property
    def reasons(self) -> dict[Label, str]:
        """For each group that could not be fitted, why."""
        failed = np.flatnonzero(~self._has_fit)
        places = {self.labels[at]: self._batch_and_row(at) for at in failed.tolist()}
        return {label: coded.failure(row) or "" for label, (coded, row) in places.items()}

    def _counts(self) -> dict[str, Ints]:
        running = self.column(lambda coded: coded.batch.extent.running) + self.data.unstarted
        n = self.column(lambda coded: coded.batch.n) + running
        columns = {"n": np.rint(n).astype(np.int64)}
        if running.any():
            columns["censored"] = np.rint(running).astype(np.int64)
        for at, name in enumerate(("below", "in_intervals", "late_entries"), 1):
            if self.data.rows[at + 1]:
                counts = self.column(partial(_count_of_kind, at))
                columns[name] = np.rint(counts).astype(np.int64)
        return columns

    def _cells(self) -> tuple[Floats, Floats]:
        steps = self.column(lambda coded: coded.cells()[0])
        return steps, self.column(lambda coded: coded.cells()[1])

    def _columns(self, **figures: Column) -> Plain:
        """Lists of one length. A figure that a group lacks is None."""
        columns: dict[str, Column] = self._counts() | figures
        steps, zeros = self._cells()
        if not np.isnan(steps).all():
            columns["step"] = steps
        if zeros.any():
            columns["zeros"] = np.rint(zeros).astype(np.int64)
            columns["zero_read_as"] = np.where(zeros > 0, steps / 2, np.nan)
        if (spread := self.data.spread_ties()).any():
            columns["spread_ties"] = spread.astype(np.int64)
        if self.data.unit:
            columns["unit"] = np.full(len(self), self.data.unit)
        listed = {name: _listed(column) for name, column in columns.items()}
        return {
            "group": list(self.labels),
            **listed,
            "reason": list(map(self.reasons.get, self.labels)),
        }

    def winners(self) -> Column:
        """The name of each group's best family, or None."""

        def names(coded: BatchLengths) -> Column:
            choices = np.array([family.name for family in coded.families], dtype=object)
            return np.where(coded.has_fit, choices[coded.lengths.argmin(0)], np.array(None))

        return self.column(names, dtype=object)

    @property
    def has_rivals(self) -> bool:
        """Whether in some group the data cannot tell another family from the best."""
        shares = (coded.probabilities() for coded in self.batches)
        return any(((each > CLOSE * each.max(0)).sum(0) > 1).any() for each in shares)

    def checks(self) -> list[str | None]:
        """Each group's verdict from the check of fit; `fails` only if its rivals fail too."""

        def verdict(at: int) -> str | None:
            coded, row = self._batch_and_row(at)
            if coded.failure(row):
                return None
            check = check_leaders(coded, row, coded.standings(row))
            return (check, *(check.rivals or ()))[-1].verdict

        passed = self.column(_plainly_fitting, dtype=bool).tolist()
        return ["fits" if passed[at] else verdict(at) for at in range(len(self))]

    def _doubts(self, coded: BatchLengths) -> dict[str, Bools]:
        """Each doubt about the figures, with the groups that it applies to."""
        return doubts.of_fit(coded)

    @cached_property
    def _doubt_column(self) -> Column:
        in_parallel(BatchLengths.unexplained, self.batches)
        column = self.column(lambda coded: doubts.joined(self._doubts(coded)), dtype=object)
        return np.where(self._has_fit, column, np.array(None))

    @property
    def doubts(self) -> dict[Label, str]:
        """For each group whose figures are in doubt, why."""
        return {
            label: text for label, text in zip(self.labels, self._doubt_column, strict=True) if text
        }

    @property
    def unexplained(self) -> Floats:
        """For each group, the nats by which the flexible code beats the best family."""
        in_parallel(BatchLengths.unexplained, self.batches)
        return self.column(doubts.nats_left)

    def _doubt_sentences(self) -> list[str]:
        sentences = []
        for text, labels in by_reason(self.doubts).items():
            named = ", ".join(map(str, labels[:MAX_ROWS])) + ", ..." * (len(labels) > MAX_ROWS)
            which = f" ({named})" if len(labels) < len(self) else ""
            sentences.append(f"In {counted(len(labels), 'group')}{which}, {text}.")
        return sentences

    def _report(
        self,
        title: str,
        header: Sequence[str],
        align: str,
        cells: Callable[[int], Sequence[str]],
        sentences: Sequence[str] = (),
    ) -> Report:
        """A row for each of the first groups; `cells` is asked only for those that were fitted."""
        columns = self._counts()
        counts = {"n": columns["n"]}
        if "censored" in columns:
            counts["failed"] = np.subtract(columns["n"], columns["censored"])
        if "below" in columns:
            counts["below"] = columns["below"]
        rows = [
            [
                str(label),
                *(f"{column[at]:,}" for column in counts.values()),
                *(["-"] * len(header) if label in self.reasons else cells(at)),
            ]
            for at, label in enumerate(self.labels[:MAX_ROWS])
        ]
        unit = f" (in {self.data.unit})" if self.data.unit else ""
        title = f"{title} each of {counted(len(self), 'group')}{unit}"
        return Report(
            title,
            ["group", *counts, *header],
            "l" + "r" * len(counts) + align,
            rows,
            [*sentences, *self._notes()],
        )

    def _notes(self) -> list[str]:
        notes = list(self.batches[0].pooling)
        if len(self) > MAX_ROWS:
            notes.append(
                f"These are the first {MAX_ROWS}. The full table is in --output or to_dict()."
            )
        if self.reasons:
            notes.append(f"{counted(len(self.reasons), 'group')} could not be fitted:")
            notes += [f"  {label}: {reason}" for label, reason in list(self.reasons.items())[:10]]
        if rounded := int(np.count_nonzero(self._cells()[0] > 0)):
            notes.append(
                f"Continuous families allow for the rounding of the values in "
                f"{counted(rounded, 'group')}."
            )
        return notes + spreading(self.data.spread_ties().sum()) + omission(self.data.omitted)

    def _plot(
        self,
        ax: "Panels | None",
        label: str | None,
        groups: Iterable[Hashable] | None,
        title: str,
        limits: Callable[[Floats], Floats],
    ) -> Panels:
        from codelength.plots.groups import plot_groups

        def panel(group: Hashable, ax: "Axes") -> str | None:
            result = self[group]
            if isinstance(result, Unfitted):
                return result.reason
            assert isinstance(result, _Drawn)
            result.plot(ax, label=label)
            return None

        return plot_groups(
            self.labels, groups, ax, (label, self.data.unit), title, panel, limits, self.doubts
        )


def _plainly_fitting(coded: BatchLengths) -> Bools:
    passed, winners = np.zeros(len(coded.groups), bool), coded.lengths.argmin(0)
    for index, family in enumerate(
        coded.families if not (coded.pooling or coded.data.step) else ()
    ):
        if fit := coded.fits.get(family.name):
            places = np.flatnonzero(winners[fit.rows] == index)
            with quiet():
                passed[fit.rows[places]] = plainly_fits(fit, places)
    return passed


def _listed(column: Column) -> list[object]:
    if column.dtype.kind == "f" and np.isnan(column).any():
        column = np.where(np.isnan(column), np.array(None), column)
    listed: list[object] = column.tolist()
    return listed


def _count_of_kind(kind: int, coded: BatchLengths) -> Floats:
    rows = coded.batch.rest.plain[kind]
    return rows.n if rows else np.zeros(len(coded.groups))
