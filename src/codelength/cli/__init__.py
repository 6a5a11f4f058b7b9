"""The `codelength` command."""

import gc
import os


def main() -> None:
    # No command multiplies large matrices, and idle BLAS threads spin on a core at start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage. Sweeping them takes a sixth of a short run.
    gc.set_threshold(200_000)
    from codelength.cli.app import run

    try:
        run()
    finally:
        gc.freeze()
