"""The families that a call considers."""

from functools import cache
from typing import NamedTuple

from codelength.families import catalogue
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

    @classmethod
    def of(cls, families: catalogue.Families) -> "Candidates":
        if families is None:
            return cls(list(_defaults()), False, False)
        return cls(catalogue.resolve_all(families), True, not catalogue.set_name(families))

    @property
    def needs_values(self) -> bool:
        return any(family.needs_values for family in self.families)
