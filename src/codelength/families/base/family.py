"""What every family provides."""

import math
import numbers
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self, cast

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.support import Support
from codelength.distributions.compound import mean_by_quantiles
from codelength.distributions.law import Law
from codelength.distributions.scipy_form import Frozen, frozen
from codelength.families.base.link import Link
from codelength.families.base.parameters import Parameter, Positive
from codelength.families.base.parametrisation import Declared, Parametrisation, Params
from codelength.families.base.series_form import SeriesForm
from codelength.numerics.arrays import Floats
from codelength.numerics.search import first_float


class Family(ABC):
    """A parametric family: its `title`, `support` and parameters, and five formulas.

    Each formula takes the parameters by name, as arrays that broadcast against `x`, and need only
    be right for `x` inside the support. `Gamma(shape=2)` fixes a parameter, in any family.
    """

    title: str
    """The name without any known parameters."""
    support: Support
    domains: Mapping[str, Parameter] = {}
    """The free parameters, from the class attributes such as `shape = Positive()`."""
    known: dict[str, float] = {}  # noqa: RUF012 (replaced, never changed)
    series_form: SeriesForm | None = None
    """What `segment` and `Monitor` need of it, if they can take it."""
    link: Link | None = None
    """How covariates move it, if they can. It then has `linked` too."""
    needs_trials = False
    """Whether it is for counts that each come with their own number of trials."""
    takes: Literal["numbers", "labels", "rows"] = "numbers"

    proper_prior = False
    """Whether its prior integrates, so that the codes need no artificial values."""
    not_jeffreys: str | None = "its prior is not declared to be Jeffreys'"
    """Why it has no `mml87` length; None if the codes' prior is exactly √det F₁."""
    two_part = False
    """Whether its length is an MML message, with the data's own information, under `bayes` too."""
    needs_values = True
    """Whether it lacks a sufficient statistic of fixed size."""
    has_corners = False
    """Whether the likelihood has corners or edges at its maximum, which defeat Newton's method."""
    moving_support = False
    """Whether a parameter moves an end of the distribution."""
    unbounded_reason = "it has no finite fit: the likelihood keeps rising towards the edge"
    predicts_unbounded = False
    """Whether the predictive is sound even where there is no finite fit."""
    fits_at_edge = False
    """Whether the limit that such a likelihood rises to is itself a sound fit."""
    predictive_has_mean = False
    """Whether the predictive's mean is finite, given enough values."""
    unordered = False
    """Whether its values are labels or rows, which have no quantiles."""

    def __init_subclass__(cls) -> None:
        own = {name: each for name, each in vars(cls).items() if isinstance(each, Parameter)}
        cls.domains = own or cls.domains

    def __new__(cls, *_: object, **options: object) -> Self:
        known = {n: value for n, value in options.items() if n in cls.domains and value is not None}
        if not known:
            return super().__new__(cls)
        whole = cls(**{name: value for name, value in options.items() if name not in cls.domains})
        values = {n: known_value(n, value, cls.domains[n]) for n, value in known.items()}
        if whole.takes != "numbers":
            raise ValueError(f"No parameter of {whole.title} can be known.")
        if len(values) == len(whole.domains):
            raise ValueError(f"With {' and '.join(values)} known, nothing is left to fit.")
        return cast(Self, whole.fixing(**values))

    def __init__(self, *unnamed: object, **known: object) -> None:
        if unnamed:
            names = ", ".join(f"{name}=" for name in type(self).domains)
            raise TypeError(f"Give a known parameter of {self.title} by its name: {names}")
        if unknown := known.keys() - type(self).domains.keys():
            raise TypeError(f"{self.title} has no parameter {min(unknown)!r}")

    @abstractmethod
    def logpdf(self, x: Floats, /, *args: Any, **params: Any) -> Floats:
        """The log of the density, or of the probability for counts."""

    @abstractmethod
    def logcdf(self, x: Floats, /, *args: Any, **params: Any) -> Floats:
        """log P(X ≤ x)."""

    @abstractmethod
    def logsf(self, x: Floats, /, *args: Any, **params: Any) -> Floats:
        """log P(X > x)."""

    @abstractmethod
    def start(self, data: Points, /) -> Mapping[str, Floats | float]:
        """Rough parameters, from a value for each row: see `data.mean`, `sd` and `quantile`."""

    @abstractmethod
    def log_prior(self, *args: Any, **params: Any) -> Floats | float:
        """The log of the prior density of the parameters, which need not integrate.

        It also takes `predictive`, which is true for limits and intervals, and false for codes.
        Only with this exact signature may a subclass name its parameters and pass a type checker.
        """

    def ppf(self, p: Floats, /, *args: Any, **params: Any) -> Floats:
        """The quantile. This default searches for it."""
        return FormulaLaw(self, params).searched(p, False)

    def expectation(self, *args: Any, **params: Any) -> Floats:
        """The mean. This default integrates for it."""
        shape = np.broadcast_shapes(*map(np.shape, params.values()))
        return mean_by_quantiles(FormulaLaw(self, params), shape)

    def strides(self, **params: Floats) -> Params:
        """For a parameter whose natural unit depends on the others: that unit.

        For a positive parameter, it is the unit of its log. Strides only save time.
        """
        return {}

    def linked(self, level: Floats, spread: Floats) -> Params:
        """The parameters at a level and a spread, as its `link` describes."""
        raise NotImplementedError

    def log_kernel(self, counts: Floats, level: Floats, size: Floats | float) -> Floats | None:
        """The log of the counts' chances at a level, less a constant, if that is far quicker."""
        return None

    def to_scipy(self, **params: float) -> Frozen:
        """The distribution at these parameters, frozen, for `scipy.stats`."""
        return frozen(self.law(**{n: np.array([v]) for n, v in params.items()}), self.title)

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(self.domains)

    @property
    def name(self) -> str:
        if not self.known:
            return self.title
        return f"{self.title}({', '.join(f'{k}={v:.15g}' for k, v in self.known.items())})"

    @property
    def dimension(self) -> int:
        """The number of free parameters."""
        return len(self.domains)

    @property
    def artificial_values(self) -> int:
        """How many values at the sample's own mean statistic make the prior proper."""
        return 0 if self.proper_prior else self.dimension

    @property
    def needs_spread(self) -> bool:
        """Whether a sample of one repeated value has an infinite likelihood."""
        return self.dimension > 1

    @property
    def may_have_mean(self) -> bool:
        """Whether the predictive's mean is worth summing."""
        return self.predictive_has_mean or self.dimension == 1

    def law(self, **params: Floats) -> Law:
        """The distribution at these free parameters."""
        return FormulaLaw(self, params)

    def prior_at(self, params: Params, predictive: bool) -> Floats | float:
        return self.log_prior(**params, predictive=predictive)

    def origin(self, batch: Batch, data: Points) -> Params:
        """`start`, with an entry for each group. `data` is the batch's representative."""
        start = self.start(data)
        return {name: start[name] + np.zeros_like(batch.n) for name in self.domains}

    def parametrisation(self, batch: Batch, data: Points) -> Parametrisation:
        return Declared(self, self.origin(batch, data), data)

    def fixing(self, **known: float) -> "Family":
        """The family with these parameters known."""
        return Known(self, **known)

    def bound_to(self, names: list[Hashable]) -> "Family":
        """If it takes labels or rows: the family for data with these labels or columns."""
        return self

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Family) and (type(self), self.name) == (type(other), other.name)

    def __hash__(self) -> int:
        return hash(self.name)


