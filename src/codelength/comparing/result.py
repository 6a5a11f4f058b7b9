"""Do the groups differ, and which can be treated alike?"""

from collections.abc import Iterator
from functools import cached_property
from typing import Unpack

import numpy as np

from codelength.comparing.centres import MOST_TOGETHER, Centres, centres_of
from codelength.comparing.grid import Grid
from codelength.comparing.partitions import MOST_EXACT, every_partition, searched_partitions
from codelength.data.columns import UserColumn
from codelength.data.sample import Data, Options
from codelength.errors import DataError
from codelength.families.base.catalogue import Families
from codelength.families.base.quantity import checked_level
from codelength.fitting import Fits
from codelength.formatting import chance, counted, listing, number, omission
from codelength.intake.opening import intake
from codelength.numerics.arrays import Bools, Floats, Ints
from codelength.numerics.deferred import special
from codelength.numerics.parallel import in_parallel, quiet
from codelength.plots import Chart, Panels
from codelength.pooling.lengths import FAR_BEHIND, Pool, pooled_lengths
from codelength.pooling.population import Population
from codelength.results.by_group import Label
from codelength.results.intervals import Interval
from codelength.results.report import MAX_ROWS, Plain, Report, Result
from codelength.results.verdicts import skipped_sentences
from codelength.selection.candidates import Candidates
from codelength.selection.lengths import close_to_best, code_lengths

MOST_GROUPS = 20_000


