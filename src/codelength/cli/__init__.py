"""The `codelength` command."""

import gc
import os
import signal
import sys


def main() -> None:
    # No command multiplies large matrices, and idle BLAS threads spin on a core at start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage. Sweeping them takes a sixth of a short run.
    gc.set_threshold(200_000)
    # Unlike the default, this removes temporary copies and drafts on the way out.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    from codelength.cli.app import run

    try:
        run()
    finally:
        gc.freeze()
