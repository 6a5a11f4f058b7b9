"""Spread NumPy work, which releases the interpreter lock, over the cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

MOST_THREADS = 4


def quiet() -> np.errstate:
    """Formulas may overflow at far nodes; results are checked for that, so warnings add nothing."""
    return np.errstate(all="ignore")


def threads(most: int = MOST_THREADS) -> int:
    """How many to use here. A caller that has threads of its own, as Dask has, gets no more."""
    if threading.current_thread() is not threading.main_thread():
        return 1
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(most, allowed or 1)


def _quietly(work: Callable[[Item], Outcome], item: Item) -> Outcome:
    with quiet():
        return work(item)


def in_parallel(work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    """`work` on each item, in order."""
    if len(items) < 2:
        return [_quietly(work, item) for item in items]
    return list(as_they_come(work, items, ahead=len(items)))


def as_they_come(
    work: Callable[[Item], Outcome], items: Iterable[Item], ahead: int = 0
) -> Iterator[Outcome]:
    """The same for a stream, of which only `ahead` items more than the threads are held."""
    count = threads()
    if count == 1:
        yield from (_quietly(work, item) for item in items)
        return
    pool, pending = ThreadPoolExecutor(count), deque[Future[Outcome]]()
    try:
        for item in items:
            pending.append(pool.submit(_quietly, work, item))
            if len(pending) > count + ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
