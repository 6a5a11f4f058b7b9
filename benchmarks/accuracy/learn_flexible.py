"""Learn the flexible code's constants. Give the path of the Parquet file of columns.

It fits them three times from the same plain start: on all the columns, and on each half of the R
packages. Each half is then scored with the constants that were learned without it.
"""

import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from scipy import special

import codelength as cl
from benchmarks.accuracy.calibration import TRUTH_WEIGHTS, TRUTHS, labels
from benchmarks.accuracy.flexible import OTHERS
from benchmarks.accuracy.real_columns import LEVELS, SIZES, order_statistics, read_columns
from benchmarks.accuracy.simulated import print_header, print_row
from codelength.distributions.recorded import AsRecorded
from codelength.distributions.tabulated import Tabulated
from codelength.inference.flexible.constants import Constants
from codelength.inference.flexible.predictive import flexible_law
from codelength.prediction import flexible, mixing

START = Constants(4.0, 8.0, 0.5, 0.5, 10.0, 0.0, 1.0, 1.0)
STRIDES = Constants(3.0, 8.0, 0.25, 0.1, 3.0, 0.15, 0.3, 0.3)
OTHER_TRUTHS = list(OTHERS.values())[:5]
GRID = special.expit(np.linspace(-12, 12, 73))[:, None]


class Samples:
    """Samples of one size. The families' predictive is tabulated once, as no constant moves it."""

    def __init__(self, samples):
        self.size, self.parts = len(samples), []
        by = labels(len(samples), len(samples[0]))
        for coded in cl.predict(np.concatenate(samples), by=by).batches:
            for groups, law in mixing.parts(coded, "universal", START._replace(odds=0.0)):
                law = law.law if isinstance(law, AsRecorded) else law
                counts = law.support.discrete
                rows = np.flatnonzero(np.isin(coded.groups, groups))
                wide = flexible_law(
                    coded.unexplained().distinct.take(rows),
                    np.full(1, -np.inf),
                    START._replace(smoothing=1.0),
                )
                knots = wide.quantile(GRID, False)
                if counts:
                    knots = np.vstack([np.full(len(rows), -0.5), np.rint(knots) + 0.5])
                below = np.clip(law.beyond(knots, False), 1e-9, 1 - 1e-9)
                table = Tabulated(knots, special.logit(below))
                self.parts.append((coded, groups, rows, counts, table))

    def blends(self, constants):
        for coded, groups, rows, counts, families in self.parts:
            weight = flexible.flexible_weights(coded, "universal", constants)[rows]
            own = flexible_law(
                coded.unexplained().distinct.take(rows),
                flexible.evenness(coded, constants)[rows],
                constants,
            )
            knots = np.sort(np.vstack([own.values, families.values]), 0)
            below = weight * own.tail(knots, False) + (1 - weight) * families.tail(knots, False)
            law = Tabulated(
                knots, np.maximum.accumulate(special.logit(np.clip(below, 1e-12, 1 - 1e-12)))
            )
            yield groups, counts, law, flexible.as_recorded(coded, rows, law)

    def limits(self, constants):
        limits = np.full((self.size, len(LEVELS)), np.nan)
        for groups, counts, _, recorded in self.blends(constants):
            found = recorded.quantile(LEVELS[:, None], False).T
            limits[groups] = np.rint(found) if counts else found
        return limits


