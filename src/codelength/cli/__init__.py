"""The `codelength` command."""

import gc
import io
import os
import signal
import sys


class _WithoutPandas:
    """Arrow would import pandas only to look for its types, which takes longer than a short run."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("The command does not use pandas.", name=name)


def main() -> None:
    # Without it, `print` would send notes to standard output.
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # No command multiplies large matrices, and idle BLAS threads spin on a core at start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage. Sweeping them takes a sixth of a short run.
    gc.set_threshold(200_000)
    # Threads that parse need the interpreter only for moments, and should not wait 5 ms for it.
    sys.setswitchinterval(2e-4)
    # Unlike the default, this removes temporary copies and drafts on the way out.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if not any(argument.startswith("--scheduler") for argument in sys.argv):
        sys.meta_path.insert(0, _WithoutPandas())
    from codelength.cli.app import run

    try:
        run()
    finally:
        gc.freeze()
