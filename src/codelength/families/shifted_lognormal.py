"""The lognormal family, above a floor."""

from codelength.families.base.shifted import Shifted
from codelength.families.lognormal import LogNormal


class ShiftedLogNormal(Shifted):
    """x − `floor` is lognormal."""

    title = "shifted_lognormal"
    base = LogNormal()
