"""Any family of lifetimes, of which only a fraction can fail."""

from collections.abc import Mapping

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.distributions.law import Law
from codelength.distributions.parts import DefectiveLaw
from codelength.families.base.composite import SHARE, Component, Composite, WithShare, about
from codelength.families.base.family import Family
from codelength.families.base.parametrisation import Parametrisation, Params
from codelength.formatting import number, rough_percent
from codelength.numerics.arrays import Floats


class _Coordinates(WithShare):
    def member(self, *at: Floats) -> tuple[Params, Law]:
        (params, law), fraction = self.part.member(*at[1:]), self.share(at[0])
        return params | {"fraction": fraction}, DefectiveLaw(law, fraction)


class Defective(Composite):
    """The `fraction` that can fail follow `base`, and the other units last for ever."""

    fits_at_edge = True

    def __init__(self, base: Family) -> None:
        super().__init__(base)
        self.base, self.title, self.support = base, f"defective({base.name})", base.support
        self.domains = {**base.domains, "fraction": SHARE}
        self.moving_support, self.has_corners = base.moving_support, base.has_corners

    def law(self, **params: Floats) -> Law:
        fraction = params.pop("fraction")
        return DefectiveLaw(self.base.law(**params), fraction)

    def parametrisation(self, batch: Batch, data: Points) -> Parametrisation:
        failures, running = batch.failures(self.support), batch.running
        # A unit younger than most failures has not yet shown which kind it is.
        lasted = (
            running.total(1.0 * (running.values > failures.quantile(0.75)[0])) if running else 0.0
        )
        share = np.minimum(failures.n / (failures.n + lasted), 0.9)
        return _Coordinates(about(self.base, failures), share)

    def components(self, params: Mapping[str, float]) -> list[Component]:
        own = {name: params[name] for name in self.base.domains}
        return [Component(self.base, params["fraction"], own)]

    def in_words(self, params: Mapping[str, float]) -> str:
        (weak,) = self.components(params)
        return (
            f"Only about {rough_percent(weak.weight)} of the units fail in this way, half of those "
            f"by the age of {number(weak.median, 3)}."
        )