class GivenByLaw(Family):
    """A family that has its own `law`, from which its formulas follow."""

    def logpdf(self, x: Floats, /, *args: Any, **params: Any) -> Floats:
        return self.law(**params).log_density(x)

    def logcdf(self, x: Floats, /, *args: Any, **params: Any) -> Floats:
        return self.law(**params).log_cdf(x)

    def logsf(self, x: Floats, /, *args: Any, **params: Any) -> Floats:
        return self.law(**params).log_survival(x)


class Known(Family):
    """Any family, with some of its parameters known. A subclass may add closed forms."""

    def __new__(cls, *_: object, **options: object) -> Self:
        return object.__new__(cls)

    def __init__(self, whole: Family, **fixed: float) -> None:
        self.whole, self.title, self.known = whole, whole.title, whole.known | fixed
        self.fixed = {name: np.array([value], dtype=float) for name, value in fixed.items()}
        self.domains = {name: each for name, each in whole.domains.items() if name not in fixed}
        self.link, self.needs_trials = whole.link and whole.link.fixing(fixed), whole.needs_trials
        for trait in ("support", "has_corners", "moving_support", "fits_at_edge"):
            if getattr(type(self), trait, None) in (None, False):
                setattr(self, trait, getattr(whole, trait))

    def logpdf(self, x: Floats, /, *args: Any, **params: Any) -> Floats:
        return self.whole.logpdf(x, **params, **self.fixed)

    def logcdf(self, x: Floats, /, *args: Any, **params: Any) -> Floats:
        return self.whole.logcdf(x, **params, **self.fixed)

    def logsf(self, x: Floats, /, *args: Any, **params: Any) -> Floats:
        return self.whole.logsf(x, **params, **self.fixed)

    def linked(self, level: Floats, spread: Floats) -> Params:
        return {
            name: v for name, v in self.whole.linked(level, spread).items() if name in self.domains
        }

    def law(self, **params: Floats) -> Law:
        fixed = {name: value.reshape(()) for name, value in self.fixed.items()}
        return self.whole.law(**params, **fixed)

    def to_scipy(self, **params: float) -> Frozen:
        return self.whole.to_scipy(**params, **{name: self.known[name] for name in self.fixed})

    def start(self, data: Points, /) -> Mapping[str, Floats | float]:
        # The whole family's start may need a spread that these values lack.
        nearby = Points(np.array([[0.999], [1.001]]) * data.mean, np.array([data.n, data.n]) / 1e3)
        return self.whole.start(data.joined(nearby))

    def strides(self, **params: Floats) -> Params:
        strides = self.whole.strides(**params, **self.fixed)
        return {name: stride for name, stride in strides.items() if name in self.domains}

    def log_prior(self, *args: Any, **params: Any) -> Floats | float:
        predictive = params.pop("predictive", False)
        # The prior that predicts treats each parameter alone, so for one it is Jeffreys'.
        return self.whole.prior_at(params | self.fixed, predictive or self.dimension == 1)


