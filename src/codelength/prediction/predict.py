"""What comes next?"""

from typing import Any

from codelength import codes, contest
from codelength.families.catalogue import Families
from codelength.intake import intake
from codelength.prediction.predictive import Predictive, Predictives

METHODS = ("universal", "plugin")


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
    practice, for comparison: the ML fit with the least AIC. The other arguments are as for `rank`.

    Returns a `Predictive` or, with `by`, a `Predictives` mapping.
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
    code = codes.resolve("aic" if method == "plugin" else "bayes")
    lone = len(field.families) == 1 and method == "universal"
    heats = contest.run(data, field, None if lone else code, predicting=True)
    return Predictive(heats[0], method) if data.labels is None else Predictives(heats, method)
