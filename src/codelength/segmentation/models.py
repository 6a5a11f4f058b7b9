"""What the segments may be, and which models compete when none is named."""

import math
import re
from dataclasses import dataclass, replace
from functools import cache, cached_property

from codelength.data.events import SECONDS
from codelength.families import Family, resolve
from codelength.families.base.catalogue import FamilyLike
from codelength.families.base.series_form import SeriesForm
from codelength.series.values import Series

_VARIANT = re.compile(r"(normal|lognormal|ranks)(_trend)?(_ar1)?(_shared_sd)?")
_SHIFTED = "shifted_lognormal"
_POWER_LAW = "power_law"
# The laws whose dispersion, unless it is known, is always estimated once for all segments.
_SHARED = {"gamma": "shape", "negative_binomial": "size"}
# Past this total, rounding error in the costs of counts reaches a hundredth of a nat.
MOST_COUNTED = 1e13


@dataclass(frozen=True, eq=False)
class Model:
    """A family and its terms.

    A `shifted` model is normal in the log of the distance from a bound that it estimates. A
    `ranked` one is normal in the normal scores of the ranks.
    """

    family: Family
    form: SeriesForm
    trend: bool = False
    ar1: bool = False
    shared_sd: bool = False
    shifted: bool = False
    ranked: bool = False
    cyclic: bool = False
    power_law: bool = False
    """Events whose rate is a power of the time since the start."""
    out_of: bool = False
    """Counts that have an exposure or trials, and a shared dispersion."""

    @property
    def name(self) -> str:
        if self.shifted or self.power_law:
            return _SHIFTED if self.shifted else _POWER_LAW
        if self.out_of:
            return "binomial" if self.form.law == "bernoulli" else "poisson"
        terms = "_trend" * self.trend + "_ar1" * self.ar1 + "_shared_sd" * self.shared_sd
        return ("ranks" if self.ranked else self.family.name) + terms

    @cached_property
    def is_gaussian(self) -> bool:
        return self.form.law == "normal" and self.form.mean is None

    @property
    def terms(self) -> tuple[bool, bool, bool, bool]:
        return self.trend, self.ar1, self.shared_sd, self.cyclic

    @property
    def takes_logs(self) -> bool:
        return self.shifted or self.form.logs

    @cached_property
    def shared(self) -> str | None:
        """The parameter that is estimated once for all segments."""
        if self.shared_sd:
            return "sd"
        if self.out_of:
            return "dispersion"
        return None if self.form.dispersion else _SHARED.get(self.form.law)

    @cached_property
    def coefficients(self) -> int:
        return 1 + self.trend + self.ar1

    @cached_property
    def parameters(self) -> int:
        """How many each segment has."""
        own_sd = self.is_gaussian and not (self.shared_sd or self.form.dispersion)
        return self.coefficients + own_sd

    def min_size(self, asked: int | None, coded: bool) -> int:
        least = self.parameters + self.ar1
        if coded:
            return least + 1 if asked is None else max(asked, least)
        return asked or (1 if self.parameters == 1 else self.parameters + 1)


def _with_form(given: FamilyLike) -> tuple[Family, SeriesForm]:
    family = resolve(given)
    if family.series_form is None:
        raise ValueError(
            f"The {family.name} family has no segment cost. For positive values, "
            "use gamma or lognormal, or name no family."
        )
    return family, family.series_form


def model_named(family: FamilyLike) -> Model:
    return _by_name(family) if isinstance(family, str) else Model(*_with_form(family))


@cache
def _by_name(given: str) -> Model:
    name = re.sub(r"[\s-]+", "_", given.strip().lower())
    if name == _SHIFTED:
        return Model(*_with_form("normal"), shared_sd=True, shifted=True)
    if name == _POWER_LAW:
        return Model(*_with_form("exponential"), power_law=True)
    if variant := _VARIANT.fullmatch(name):
        title, *terms = variant.groups()
        trend, ar1, shared_sd = map(bool, terms)
        family = _with_form("normal" if title == "ranks" else title)
        return Model(*family, trend, ar1, shared_sd, ranked=title == "ranks")
    if name.startswith(("normal_", "lognormal_", "ranks_")) and "(" not in name:
        raise ValueError(
            f"Unknown model {given!r}. After normal, lognormal or ranks may come any of "
            "_trend, _ar1 and _shared_sd, in that order."
        )
    return Model(*_with_form(given))


@cache
def out_of_model(of_trials: bool) -> Model:
    return replace(model_named("bernoulli" if of_trials else "poisson"), out_of=True)


def model_of(family: FamilyLike, has_exposure: bool, has_trials: bool) -> Model:
    """For counts that are out of something, the model is of their rates."""
    if not (has_exposure or has_trials):
        return model_named(family)
    own = out_of_model(has_trials)
    if isinstance(family, str) and family.strip().lower() == own.name:
        return own
    model = model_named(family)
    if model.family.support.discrete and model.form.law != own.form.law:
        raise ValueError(
            f"These counts take {own.name}, which allows for extra spread, not {model.name}."
        )
    return own if model.family.support.discrete else model


def level_models(series: Series) -> list[Model]:
    """Those with only a level to each segment that can code these values, the simplest first."""
    least, greatest = series.ends
    positive = least > 0 and not series.is_minute
    if series.is_event_log:
        # Tied times say how many events there were, but nothing of the shape of their gaps.
        shaped = ["gamma", "lognormal_shared_sd"] * (series.tied < math.sqrt(len(series)))
        return [*map(model_named, ["exponential", *shaped, _POWER_LAW])]
    if series.out_of is not None:
        return [out_of_model(series.of_trials), model_named("normal_shared_sd")]
    is_count = least >= 0 and series.unit not in SECONDS and series.whole and series.step <= 1
    if is_count and greatest <= 1:
        return [model_named("bernoulli")]
    scales, others = ["normal_shared_sd"] + ["lognormal_shared_sd"] * positive, []
    # Only the normal's cost can be held to a resolution.
    if not series.resolution:
        scales.append("ranks_shared_sd")
        if is_count and series.values.sum() < MOST_COUNTED:
            others = ["poisson", "negative_binomial"]
        elif positive:
            others = ["exponential", "gamma"]
    return [*map(model_named, others + scales)]


@cache
def with_terms(model: Model, trend: bool, ar1: bool, shared_sd: bool, cyclic: bool) -> Model:
    return replace(model, trend=trend, ar1=ar1, shared_sd=shared_sd, cyclic=cyclic)
