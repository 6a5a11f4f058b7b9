"""Whether stated levels hold for each kind of row, and for the families with no closed form."""

import numpy as np

import codelength as cl
from benchmarks.accuracy.simulated import print_header, print_row

N, SAMPLES, CHECKS = 40, 600, 200
TRUTHS = {
    "weibull": {"shape": 1.5, "scale": 100.0},
    "lognormal": {"meanlog": 4.0, "sdlog": 0.8},
    "log_logistic": {"shape": 3.0, "scale": 100.0},
    "gev": {"location": 100.0, "scale": 15.0, "shape": 0.1},
    "student_t": {"location": 1000.0, "scale": 10.0, "df": 4.0},
    "shifted_lognormal": {"meanlog": 4.0, "sdlog": 0.8, "floor": 100.0},
}


def exact(law, shares, rng):
    return {"x": law.ppf(shares)}


def inspected(law, shares, rng):
    """At the truth's quintiles."""
    fifth = np.floor(5 * shares)
    lower, upper = law.ppf(np.maximum(fifth, 1) / 5), law.ppf((fifth + 1) / 5)
    return {"x": lower, "upper": np.where(fifth == 4, np.inf, upper), "below": fifth == 0}


def inspected_once(law, shares, rng):
    ages = rng.random(len(shares))
    return {"x": law.ppf(ages), "below": shares < ages, "censored": shares >= ages}


def half_below(law, shares, rng):
    return {"x": law.ppf(np.maximum(shares, 0.5)), "below": shares < 0.5}


def late_entry(law, shares, rng):
    entered = rng.uniform(0.01, 0.6, len(shares))
    return {"x": law.ppf(entered + shares * (1 - entered)), "entry": law.ppf(entered)}


def levels(name, kind, rng):
    law = cl.families.resolve(name).to_scipy(**TRUTHS[name])
    rows = kind(law, rng.random(N * SAMPLES), rng) | {"by": np.arange(N * SAMPLES) // N}
    low, high = cl.fit(family=name, **rows).interval(0.5)
    fitted = ~np.isnan(low)
    held = np.mean(((low < law.median()) & (law.median() < high))[fitted])
    covered = np.nanmean(law.cdf(cl.predict(families=name, **rows).ppf(0.95)))
    checks = cl.fit(family=name, **{key: column[: N * CHECKS] for key, column in rows.items()})
    rejected = np.mean([check == "fails" for check in checks.checks()])
    return [f"{100 * share:.1f}" for share in (fitted.mean(), held, covered, rejected)]


def main():
    rng = np.random.default_rng(4)
    print_header("Family", "Rows", "Fitted", "Median's interval", "95% limit", "Rejected")
    for name in TRUTHS:
        for kind in (exact, inspected, inspected_once, half_below, late_entry):
            if kind in (exact, half_below) or len(TRUTHS[name]) == 2:
                print_row(name, kind.__name__.replace("_", " "), *levels(name, kind, rng))


if __name__ == "__main__":
    main()
