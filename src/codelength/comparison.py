"""One family's length under every code."""

from typing import TYPE_CHECKING, Unpack

from codelength.codes import CODES, NML, Code
from codelength.data.columns import UserColumn
from codelength.data.sample import Options
from codelength.errors import DataError
from codelength.families.base.catalogue import Families, resolve_all
from codelength.fitting import Fit, Fits, fit
from codelength.formatting import listing, parameters
from codelength.ranking import Ranking, Rankings, rank
from codelength.results.report import Plain, Report, Result, columns_of
from codelength.selection.lengths import by_reason

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Lengths(Result):
    """Each code's length, as the fit plus a complexity. `skipped` says why any is missing."""

    def __init__(self, fit: Fit, codes: dict[str, Code] = CODES) -> None:
        self.fit = fit
        self.complexities: dict[str, float] = {}
        self.skipped: dict[str, str] = {}
        for name, code in codes.items():
            try:
                own = fit.fitted_for(code)
            except DataError:
                self.skipped[name] = "it takes values as exact, and the family cannot hold them all"
                continue
            if obstacle := code.obstacle(own.family, own.batch):
                self.skipped[name] = obstacle
                continue
            try:
                self.complexities[name] = fit.complexity(code)
            except DataError:
                self.skipped[name] = "its length is not finite for these values"

    @property
    def lengths(self) -> dict[str, float]:
        return {name: each - self.fit.log_likelihood for name, each in self.complexities.items()}

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each code's complexity. Returns the axes."""
        from codelength.plots import canvas

        ax = ax or canvas.new_figure(6, 3).subplots()
        names, values = list(self.complexities), list(self.complexities.values())
        ax.bar_label(ax.barh(names, values, color=canvas.COLOURS[0]), fmt="%.3f", padding=3)
        ax.invert_yaxis()
        ax.margins(x=0.12)
        ax.set_title(canvas.literal(f"{self.fit.family.name}, {self.fit.reading.subject}"))
        canvas.axis_for_values(ax, "complexity (nats)", False)
        return ax

    def to_dict(self) -> Plain:
        fit = self.fit
        codes = [
            {"code": name, "length": length, "complexity": self.complexities[name]}
            for name, length in self.lengths.items()
        ]
        return {
            "family": fit.family.name,
            **fit.reading.to_dict(),
            "params": fit.params,
            "log_likelihood": fit.log_likelihood,
            "codes": codes,
            "skipped": self.skipped,
        }

    def to_table(self) -> Plain:
        return columns_of(self.to_dict()["codes"])

    def report(self) -> Report:
        fit = self.fit
        rows = [
            [name, *(f"{v:z.4f}" for v in (length, -fit.log_likelihood, self.complexities[name]))]
            for name, length in self.lengths.items()
        ]
        sentences = [
            f"The fit is minus the log-likelihood at {parameters(fit.params)}.",
            "The complexity is what each code charges for not knowing the parameters.",
            *fit.reading.sentences(),
            *(
                f"No {listing(names)}: {reason}."
                for reason, names in by_reason(self.skipped).items()
            ),
        ]
        title = f"Lengths in nats of {fit.reading.subject} under the {fit.family.name} family"
        return Report(title, ["code", "length", "fit", "complexity"], "lrrr", rows, sentences)


def compare_codes(
    x: UserColumn,
    family: Families = None,
    *,
    ranges: dict[str, tuple[float, float]] | None = None,
    by: None = None,
    **options: Unpack[Options],
) -> Lengths:
    """Every code's length for one family: by default, the one that `rank` puts first.

    `ranges` are the parameters' ranges for `nml`. The other options are as for `rank`, but `by`.
    """
    codes = CODES | {"nml": NML(**ranges or {})}
    named = [] if family is None else resolve_all(family)
    found: Fit | Fits | Ranking | Rankings
    if len(named) != 1:
        found = rank(x, family, by=by, **options)
    else:
        found = fit(x, named[0], by=by, **options)
    if isinstance(found, Fits | Rankings):
        raise ValueError("Codes are compared for one sample. For groups, rank with a code.")
    best = found if isinstance(found, Fit) else found[0]
    if best.reading.step and not best.reading.zeros and options.get("step") is None:
        # Most codes are defined for exact values, and all must share one fit.
        exact = fit(x, best.family, **options | {"step": 0})
        assert isinstance(exact, Fit)
        best = exact
    return Lengths(best, codes)
