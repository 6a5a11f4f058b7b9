"""Predictions of labels and of rows, which have no order and so no limits."""

from collections.abc import Hashable
from typing import Generic, Protocol, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from codelength.distributions.categorical import CategoricalLaw
from codelength.distributions.elliptical import EllipticalLaw
from codelength.distributions.law import Law, Seed
from codelength.errors import DataError
from codelength.formatting import chance, number
from codelength.intake.unordered import Labelled
from codelength.numerics.arrays import Floats
from codelength.numerics.parallel import quiet
from codelength.prediction.distribution import Figures
from codelength.prediction.mixing import law_of
from codelength.results.by_group import Label
from codelength.results.data_notes import DataNotes
from codelength.results.report import MAX_ROWS, Plain, Report, Result
from codelength.selection.lengths import BatchLengths

ItsLaw = TypeVar("ItsLaw", bound=Law)


class _OfRows(Protocol):
    def holds(self, x: Floats) -> object:
        """Raises for rows of another width."""


def _shape(size: int | tuple[int, ...] | None) -> tuple[int, ...]:
    return (*(() if size is None else np.atleast_1d(size).tolist()), 1)


class _Unordered(Result, Generic[ItsLaw]):
    def __init__(self, coded: BatchLengths, method: str) -> None:
        (fit,) = coded.fits.values()
        self.family = fit.family
        self.method, self.reading = method, DataNotes.of(coded, 0)
        self.n = self.reading.n
        with quiet():
            self._law = cast(ItsLaw, law_of(fit, method))

    def _title(self) -> str:
        return f"What comes after {self.reading.subject}?"


class LabelPredictive(_Unordered[CategoricalLaw]):
    """The chance of each label coming next."""

    @property
    def _labels(self) -> list[Hashable]:
        return cast(Labelled, self.family).labels

    @property
    def chances(self) -> dict[Label, float]:
        return dict(zip(self._labels, self._law.p[:, 0].tolist(), strict=True))

    def pmf(self, label: Label) -> Floats | float:
        """The chance of a label, or of each in a list. One outside the categories has none."""
        chances = self.chances
        if isinstance(label, str | bytes | tuple) or np.ndim(label) == 0:
            return chances.get(label, 0.0)
        return np.array([chances.get(each, 0.0) for each in label])

    def logpmf(self, label: Label) -> Floats | float:
        with quiet():
            return np.log(self.pmf(label))

    def rvs(self, size: int | tuple[int, ...] | None = None, random_state: Seed = None) -> Label:
        places = self._law.sample(np.random.default_rng(random_state), _shape(size))[..., 0]
        return np.fromiter(self._labels, object)[places.astype(int)]

    def to_dict(self) -> Plain:
        return self.reading.to_dict() | {"method": self.method, "chances": self.chances}

    def to_table(self) -> Plain:
        chances = self.chances
        return {"label": list(chances), "chance": list(chances.values())}

    def report(self) -> Report:
        likeliest = sorted(self.chances.items(), key=lambda item: -item[1])
        rows = [[str(label), chance(share)] for label, share in likeliest[:MAX_ROWS]]
        hidden = len(likeliest) - len(rows)
        sentences = [f"{hidden:,} less likely labels are not shown."] * (hidden > 0)
        sentences += self.reading.sentences()
        return Report(self._title(), ["label", "chance"], "lr", rows, sentences)


class RowPredictive(_Unordered[EllipticalLaw]):
    """The next row: a multivariate t or, for `method="plugin"`, the fitted normal."""

    def logpdf(self, rows: ArrayLike) -> Figures:
        rows = np.asarray(rows, dtype=float)
        cast(_OfRows, self.family).holds(rows)
        with quiet():
            return self._law.log_density(np.moveaxis(rows, -1, 0)[..., None])[..., 0][()]

    def pdf(self, rows: ArrayLike) -> Figures:
        return np.exp(self.logpdf(rows))

    def mean(self) -> Floats:
        return self._law.mean()[:, 0]

    def rvs(self, size: int | tuple[int, ...] | None = None, random_state: Seed = None) -> Floats:
        draws = self._law.sample(np.random.default_rng(random_state), _shape(size))
        return np.moveaxis(draws[..., 0], 0, -1)

    def to_dict(self) -> Plain:
        law = self._law
        return self.reading.to_dict() | {
            "method": self.method,
            "centre": law.centre[:, 0].tolist(),
            "shape": law.spread[..., 0].tolist(),
            "degrees_of_freedom": None if law.degrees is None else float(law.degrees[0]),
        }

    def to_table(self) -> Plain:
        centres, scales = self._law.centre[:, 0], np.sqrt(np.diag(self._law.spread[..., 0]))
        columns = list(range(len(centres)))
        return {"column": columns, "centre": centres.tolist(), "scale": scales.tolist()}

    def report(self) -> Report:
        law, table = self._law, zip(*self.to_table().values(), strict=True)
        rows = [[str(at), *map(number, pair)] for at, *pair in table][:MAX_ROWS]
        kind = "normal" if law.degrees is None else f"t on {law.degrees[0]:,.0f} degrees of freedom"
        sentences = [f"The next row is multivariate {kind}.", *self.reading.sentences()]
        return Report(self._title(), ["column", "centre", "scale"], "lrr", rows, sentences)


def unordered(batches: list[BatchLengths], method: str) -> LabelPredictive | RowPredictive:
    rows = not batches[0].families[0].support.discrete
    if batches[0].data.labels is not None:
        raise DataError("Labels and rows are predicted for one group at a time, without by=.")
    return (RowPredictive if rows else LabelPredictive)(batches[0], method)
