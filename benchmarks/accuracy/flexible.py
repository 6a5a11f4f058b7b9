"""With no family named: limits off the families and on them, and how often parts are found."""

import numpy as np
from scipy import stats

import codelength as cl
from benchmarks.accuracy.calibration import TRUTHS, labels
from benchmarks.accuracy.simulated import CONTINUOUS, print_header, print_row, truth


class TwoModes:
    def __init__(self, apart):
        self.apart = apart

    def rvs(self, size, random_state):
        return random_state.normal(20, 1, size) + self.apart * (random_state.random(size) < 0.4)

    def sf(self, x):
        return 0.6 * stats.norm.sf(x, 20) + 0.4 * stats.norm.sf(x, 20 + self.apart)


class MostlyZeros:
    def rvs(self, size, random_state):
        return random_state.lognormal(size=size) * (random_state.random(size) < 0.3)

    def sf(self, x):
        return 0.3 * stats.lognorm(1).sf(x)


OTHERS = {
    "Gumbel": stats.gumbel_r(),
    "Student's t(3)": stats.t(3),
    "Pareto(2.5)": stats.pareto(2.5),
    "uniform": stats.uniform(),
    "two modes": TwoModes(6),
    "70% zeros, else lognormal": MostlyZeros(),
}


def exceeded(rng):
    print_header("Truth", "n = 30", "n = 300")
    for name, law in OTHERS.items():
        limits = (
            cl.predict(law.rvs(n * count, random_state=rng), by=labels(count, n)).ppf(0.99)
            for n, count in ((30, 2000), (300, 400))
        )
        print_row(name, *(f"{law.sf(each).mean():.2%}" for each in limits))


def efficiency(rng, count=400, n=1000):
    ratios = []
    for law in TRUTHS:
        x = law.rvs((count, n), random_state=rng)
        limits = cl.predict(x.ravel(), by=labels(count, n)).ppf(0.999), np.quantile(x, 0.999, 1)
        ours, theirs = np.linalg.norm(limits - law.ppf(0.999), axis=1)
        ratios.append(ours / theirs)
    print("The RMS error of the 99.9% limit, over that of np.quantile:", np.round(ratios, 2))


def share_split(law, n, count, rng, families=None):
    winners = cl.rank(law.rvs(n * count, random_state=rng), families, by=labels(count, n)).winners()
    return np.mean([name.startswith("mixture") for name in winners])


def splits(rng, sizes=(30, 100, 1000)):
    print_header("Truth", *(f"n = {n:,}" for n in sizes))
    one = [[share_split(truth(name), n, 300, rng) for n in sizes] for name in CONTINUOUS]
    print_row("one family, the worst of six", *(f"{share:.1%}" for share in np.max(one, 0)))
    listed = (
        share_split(stats.norm(), n, 300, rng, ["normal", "mixture(normal, 2)"]) for n in sizes
    )
    print_row(
        "a normal, with only its mixture listed as a rival", *(f"{share:.1%}" for share in listed)
    )
    for apart in (3, 4, 6):
        found = (share_split(TwoModes(apart), n, 100, rng) for n in sizes)
        print_row(f"two normals, {apart} sd apart", *(f"{share:.0%}" for share in found))


if __name__ == "__main__":
    for study in (exceeded, efficiency, splits):
        study(np.random.default_rng(2027))
