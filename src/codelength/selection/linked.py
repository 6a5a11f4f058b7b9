"""Who competes where rows or groups each have a level of their own."""

from typing import NamedTuple

import numpy as np

from codelength.data.batch import Batch
from codelength.data.long_batch import batch_of
from codelength.data.rounding import Rounding
from codelength.data.sample import Data
from codelength.errors import DataError
from codelength.families.base.catalogue import resolve
from codelength.inference.linked.model import Linked, can_be_linked
from codelength.inference.linked.rows import OwnedRows
from codelength.selection.candidates import Candidates
from codelength.selection.eligibility import Eligibility
from codelength.selection.lengths import by_reason, rounding_for

NO_LINK = "it has no one level for covariates or groups to move"
# These stand in for the richer families, as the usual ones with heavier tails.
_HEAVY = ("log_logistic", "logistic")


class LinkedField(NamedTuple):
    """The models that can hold every row, and why the other families cannot."""

    models: list[Linked]
    skipped: dict[str, str]
    rounding: Rounding | None
    whole: Batch
    """All the rows as one group."""

    @classmethod
    def of(
        cls, data: Data, candidates: Candidates, source: Data | None = None, outliers: bool = False
    ) -> "LinkedField":
        """`data` may be a part of a `source`, by whose rows a bad value is then named.

        With `outliers`, a family joins that one wild value cannot lead astray.
        """
        if data.rows.events.sizes.sum() == 0 and not any(data.rows[1:]):
            raise DataError("This needs rows with values, and a summary of statistics has none.")
        families, first = list(candidates.families), np.zeros(1, np.int64)
        if not candidates.listed:
            heavy = map(
                resolve, (*_HEAVY, *["student_t(df=4)"] * outliers) * candidates.any_continuous
            )
            families = [*filter(can_be_linked, families), *heavy]
        whole = batch_of(data.rows.as_one_group(), first)
        if not whole.n[0]:
            raise DataError(
                "No unit has failed, so nothing tells one from another. Use rank for a bound."
            )
        rounding = rounding_for(data, whole, families, data.step)
        if rounding and not rounding.reach[0] > whole.extent.least[0]:
            rounding = None
        continuous = whole.with_cells(*rounding, False) if rounding else whole
        rules, skipped = Eligibility(data, first, whole, continuous, candidates), {}
        for family in families:
            reason = next((why for where, why in rules.obstacles(family) if where[0]), None)
            if reason := (reason if can_be_linked(family) else NO_LINK):
                skipped[family.name] = reason if isinstance(reason, str) else reason(0)
        models = [Linked(family) for family in families if family.name not in skipped]
        if (
            not models
            and can_be_linked(families[0])
            and not (families[0].needs_trials or data.out_of)
        ):
            (source or data).refuse_outside(families[0].support, families[0].name, data.step != 0)
        refuse_if_none(models, skipped)
        return cls(models, skipped, rounding, whole)

    def rows_for(self, model: Linked, rows: OwnedRows) -> OwnedRows:
        return rows if model.of_counts else rows.with_cells(self.rounding)


def refuse_if_none(fitted: list[Linked], skipped: dict[str, str]) -> None:
    if not fitted:
        why = (f"{', '.join(names)}: {reason}" for reason, names in by_reason(skipped).items())
        raise DataError(f"Cannot fit {'; '.join(why)}.")
