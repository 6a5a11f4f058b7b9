"""The gamma family, above a floor."""

from codelength.families.base.shifted import Shifted
from codelength.families.gamma import Gamma


class ShiftedGamma(Shifted):
    """x − `floor` is gamma."""

    title = "shifted_gamma"
    base = Gamma()
