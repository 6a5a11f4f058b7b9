"""What comes next?"""

from typing import Any

from codelength import codes
from codelength.families.catalogue import Families
from codelength.prediction.mixing import ForSNML
from codelength.prediction.predictive import Predictive, Predictives
from codelength.selection.lengths import code_lengths
from codelength.summarizing import intake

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
    data, candidates = intake(
        x,
        families,
        censored=censored,
        weights=weights,
        by=by,
        nan_policy=nan_policy,
        step=step,
        unit=unit,
    )
    lone = len(candidates.families) == 1 and method == "universal"
    batches = code_lengths(data, candidates, None if lone else METHODS[method], predicting=True)
    if candidates.families[0].unordered:
        from codelength.prediction.unordered import unordered

        return unordered(batches, method)
    return Predictive(batches[0], method) if data.labels is None else Predictives(batches, method)
