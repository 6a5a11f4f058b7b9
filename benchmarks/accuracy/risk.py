"""Simulated KL risks of the exponential's predictives, beside the paper's formulas.

With `--pictures`, it also redraws the two pictures of docs/theory.md.
"""

import sys
from pathlib import Path

import numpy as np

import codelength as cl
from codelength import risk

SAMPLES = 200_000
LIMIT = (1 + np.log(np.pi / 6)) / 2
IMAGES = Path(__file__).parents[2] / "docs" / "images"
FORMULAS = {"snml": risk.snml_risk, "plugin": risk.plugin_risk}


def simulated(n, method, samples=SAMPLES):
    """The mean loss against the true density on fresh values, and its standard error."""
    rng = np.random.default_rng(n)
    x, future = rng.exponential(size=n * samples), rng.exponential(size=(20, samples))
    predictive = cl.predict(x, "exponential", by=np.arange(samples).repeat(n), method=method)
    losses = (-future - predictive.logpdf(future)).mean(0)
    return losses.mean(), losses.std() / np.sqrt(samples)


def gaps(family, sizes):
    """mml87 less cnml, for samples of these sizes with a mean of 2."""
    fits = cl.fit(np.full(len(sizes), 2), family, weights=sizes, by=sizes)
    return fits.complexity("mml87") - fits.complexity("cnml")


def draw():
    import matplotlib

    matplotlib.use("agg")
    from codelength.plots import canvas

    def finish(ax, label, name):
        canvas.axis_for_values(ax, "number of values, n", True)
        ax.set_ylabel(label)
        canvas.legend(ax)
        canvas.save(ax.figure, IMAGES / name)

    ax, sizes, marked = canvas.new_figure(6, 3.4).subplots(), np.arange(2, 101), (3, 5, 10, 30, 100)
    for (method, formula), colour in zip(FORMULAS.items(), canvas.COLOURS, strict=False):
        ax.semilogy(sizes, formula(sizes), color=colour, label=f"{method}: formula")
        dots = [simulated(n, method, 20_000)[0] for n in marked]
        ax.plot(marked, dots, "o", color=colour, label=f"{method}: simulated")
    finish(ax, "KL risk (nats)", "risk.png")
    ax, sizes = canvas.new_figure(6, 3.4).subplots(), np.unique(np.geomspace(1, 1e4, 60).round())
    for family, colour in zip(("exponential", "poisson"), canvas.COLOURS, strict=False):
        ax.plot(sizes, gaps(family, sizes), color=colour, label=family)
    ax.axhline(LIMIT, color=canvas.DATA_COLOUR, linestyle=":", label="(1 + log(π/6))/2")
    finish(ax, "mml87 − cnml (nats)", "gap.png")


def main():
    print("| n | SNML: formula | simulated | Plug-in: formula | simulated |")
    print("|---|---|---|---|---|")
    for n in (3, 5, 10, 30, 100):
        cells = [str(n)]
        for method, formula in FORMULAS.items():
            cells += [f"{formula(n):.5f}", "{:.5f} ± {:.5f}".format(*simulated(n, method))]
        print(f"| {' | '.join(cells)} |")
    if "--pictures" in sys.argv:
        draw()


if __name__ == "__main__":
    main()
