"""`predict` on real columns, beside simple rivals. Give the path of the Parquet file of columns."""

import sys
from functools import partial

import numpy as np
from sklearn.mixture import GaussianMixture

import codelength as cl
from benchmarks.accuracy.real_columns import LEVELS, SIZES, order_statistics, read_columns
from benchmarks.accuracy.simulated import print_header, print_row
from benchmarks.timing import best_times


def normals_by_bic(x):
    fits = [GaussianMixture(k, random_state=0).fit(x[:, None]) for k in (1, 2, 3, 4)]
    return min(fits, key=lambda fit: fit.bic(x[:, None]))


def limits(columns):
    methods = {
        "`predict`": lambda x: cl.predict(x).ppf(LEVELS),
        "order statistics": order_statistics,
    }
    print_header("n", "Limits", "Excess loss", "Under 1%", "Over 99%", "In band")
    for n in SIZES:
        for name, method in methods.items():
            found = [each.limit_scores(method(x)) for each in columns for x in each.samples(n)]
            loss, under, over, band = np.mean(found, 0)
            print_row(f"{n:,}", name, f"{loss:.2%}", f"{under:.2%}", f"{over:.2%}", f"{band:.0%}")


def leads(column, x):
    """Our log score less that of the kernels, and less that of the normal mixture."""
    ours, normals = cl.predict(x), normals_by_bic(x)
    from_below, from_above = (
        ours.cdf(column.upper) - ours.cdf(column.lower),
        ours.sf(column.lower) - ours.sf(column.upper),
    )
    score = column.log_score(np.where(column.upper < np.median(x), from_below, from_above))
    parts = normals.weights_, normals.means_.ravel(), np.sqrt(normals.covariances_.ravel())
    return score - column.log_score_of_kernels(x), score - column.log_score_of_normals(*parts)


def log_scores(columns):
    print_header(
        "n", "Better than `gaussian_kde`", "Better than `GaussianMixture`", "Better than both"
    )
    for n in (30, 1000):
        ahead = (
            np.array([np.mean([leads(each, x) for x in each.samples(n)], 0) for each in columns])
            > 0
        )
        print_row(f"{n:,}", *(f"{share:.0%}" for share in (*ahead.mean(0), ahead.all(1).mean())))


def speeds(columns):
    """Of one limit. The longer samples are drawn from every eighth column, with replacement."""
    rng = np.random.default_rng(0)
    print_header("n", "`predict`, ms", "`GaussianMixture`, ms", "Columns on which we are faster")
    for samples in (
        [each.values[:1000] for each in columns],
        [rng.choice(each.values, 10**5) for each in columns[::8]],
    ):
        runs = ([lambda x=x: cl.predict(x).ppf(0.99), partial(normals_by_bic, x)] for x in samples)
        ours, theirs = 1e3 * np.transpose([best_times(each, budget=0.02) for each in runs])
        print_row(
            f"{len(samples[0]):,}",
            f"{ours.mean():.1f}",
            f"{theirs.mean():.1f}",
            f"{np.mean(ours < theirs):.0%}",
        )


if __name__ == "__main__":
    real = read_columns(sys.argv[1])
    limits(real)
    log_scores(real)
    speeds(real)
