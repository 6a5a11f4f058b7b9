"""What the segments may be, and which models compete when none is named."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from codelength.data.events import SECONDS
from codelength.families import Family, resolve
from codelength.families.base.catalogue import FamilyLike
from codelength.families.base.series_form import SeriesForm
from codelength.series.values import Series

_VARIANT = re.compile(r"(normal|lognormal)(_trend)?(_ar1)?(_shared_sd)?")
_SHIFTED = "shifted_lognormal"
_RANKS = ("ranks_shared_sd", "ranks")
# The laws whose dispersion, unless it is known, is always estimated once for all segments.
_SHARED = {"gamma": "shape", "negative_binomial": "size"}
# Past this total, rounding error in the costs of counts reaches a hundredth of a nat.
MOST_COUNTED = 1e13


@dataclass(frozen=True)
class Model:
    """A family and its terms. Counts are multiples of `unit`.

    A `shifted` model is normal in the log of the distance from a bound that it estimates. A
    `ranked` one is normal in the normal scores of the ranks.
    """

    family: Family
    form: SeriesForm
    trend: bool = False
    ar1: bool = False
    shared_sd: bool = False
    unit: float = 1.0
    shifted: bool = False
    ranked: bool = False

    @property
    def name(self) -> str:
        if self.shifted:
            return _SHIFTED
        terms = "_trend" * self.trend + "_ar1" * self.ar1 + "_shared_sd" * self.shared_sd
        return ("ranks" if self.ranked else self.family.name) + terms

    @cached_property
    def is_gaussian(self) -> bool:
        return self.form.law == "normal" and self.form.mean is None

    @property
    def takes_logs(self) -> bool:
        return self.shifted or self.form.logs

    @cached_property
    def shared(self) -> str | None:
        """The parameter that is estimated once for all segments."""
        if self.shared_sd:
            return "sd"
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
    if isinstance(family, str):
        name = re.sub(r"[\s-]+", "_", family.strip().lower())
        if name == _SHIFTED:
            return Model(*_with_form("normal"), shared_sd=True, shifted=True)
        if name in _RANKS:
            return Model(*_with_form("normal"), shared_sd=name != "ranks", ranked=True)
        if variant := _VARIANT.fullmatch(name):
            title, trend, ar1, shared_sd = variant.groups()
            return Model(*_with_form(title), bool(trend), bool(ar1), bool(shared_sd))
        if name.startswith(("normal_", "lognormal_")) and "(" not in name:
            raise ValueError(
                f"Unknown model {family!r}. After normal or lognormal may come any of "
                "_trend, _ar1 and _shared_sd, in that order."
            )
    return Model(*_with_form(family))


def by_ranks() -> list[Model]:
    return [model_named(name) for name in _RANKS]


def _variants(title: str) -> list[Model]:
    terms = ("", "_trend", "_ar1", "_trend_ar1")
    return [model_named(title + term + sd) for term in terms for sd in ("_shared_sd", "")]


def candidates(series: Series) -> list[Model]:
    """The models that could have made these values, the simplest first."""
    (least, greatest), values = series.ends, series.values
    waits = [model_named(name) for name in ("exponential", "gamma")]
    if series.is_event_log:
        # Tied times say how many events there were, but nothing of the shape of their gaps.
        many_ties = series.tied > 0.1 * len(series)
        return waits[:1] if many_ties else [*waits, model_named("lognormal_shared_sd")]
    is_count = least >= 0 and series.unit not in SECONDS and series.whole
    # Multiples of 5, say, are counts of fives, but a spike or two among zeros shows no unit.
    if is_count and 1 < series.recording.divisor[0] < np.inf:
        is_count = bool(np.count_nonzero(values) <= 2)
    if is_count and greatest <= 1:
        return [model_named("bernoulli")]
    models, gaussian = [], _variants("normal")
    if is_count and values.sum() < MOST_COUNTED:
        models += [model_named("poisson"), model_named("negative_binomial")]
    elif series.is_coarse and least >= 0 and values.sum() < MOST_COUNTED * series.divisor:
        models.append(replace(model_named("negative_binomial"), unit=series.divisor))
    # Only the normal's cost allows for coarse rounding. Far from zero, the others only repeat it.
    near_zero = least >= 0 and greatest > 1.1 * least
    if near_zero and not (series.is_coarse or series.is_minute or series.zero_stands_apart):
        models += waits
        gaussian += _variants("lognormal")
    if series.is_skewed and not series.is_coarse:
        gaussian.append(model_named(_SHIFTED))
    if series.has_atom:
        # Every chance run of that value would be a segment with no spread.
        gaussian = [model for model in gaussian if model.shared_sd]
    models += sorted(gaussian, key=lambda model: model.coefficients)
    roomy = [model for model in models if 2 * model.min_size(None, True) <= len(series)]
    return roomy or [model_named("normal")]