class Study:
    def __init__(self, columns):
        self.columns = {n: [each for each in columns for _ in each.samples(n)] for n in SIZES}
        drawn = {n: [x for each in columns for x in each.samples(n)] for n in SIZES}
        self.real = {n: Samples(drawn[n]) for n in SIZES}
        self.rival = {n: self._scores(n, map(order_statistics, drawn[n])) for n in SIZES}
        self.kernels = np.array(
            [
                each.log_score_of_kernels(x)
                for each, x in zip(self.columns[30], drawn[30], strict=True)
            ]
        )
        rng = np.random.default_rng(1)
        self.simulated = {
            n: Samples([x for truth in truths for x in truth.rvs((300, n), random_state=rng)])
            for n, truths in ((5, TRUTHS), (10, TRUTHS), (30, TRUTHS + OTHER_TRUTHS))
        }

    def _scores(self, n, limits):
        return np.array(
            [each.limit_scores(q) for each, q in zip(self.columns[n], limits, strict=True)]
        )

    def scores(self, n, constants):
        return self._scores(n, self.real[n].limits(constants))

    def leads(self, constants):
        """Each column's log score from 30 values, less that of the kernel estimate."""
        scores = np.empty(len(self.kernels))
        for groups, counts, law, recorded in self.real[30].blends(constants):
            for at, group in enumerate(groups):
                column, width = self.columns[30][group], getattr(recorded, "step", 0 * groups)[at]
                ends = np.array([column.lower, column.upper])
                if width := 1.0 if counts else width:
                    origin = 0.0 if counts else recorded.seen[0, at]
                    ends = origin + width * (np.floor((ends - origin) / width) + 0.5)
                below = special.expit(np.interp(ends, law.values[:, at], law.logits[:, at]))
                scores[group] = column.log_score(below[1] - below[0])
        return (scores - self.kernels).reshape(-1, 3).mean(1)

    def cost(self, constants):
        """The loss against the order statistics', plus a price for each promise that is broken."""
        total = 5 * max(0.89 - special.expit(self.leads(constants) / 0.01).mean(), 0)
        for n in SIZES:
            loss, under, over, _ = self.scores(n, constants).mean(0)
            ratio = loss / self.rival[n][:, 0].mean()
            total += ratio + 3 * max(ratio - 0.96, 0)
            total += 2 * sum(max(abs(100 * share - 1) - 0.3, 0) for share in (under, over))
        for samples in self.simulated.values():
            limits = samples.limits(constants)[:, -1].reshape(-1, 300)
            over = [
                100 * t.sf(q).mean() for t, q in zip(TRUTHS + OTHER_TRUTHS, limits, strict=False)
            ]
            total += max(abs(np.average(over[: len(TRUTHS)], weights=TRUTH_WEIGHTS) - 1) - 0.27, 0)
            total += sum(
                max(share - 1.85, 0) + 3 * max(0.58 - share, 0) for share in over[len(TRUTHS) :]
            )
        return total

    def learn(self):
        """By Nelder and Mead's search, restarted twice."""
        from scipy.optimize import minimize

        def constants(moves):
            return Constants(*np.round(np.add(START, moves * np.array(STRIDES)), 2).tolist())

        moves = np.zeros(len(START))
        for size in (1.0, 0.7, 0.4):
            simplex = moves + np.vstack([0 * moves, size * np.eye(len(moves))])
            options = {"maxfev": 100, "initial_simplex": simplex, "adaptive": True}
            moves = minimize(
                lambda m: np.nan_to_num(self.cost(constants(m)), nan=99),
                moves,
                method="Nelder-Mead",
                options=options,
            ).x
        return constants(moves)


def learn_and_score(learning, scored):
    with np.errstate(all="ignore"):
        constants, study = Study(learning).learn(), Study(scored)
        found = {n: (study.scores(n, constants), study.rival[n]) for n in SIZES}
        return constants, found, study.leads(constants)


def main(path):
    columns = read_columns(path)
    packages = [each.package for each in columns]
    by_size = sorted(set(packages), key=lambda name: (-packages.count(name), name))
    one, other = ([each for each in columns if each.package in by_size[at::2]] for at in (0, 1))
    with ProcessPoolExecutor(2) as pool:
        whole, *halves = pool.map(learn_and_score, (columns, one, other), (columns, other, one))
    print("From all:", whole[0], *(f"From half: {half[0]}" for half in halves), sep="\n")
    print_header("n", "Excess loss", "Order statistics", "Under 1%", "Over 99%", "In band")
    for n in SIZES:
        ours, rival = np.concatenate([half[1][n] for half in halves], 1).mean(1)
        print_row(
            f"{n:,}",
            *(f"{share:.2%}" for share in (ours[0], rival[0], *ours[1:3])),
            f"{ours[3]:.0%}",
        )
    ahead = np.concatenate([half[2] for half in halves]) > 0
    print(f"From 30 values, the log score beats the kernels' on {ahead.mean():.0%} of the columns.")


if __name__ == "__main__":
    main(sys.argv[1])