@dataclass
class FormulaLaw(Law):
    """A member of a family that is given by its formulas."""

    family: Family
    params: Params

    @property
    def support(self) -> Support:
        return self.family.support

    def log_density(self, x: Floats) -> Floats:
        return self.family.logpdf(x, **self.params)

    def log_survival(self, x: Floats) -> Floats:
        return self.family.logsf(x, **self.params)

    def log_cdf(self, x: Floats) -> Floats:
        return self.family.logcdf(x, **self.params)

    def tail(self, x: Floats, upper: bool) -> Floats:
        return np.exp(self.log_survival(x) if upper else self.log_cdf(x))

    def mean(self) -> Floats:
        return self.family.expectation(**self.params)

    def bulk(self) -> tuple[Floats, Floats]:
        low, median, high = (self.quantile(np.array(p), False) for p in (0.16, 0.5, 0.84))
        return median, (high - low) / 2 + self.support.discrete

    def quantile(self, p: Floats, upper: bool) -> Floats:
        if upper and p.min() < 1e-6:  # 1 − p would lose its digits
            return self.searched(p, True)
        return self.family.ppf(1 - p if upper else p, **self.params)

    def searched(self, p: Floats, upper: bool) -> Floats:
        sign, goal, support = -1.0 if upper else 1.0, np.log(p), self.support
        return first_float(
            lambda x: sign * self.log_beyond(x, upper) >= sign * goal, support.low, support.high
        )


_POSITIVE = Positive()


def known_value(name: str, value: object, parameter: Parameter = _POSITIVE) -> float:
    """Check a parameter that the user has fixed."""
    number = float(value) if isinstance(value, numbers.Real) else math.nan
    if not parameter.domain.low < number < parameter.domain.high:
        raise ValueError(f"The known {name} must be {parameter}, not {value!r}.")
    return number
