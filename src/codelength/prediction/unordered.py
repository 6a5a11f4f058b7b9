"""Predictions of labels and of rows, which have no order and so no limits."""

from typing import Any

import numpy as np

from codelength.errors import DataError
from codelength.formatting import chance, number
from codelength.numerics.parallel import quiet
from codelength.prediction.mixing import law_of
from codelength.results.data_notes import DataNotes
from codelength.results.report import MAX_ROWS, Plain, Report, Result
from codelength.selection.lengths import BatchLengths


def _shape(size: int | tuple[int, ...] | None) -> tuple[int, ...]:
    return (*(() if size is None else np.atleast_1d(size).tolist()), 1)


class _Unordered(Result):
    def __init__(self, coded: BatchLengths, method: str) -> None:
        (fit,) = coded.fits.values()
        self.family: Any = fit.family
        self.method, self.reading = method, DataNotes.of(coded, 0)
        self.n = self.reading.n
        with quiet():
            self._law: Any = law_of(fit, method)

    def _title(self) -> str:
        return f"What comes after {self.reading.subject}?"


class LabelPredictive(_Unordered):
    """The chance of each label coming next."""

    @property
    def chances(self) -> dict[Any, float]:
        return dict(zip(self.family.labels, self._law.p[:, 0].tolist(), strict=True))

    def pmf(self, label: Any) -> Any:
        """The chance of a label, or of each in a list. One outside the categories has none."""
        chances = self.chances
        if isinstance(label, str | bytes | tuple) or np.ndim(label) == 0:
            return chances.get(label, 0.0)
        return np.array([chances.get(each, 0.0) for each in label])

    def logpmf(self, label: Any) -> Any:
        with quiet():
            return np.log(self.pmf(label))

    def rvs(self, size: int | tuple[int, ...] | None = None, random_state: Any = None) -> Any:
        places = self._law.sample(np.random.default_rng(random_state), _shape(size))[..., 0]
        return np.fromiter(self.family.labels, object)[places.astype(int)]

    def to_dict(self) -> Plain:
        return self.reading.to_dict() | {"method": self.method, "chances": self.chances}

    def report(self) -> Report:
        likeliest = sorted(self.chances.items(), key=lambda item: -item[1])
        rows = [[str(label), chance(share)] for label, share in likeliest[:MAX_ROWS]]
        hidden = len(likeliest) - len(rows)
        sentences = [f"{hidden:,} less likely labels are not shown."] * (hidden > 0)
        sentences += self.reading.sentences()
        return Report(self._title(), ["label", "chance"], "lr", rows, sentences)


class RowPredictive(_Unordered):
    """The next row: a multivariate t or, for `method="plugin"`, the fitted normal."""

    def logpdf(self, rows: Any) -> Any:
        rows = np.asarray(rows, dtype=float)
        self.family.holds(rows)
        with quiet():
            return self._law.log_density(np.moveaxis(rows, -1, 0)[..., None])[..., 0][()]

    def pdf(self, rows: Any) -> Any:
        return np.exp(self.logpdf(rows))

    def mean(self) -> Any:
        return self._law.mean()[:, 0]

    def rvs(self, size: int | tuple[int, ...] | None = None, random_state: Any = None) -> Any:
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

    def report(self) -> Report:
        law = self._law
        pairs = zip(law.centre[:, 0], np.sqrt(np.diag(law.spread[..., 0])), strict=True)
        rows = [[str(at), *map(number, pair)] for at, pair in enumerate(pairs)][:MAX_ROWS]
        kind = "normal" if law.degrees is None else f"t on {law.degrees[0]:,.0f} degrees of freedom"
        sentences = [f"The next row is multivariate {kind}.", *self.reading.sentences()]
        return Report(self._title(), ["column", "centre", "scale"], "lrr", rows, sentences)


def unordered(batches: list[BatchLengths], method: str) -> LabelPredictive | RowPredictive:
    rows = not batches[0].families[0].support.discrete
    if batches[0].data.labels is not None:
        raise DataError("Labels and rows are predicted for one group at a time, without by=.")
    return (RowPredictive if rows else LabelPredictive)(batches[0], method)
