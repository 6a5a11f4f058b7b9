"""The Weibull family, above a floor."""

from codelength.families.base.shifted import Shifted
from codelength.families.weibull import Weibull


class ShiftedWeibull(Shifted):
    """x − `floor` is Weibull."""

    title = "shifted_weibull"
    base = Weibull()
