"""Spread NumPy work, which releases the interpreter lock, over the cores."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
MOST_THREADS = 4


def quiet() -> np.errstate:
    """Formulas may overflow at far nodes; results are checked for that, so warnings add nothing."""
    return np.errstate(all="ignore")


def in_parallel(work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    """`work` on each item, in order. A caller that has threads of its own gets no more."""

    def run(item: Item) -> Outcome:
        with quiet():
            return work(item)

    if len(items) < 2 or threading.current_thread() is not threading.main_thread():
        return [run(item) for item in items]
    with ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1)) as pool:
        return list(pool.map(run, items))