class Comparison(Result):
    """Groups sorted into `clusters`, each of which can be treated as one."""

    def __init__(self, data: Data, candidates: Candidates) -> None:
        if len(data.labels or ()) > MOST_GROUPS:
            raise DataError(f"compare takes up to {MOST_GROUPS:,} groups. For more, use pool=True.")
        self._data, self._pool, self.labels = data, Pool(data, candidates), data.labels or []
        self.exact = len(self.labels) <= MOST_EXACT
        """Whether every partition was weighed."""
        tried = [
            p
            for p in self._pool.populations.values()
            if p.length < self._pool.best.length + FAR_BEHIND
        ]
        self._rows = self._pool.best.levels.rows
        sizes = self._rows.failures + self._rows.count("running")
        if not sizes.all():
            raise DataError(
                f"The group {self.labels[sizes.argmin()]!r} has no usable row. Leave it out."
            )
        grids = in_parallel(Grid, tried)
        found = in_parallel(every_partition if self.exact else searched_partitions, grids)
        shares = special.softmax(
            np.fmax(np.concatenate([each.log_joint for each in found]), -np.inf)
        )
        by_family = np.split(shares, np.cumsum([len(each.log_joint) for each in found[:-1]]))
        names = [population.model.family.name for population in tried]
        totals = sorted(
            zip(names, (float(each.sum()) for each in by_family), strict=True), key=lambda p: -p[1]
        )
        self.probabilities = dict(totals)
        """Each family's, the most probable first."""
        self._grid = grids[names.index(totals[0][0])]
        self.family = self._grid.model.family
        self.same = min(float(sum(each[0] for each in by_family)), 1.0)
        """The probability that all the groups are alike."""
        self.shapes_differ = float(
            sum(s @ each.own_shapes for s, each in zip(by_family, found, strict=True))
        )
        """The probability that they differ in shape or spread, and not in level alone."""
        partitions = dict[bytes, tuple[float, Ints]]()
        for own, each in zip(by_family, found, strict=True):
            for at in np.flatnonzero(own >= 1e-4 * own.max() * self.exact).tolist():
                if (clusters := each.clusters[at]) is not None:
                    key = clusters.tobytes()
                    partitions[key] = partitions.get(key, (0.0,))[0] + own[at], clusters
        _, clusters = max(partitions.values(), key=lambda pair: pair[0])
        if self.same > 0.5:
            clusters = 0 * clusters
        levels = np.bincount(clusters, self._grid.modes) / np.bincount(clusters)
        self._clusters: Ints = levels.argsort(kind="stable").argsort()[clusters]

    @property
    def clusters(self) -> list[list[Label]]:
        """The most probable partition, from the lowest level to the highest."""
        clusters: list[list[Label]] = [[] for _ in range(self._clusters.max() + 1)]
        for label, cluster in zip(self.labels, self._clusters.tolist(), strict=True):
            clusters[cluster].append(label)
        return clusters

    def _place(self, label: Label) -> int:
        if label not in self.labels:
            raise KeyError(f"There is no group {label!r}.")
        return self.labels.index(label)

    def _centres(self, population: Population, pair: Ints) -> Centres | None:
        model, rows = population.model, population.levels.rows
        own: list[Centres | None] = [None, None]
        if self.shapes_differ > 0.5:
            own = [centres_of(model, rows, pair[[at]], 0 * pair[:1], at) for at in (0, 1)]
        if not all(own):
            # A group too small to show a shape takes the shared one.
            groups = np.union1d(pair, np.argsort(-rows.failures, kind="stable")[:MOST_TOGETHER])
            if not any(own):
                return centres_of(model, rows, groups, groups.searchsorted(pair))
            places = groups.searchsorted(pair)
            own = [own[at] or centres_of(model, rows, groups, places[[at]], at) for at in (0, 1)]
        one, other = own
        if not (one and other):
            return None
        return Centres(*(np.concatenate(both, -1) for both in zip(one, other, strict=True)))

    def _under_each_rival(self, pair: Ints) -> list[Centres | None]:
        """The best family comes first."""
        populations = (self._pool.populations[name] for name in close_to_best(self.probabilities))
        with quiet():
            return [self._centres(each, pair) for each in populations]

    def _contrast(self, a: Label, b: Label, level: float, of: np.ufunc) -> Interval:
        pair, level = np.array([self._place(a), self._place(b)]), checked_level(level)
        if a == b:
            return Interval(*[float(of(1.0, 1.0))] * 3)
        if not (found := self._interval(pair, self._under_each_rival(pair), level, of)):
            raise DataError(f"There are too few values or failures to set {a!r} against {b!r}.")
        return found

    def _interval(
        self, pair: Ints, centres: list[Centres | None], level: float, of: np.ufunc
    ) -> Interval | None:
        if not (found := list(filter(None, centres))):
            return None
        tail, least = (1 - level) / 2, 0.0 if of is np.divide else -np.inf
        with quiet():
            ends = np.array([np.nanquantile(of(*each.draws.T), [tail, 1 - tail]) for each in found])
        # With no failure a life has no upper limit, and with no event a rate has no lower one.
        open_above, open_below = ~self._has_events[
            pair[:: -1 if self.family.support.discrete else 1]
        ]
        lower, upper = least if open_below else ends.min(), np.inf if open_above else ends.max()
        return Interval(float(of(*found[0].estimates)), float(lower), float(upper))

    def ratio(self, a: Label, b: Label, level: float = 0.95) -> Interval:
        """The median of `a` over that of `b`, with its interval. For counts it is of the means."""
        if self._signed:
            raise DataError("Some values are negative, so a ratio means little. Use difference.")
        return self._contrast(a, b, level, np.divide)

    def difference(self, a: Label, b: Label, level: float = 0.95) -> Interval:
        """The same for `a` less `b`."""
        return self._contrast(a, b, level, np.subtract)

    @cached_property
    def _has_events(self) -> Bools:
        """Whether each group has a failure, or a count above 0."""
        if not self.family.support.discrete:
            return self._rows.failures > 0
        owners = [kind.owners[np.atleast_2d(kind.values)[0] > 0] for kind in self._rows.kinds]
        return np.isin(np.arange(len(self.labels)), np.concatenate(owners))

    @property
    def _signed(self) -> bool:
        return bool(self._pool.field.whole.extent.lowest[0] < 0)

    @cached_property
    def _fits(self) -> Fits:
        own = Candidates.of(self.family)
        return Fits(
            code_lengths(self._data, own, None)
            if self.shapes_differ > 0.5
            else pooled_lengths(self._data, own)
        )

    @property
    def _centre_name(self) -> str:
        return "mean" if self.family.support.discrete else "median"

    def plot(
        self, ax: "Panels | None" = None, *, label: str | None = None, chart: Chart = "survival"
    ) -> Panels:
        """Overlay up to 12 groups' curves on their data. More, or counts, get intervals."""
        from codelength.plots.groups import plot_centres
        from codelength.plots.reliability import MOST_OVERLAID

        title = f"The probability that all are alike is {chance(self.same)}"
        if len(self.labels) <= MOST_OVERLAID and not self.family.support.discrete:
            return self._fits.overlaid(ax, label, None, chart, title)
        grid = self._grid
        with quiet():
            ends = grid.model.centre(
                grid.modes + [[-2], [2]] * grid.widths,
                grid.population.best.log_spread[0],
            )
        figures = np.vstack([self._table[self._centre_name], ends])
        name = f"{self._centre_name} {label or self._data.column or ''}".strip()
        return plot_centres(
            self.labels, self._clusters, figures, ax, (name, self._data.unit), title
        )

    @cached_property
    def _table(self) -> Plain:
        failures, running = self._rows.failures, self._rows.count("running") + self._data.unstarted
        table: Plain = {
            "group": list(self.labels),
            "n": np.rint(failures + running).astype(int).tolist(),
        }
        if running.any():
            table["censored"] = np.rint(running).astype(int).tolist()
        table["cluster"] = (self._clusters + 1).tolist()
        with quiet():
            population = self._grid.population
            centres: Floats = population.model.centre(
                self._grid.modes, population.best.log_spread[0]
            )
        if len(self.labels) > MOST_TOGETHER:
            return table | {self._centre_name: centres.tolist()}
        name, of = ("difference", np.subtract) if self._signed else ("ratio", np.divide)
        contrasts: list[tuple[float | None, ...]] = [(float(of(1.0, 1.0)),) * 3]
        for pair in (np.array([at, 0]) for at in range(1, len(self.labels))):
            found = self._under_each_rival(pair)
            if found[0]:
                centres[pair] = found[0].estimates
            contrasts.append(self._interval(pair, found, 0.95, of) or (None,) * 3)
        table[self._centre_name] = centres.tolist()
        ends = (name + end for end in ("", "_lower", "_upper"))
        return table | dict(zip(ends, map(list, zip(*contrasts, strict=True)), strict=True))

    @property
    def _past_the_data(self) -> bool:
        oldest = max(kind.values.max(initial=-np.inf) for kind in self._rows.kinds)
        return bool((np.array(self._table[self._centre_name])[self._has_events] > oldest).any())

    def to_table(self) -> Plain:
        """A row for each group. Up to 30 groups each have a ratio to the first."""
        return dict(self._table)

    def to_dict(self) -> Plain:
        return {
            "same": self.same,
            "shapes_differ": self.shapes_differ,
            "clusters": self.clusters,
            "exact": self.exact,
            "family": self.family.name,
            "probabilities": self.probabilities,
            "skipped": self._pool.skipped,
            "unit": self._data.unit,
            "omitted": self._data.omitted,
            "groups": self.to_table(),
        }

    def _sentences(self) -> Iterator[str]:
        same, clusters = (
            f"The probability that all are alike is {chance(self.same)}.",
            self.clusters,
        )
        if self.same > 0.5:
            yield f"The data shows no clear difference. {same}"
            yield "The intervals say how large one could be. They assume that there is one."
            return
        yield f"The groups {'differ' if self.same < 0.1 else 'may differ'}. {same}"
        if len(clusters) == 1:
            yield "No split into clusters is clear. With --pool, each group borrows from the rest."
        elif len(clusters) < len(self.labels):
            names = [
                ", ".join(map(str, each[:6])) + f" and {len(each) - 6:,} more" * (len(each) > 6)
                for each in clusters
            ]
            yield f"Those in one cluster can be treated alike: {' | '.join(names[:MAX_ROWS])}."
        if self._grid.model.free_spread or self.shapes_differ > 0.01:
            share = self.shapes_differ / (1 - self.same)
            how = "in shape too" if share > 0.5 else "in level alone"
            yield f"If they differ, it is most likely {how} ({chance(max(share, 1 - share))})."

    def report(self) -> Report:
        table, centre = self._table, self._centre_name
        counts = {"n": table["n"]}
        if "censored" in table:
            counts["failed"] = np.subtract(table["n"], table["censored"]).tolist()
        contrast = next((name for name in ("ratio", "difference") if name in table), None)
        rows = []
        for at, label in enumerate(self.labels[:MAX_ROWS]):
            row = [
                str(label),
                *(f"{each[at]:,}" for each in counts.values()),
                str(table["cluster"][at]),
            ]
            is_known = self._has_events[at] or self.family.support.discrete
            row.append(number(table[centre][at]) if is_known else "-")
            if contrast:
                figures = [table[contrast + end][at] for end in ("", "_lower", "_upper")]
                form = "{} ({} to {})" if is_known else "over {1}"
                row.append(
                    form.format(*Interval(*figures).shown())
                    if at and figures[0] is not None
                    else ""
                )
            rows.append(row)
        header = [
            "group",
            *counts,
            "cluster",
            centre,
            *[f"{contrast} to {self.labels[0]} (95%)"] * bool(contrast),
        ]
        sentences = [
            *self._sentences(),
            f"This rests on {listing(close_to_best(self.probabilities))}.",
            *["A group with no failure or event has only a bound; an estimate assumes half of one."]
            * (not self._has_events.all()),
            *["Some medians lie past every age in the data, where only a model can speak."]
            * ("censored" in table and self._past_the_data),
            *[f"These are the first {MAX_ROWS}. The full table is in --output or to_frame()."]
            * (len(self.labels) > MAX_ROWS),
            *omission(self._data.omitted),
            *skipped_sentences(self._pool.skipped, False),
        ]
        unit = f" (in {self._data.unit})" * bool(self._data.unit)
        align = "l" + "r" * (len(counts) + 2) + "l" * bool(contrast)
        return Report(
            f"Do {counted(len(self.labels), 'group')} differ{unit}?", header, align, rows, sentences
        )


def compare(
    x: UserColumn, by: UserColumn = None, families: Families = None, **options: Unpack[Options]
) -> Comparison:
    """Whether groups are all alike, which can be pooled, and by how much the others differ.

    `by` has a label for each value, unless `x` is a summary by group. The rest is as for `rank`.
    """
    return Comparison(*intake(x, families, by=by, **options))
