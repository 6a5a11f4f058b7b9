"""What comes next?"""

from typing import Any

from codelength import codes, contest
from codelength.families.catalogue import Families
from codelength.intake import intake
from codelength.prediction.mixing import ForSNML
from codelength.prediction.predictive import Predictive, Predictives

# Each method, and the code that weighs the families for it.
METHODS = {"universal": codes.resolve("bayes"), "plugin": codes.resolve("aic"), "snml": ForSNML()}


def predict(
    x: Any,
    families: Families = None,
    *,
    method: str = "universal",
    censored: Any = None,
    weights: Any = None,
    by: Any = None,
    nan_policy: str = "raise",
    step: float | None = None,
    unit: str | None = None,
) -> Any:
    """The distribution of the next value, allowing for what the data leaves unknown.

    `method="universal"` mixes each family's predictive by its probability. `"plugin"` is the usual
    practice, for comparison: the ML fit with the least AIC. `"snml"` is Schmidt and Makalic's
    sequential NML predictive. The other arguments are as for `rank`.

    Returns a `Predictive` or, with `by`, a `Predictives` mapping. Labels and rows, which have no
    limits, get a `LabelPredictive` and a `RowPredictive`.
    """
    if method not in METHODS:
        raise ValueError(f"Unknown method {method!r}. The methods are {', '.join(METHODS)}.")
    data, field = intake(
        x,
        families,
        censored=censored,
        weights=weights,
        by=by,
        nan_policy=nan_policy,
        step=step,
        unit=unit,
    )
    lone = len(field.families) == 1 and method == "universal"
    heats = contest.run(data, field, None if lone else METHODS[method], predicting=True)
    if field.families[0].unordered:
        from codelength.prediction.unordered import unordered

        return unordered(heats, method)
    return Predictive(heats[0], method) if data.labels is None else Predictives(heats, method)
