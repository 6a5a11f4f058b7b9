"""`python -m benchmarks` writes the table in docs/speed.md.

With `all`, or the names of modules in `speed/`, it prints every case beside its targets.
"""

import compileall
import importlib
import pkgutil
import re
import sys
from pathlib import Path

import codelength
from benchmarks import speed
from benchmarks.timing import best_times, peak_bytes

PAGE = Path(__file__).parents[1] / "docs" / "speed.md"
HEADER = [
    "| Work | Through | Size | Time | Peak memory | Speed against each peer |",
    "|---|---|--:|--:|--:|---|",
]
PUBLISHED = {
    "fitting": {
        ("rank", "function", "30"),
        ("predict, one limit", "function", "30"),
        ("rank", "function", "1,000,000"),
        ("rank, small counts: nine families", "function", "30"),
        ("rank", "by=", "10,000 × 30"),
        ("predict, one limit", "by=", "10,000 × 30"),
        ("rank, censored", "function", "30"),
        ("rank", "command", "30"),
    },
    "flexible": {
        ("predict, one limit, two modes", "function", "1,000"),
        ("rank, two modes", "function", "1,000"),
    },
    "intervals": {
        ("interval, weibull", "function", "30"),
        ("check of fit, weibull", "by=", "1,000 × 30"),
    },
    "regression": {
        ("regress, weibull, 5 terms", "function", "50"),
        ("regress, weibull, 5 terms", "function", "100,000"),
        ("regress, poisson, 5 terms", "function", "100,000"),
    },
    "segment": {
        ("segment, normal mean, penalty", "function", "100 values, 1 change"),
        ("segment, normal mean, penalty", "function", "1,000,000 values, 10 changes"),
        ("segment, no family", "function", "1,000,000 values, 10 changes"),
    },
    "monitor": {
        ("`update`, no family", "function", "20,000"),
        ("`update_many`, no family", "function", "100,000"),
    },
    "scale": {("rank, .csv", "command", "10,000,000")},
}


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds):
    return f"{figure(seconds)} s" if seconds >= 1 else f"{figure(seconds * 1e3)} ms"


def verdict(peer, ratio, with_target):
    text = f"{figure(ratio)}× {peer.name}"
    if peer.target is None or not with_target:
        return text
    return f"{text} (target {peer.target:.3g}{'' if ratio >= peer.target else ', missed'})"


def row(case, with_target):
    ours, *theirs = best_times([case.run, *(peer.run for peer in case.peers)])
    ratios = [(peer, t * peer.scale / ours) for peer, t in zip(case.peers, theirs, strict=True)]
    against = "; ".join(
        verdict(*pair, with_target) for pair in sorted(ratios, key=lambda pair: pair[1])
    )
    memory = f"{peak_bytes(case.run) / 1e6:,.1f} MB"
    return (
        f"| {' | '.join([case.work, case.interface, case.size, duration(ours), memory, against])} |"
    )


def cases(name):
    return importlib.import_module(f"benchmarks.speed.{name}").cases()


def write_page():
    lines = list(HEADER)
    for name, wanted in PUBLISHED.items():
        chosen = (each for each in cases(name) if (each.work, each.interface, each.size) in wanted)
        for _ in wanted:
            lines.append(row(next(chosen), with_target=False))
            print(lines[-1], flush=True)
    table = "\n".join(["<!-- table -->", *lines, "<!-- end -->"])
    page = PAGE.read_text(encoding="utf-8")
    page = re.sub("<!-- table -->.*<!-- end -->", lambda _: table, page, flags=re.DOTALL)
    PAGE.write_text(page, encoding="utf-8")


def main(names):
    # The peers were compiled to bytecode when they were installed, and an editable install is not.
    compileall.compile_dir(Path(codelength.__file__).parent, quiet=1)
    if not names:
        write_page()
    elif names == ["all"]:
        names = [module.name for module in pkgutil.iter_modules(speed.__path__)]
    for name in names:
        for case in cases(name):
            print(row(case, with_target=True), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
