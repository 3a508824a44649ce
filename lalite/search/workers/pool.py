"""Slots that each run one call at a time, on an object that lives as long as the slot's worker."""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial
from numbers import Integral
from typing import Any

from lalite.errors import ConfigurationError, needs_extra
from lalite.search.workers.limits import Allowance, Crashed
from lalite.search.workers.messages import Courier, parcel

UNLIMITED = Allowance()


class Pool:
    """One slot, in this process: a call is done when `submit` returns, and has no time limit."""

    size = 1

    def __init__(self, make: Callable[[], Any]) -> None:
        self._resident = make()

    def submit(
        self, slot: int, function: Callable[..., Any], args: Sequence[Any], allowance: Allowance
    ) -> Future[Any]:
        """Run `function(resident, *args)` in a free slot."""
        future: Future[Any] = Future()
        future.set_result(function(self._resident, *args))
        return future

    def abandon(self, slot: int) -> None:
        """Stop the slot's call, and make the slot free."""

    def close(self) -> None:
        """Stop every call and every worker."""
        self._resident = None


class WorkerPool(Pool):
    """Slots whose workers are other processes. A thread waits for each call's reply."""

    def __init__(self, size: int, new_worker: Callable[[int], Any], courier: Courier) -> None:
        self.size, self._new_worker, self._courier = size, new_worker, courier
        self._workers = list(map(new_worker, range(size)))
        self._threads = ThreadPoolExecutor(2 * size, "lalite")  # abandoned calls may linger

    def submit(
        self, slot: int, function: Callable[..., Any], args: Sequence[Any], allowance: Allowance
    ) -> Future[Any]:
        worker, message = self._workers[slot], self._courier.dumps((function, args))
        return self._threads.submit(lambda: self._courier.answer(worker.call(message, allowance)))

    def abandon(self, slot: int) -> None:
        self._workers[slot].close()
        self._workers[slot] = self._new_worker(slot)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        self._threads.shutdown(wait=False)


def open_pool(
    make: Callable[[], Any],
    n_jobs: Any,
    client: Any,
    isolated: bool = False,
    shared: Sequence[Any] = (),
) -> Pool:
    """The pool for these options, whose workers each hold a `make()`. The caller closes it."""
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral | None) or n_jobs == 0:
        raise ConfigurationError(
            f"n_jobs must be an integer other than 0, but is {n_jobs!r}.\n"
            "Fix: give the number of workers, or -1 for one on each core."
        )
    if client is not None:
        with needs_extra("client"):
            from lalite.search.workers.cluster import Cluster, ClusterWorker

        cluster = Cluster(client, parcel(make, shared))
        size = min(_count(n_jobs or -1, cluster.threads), cluster.threads)
        return WorkerPool(size, partial(ClusterWorker, cluster), Courier(shared))
    if n_jobs in (None, 1) and not isolated:
        return Pool(make)
    from loky import cpu_count

    from lalite.search.workers.process import ProcessWorker

    size, packed = _count(n_jobs or 1, cpu_count()), parcel(make, shared)
    threads = max(1, cpu_count() // size)
    return WorkerPool(size, lambda _: ProcessWorker(packed, threads), Courier(shared))


def _count(n_jobs: Any, cores: int) -> int:
    return int(n_jobs if n_jobs > 0 else max(1, cores + 1 + n_jobs))


def map_over(
    function: Callable[[Any], Any], items: Iterable[Any], n_jobs: Any = None, client: Any = None
) -> Iterator[Any]:
    """`function(item)` for each item, in order; a `Crashed` where the worker died."""
    with closing(open_pool(lambda: function, n_jobs, client)) as pool:
        waiting, free = enumerate(items), list(range(pool.size))
        running: dict[Future[Any], tuple[int, int]] = {}
        ended: dict[int, Any] = {}
        turn = 0
        while True:
            while free and (entry := next(waiting, None)):
                slot = free.pop()
                running[pool.submit(slot, operator.call, entry[1:], UNLIMITED)] = entry[0], slot
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                index, slot = running.pop(future)
                free.append(slot)
                error = future.exception()
                ended[index] = error if isinstance(error, Crashed) else future.result()
            while turn in ended:
                yield ended.pop(turn)
                turn += 1
