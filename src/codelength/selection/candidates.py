"""The families that a call considers."""

from functools import cache
from typing import NamedTuple

from codelength.data.out_of import OutOf
from codelength.families.base import catalogue
from codelength.families.base.closed_forms import ClosedForms
from codelength.families.base.family import Family


@cache
def _defaults() -> tuple[Family, ...]:
    return tuple(map(catalogue.resolve, catalogue.CONTINUOUS + catalogue.COUNTS))


class Candidates(NamedTuple):
    """The candidates. `chosen` is false if they are the defaults, which the data may thin out."""

    families: list[Family]
    chosen: bool
    listed: bool
    """Whether the user named each one, so that none is altered or left out unremarked."""
    checked: bool = False
    """Whether a summary that is made on the way must keep enough to show a misfit."""

    @classmethod
    def of(cls, families: catalogue.Families) -> "Candidates":
        if families is None:
            return cls(list(_defaults()), False, False)
        return cls(catalogue.resolve_all(families), True, not catalogue.set_name(families))

    def out_of(self, kind: OutOf | None) -> "Candidates":
        """Those for counts that come with their exposure or their trials."""
        if kind is None or self.listed:
            return self
        return self._replace(families=list(map(catalogue.resolve, catalogue.OUT_OF[kind])))

    def for_negative_values(self) -> list[Family]:
        """Those that join where the families of positive values drop out."""
        if self.listed or not self.any_continuous:
            return []
        return list(map(catalogue.resolve, catalogue.SIGNED))

    def admits(self, family: Family) -> bool:
        """Whether a richer family is of a kind that was asked for."""
        return any(each.support.discrete == family.support.discrete for each in self.families)

    @property
    def needs_values(self) -> bool:
        return any(family.needs_values for family in self.families)

    @property
    def names(self) -> list[str] | None:
        return [family.name for family in self.families] if self.chosen else None

    @property
    def summarised(self) -> list[ClosedForms]:
        closed = [family for family in self.families if isinstance(family, ClosedForms)]
        return [] if self.needs_values else closed

    @property
    def any_continuous(self) -> bool:
        return not all(family.support.discrete for family in self.families)
