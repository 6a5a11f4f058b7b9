"""`python -m benchmarks` writes the table in docs/speed.md; with feature names it only prints."""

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
    "| Work | Through | Size | Time | Peak memory | Speed against each peer, fastest first |",
    "|---|---|--:|--:|--:|---|",
]


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds):
    return f"{figure(seconds)} s" if seconds >= 1 else f"{figure(seconds * 1e3)} ms"


def verdict(peer, ratio):
    text = f"{figure(ratio)}× {peer.name}"
    if peer.target is None:
        return text
    return f"{text} (target {peer.target:.3g}{'' if ratio >= peer.target else ', **missed**'})"


def row(case):
    ours, *theirs = best_times([case.run, *(peer.run for peer in case.peers)])
    ratios = [(peer, t * peer.scale / ours) for peer, t in zip(case.peers, theirs, strict=True)]
    against = "; ".join(verdict(*pair) for pair in sorted(ratios, key=lambda pair: pair[1]))
    memory = f"{peak_bytes(case.run) / 1e6:,.1f} MB"
    return (
        f"| {' | '.join([case.work, case.interface, case.size, duration(ours), memory, against])} |"
    )


def main(features):
    # The peers were compiled to bytecode when they were installed, and an editable install is not.
    compileall.compile_dir(Path(codelength.__file__).parent, quiet=1)
    lines = list(HEADER)
    for name in features or [module.name for module in pkgutil.iter_modules(speed.__path__)]:
        for case in importlib.import_module(f"benchmarks.speed.{name}").cases():
            lines.append(row(case))
            print(lines[-1], flush=True)
    if not features:
        table = "\n".join(["<!-- table -->", *lines, "<!-- end -->"])
        page = PAGE.read_text(encoding="utf-8")
        page = re.sub("<!-- table -->.*<!-- end -->", lambda _: table, page, flags=re.DOTALL)
        PAGE.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
