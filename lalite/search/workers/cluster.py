"""Worker processes on a Dask cluster.

Each thread of a Dask worker drives a process of its own. So a trial is limited and isolated just
as on one machine, and killing it harms nothing else that runs on the cluster.
"""

import multiprocessing
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from distributed import Client, KilledWorker

from lalite.errors import ConfigurationError, SearchError
from lalite.schemas.wording import shortened
from lalite.search.workers.limits import Allowance, Crashed
from lalite.search.workers.process import ProcessWorker

# On a Dask worker, each with its token. Dask owns them, and drops them if their client disappears.
_HOSTED: WeakKeyDictionary[ProcessWorker, str] = WeakKeyDictionary()


def _call(worker: ProcessWorker, token: str, message: bytes, allowance: Allowance) -> Any:
    _HOSTED[worker] = token
    # A daemon may have no children, lest they be orphaned; ours have their watchers.
    multiprocessing.current_process().daemon = False
    try:
        return worker.call(message, allowance)
    except Exception as error:  # Dask would log it as a fault of the cluster
        return error


def _close(token: str) -> None:
    for reference in _HOSTED.keyrefs():
        if (worker := reference()) and _HOSTED[worker] == token:
            worker.close()


class Cluster:
    """A client, the parcel scattered over its workers, and which of them each slot is on."""

    def __init__(self, client: Any, parcel: bytes) -> None:
        if not isinstance(client, Client):
            raise ConfigurationError(
                f"client must be a dask.distributed.Client, but is {shortened(client)}."
            )
        self.threads = sum(client.nthreads().values()) if client.status == "running" else 0
        if not self.threads:
            raise SearchError(
                "The Dask client is closed, or its cluster has no worker.\n"
                "Fix: start some, and call client.wait_for_workers(1) before fit."
            )
        self.client, self._parcel = client, parcel
        self._scattered: Any = None
        self._homes: dict[int, str] = {}
        self._lock = threading.Lock()

    def scattered(self) -> Any:
        """The parcel's future. It is sent again only if every copy was lost."""
        with self._lock:
            if self._scattered is None or self._scattered.status != "finished":
                self.client.wait_for_workers(1)
                self._scattered = self.client.scatter(self._parcel, broadcast=True, hash=False)
            return self._scattered

    def home(self, slot: int) -> str | None:
        """The slot's Dask worker: the last one, unless it is gone, or full while another is not."""
        with self._lock:
            last = self._homes.pop(slot, None)
            taken = Counter(self._homes.values())
            free = {address: n - taken[address] for address, n in self.client.nthreads().items()}
            if not free:
                return None
            self._homes[slot] = max(free, key=lambda a: (free[a] > 0, a == last, free[a]))
            return self._homes[slot]


class ClusterWorker:
    """A `ProcessWorker` beside one of the cluster's workers."""

    ATTEMPTS = 3

    def __init__(self, cluster: Cluster, slot: int) -> None:
        self._cluster, self._slot, self._token = cluster, slot, uuid.uuid4().hex
        self._home: str | None = None
        self._hosted: Any = None
        self._running: Any = None
        self._is_closed = False

    def call(self, message: bytes, allowance: Allowance) -> bytes:
        """The reply to a message. The work is done again if its Dask worker is lost."""
        started = time.monotonic()
        for _ in range(self.ATTEMPTS):
            if self._is_closed:
                break
            with suppress(CancelledError, KilledWorker):
                if isinstance(reply := self._submitted(message, allowance).result(), Exception):
                    raise reply
                return bytes(reply)
            self._hosted = None
        raise Crashed(time.monotonic() - started, "The Dask workers that took this work died.")

    def _submitted(self, message: bytes, allowance: Allowance) -> Any:
        cluster, home = self._cluster, self._cluster.home(self._slot)
        placing = {"workers": [home], "allow_other_workers": True} if home else {}
        if self._hosted is None or home != self._home:
            hosted = ProcessWorker, cluster.scattered(), 1
            self._home, self._hosted = home, cluster.client.submit(*hosted, pure=False, **placing)
        if self._is_closed:
            raise CancelledError
        work = _call, self._hosted, self._token, message, allowance
        self._running = cluster.client.submit(*work, pure=False, **placing)
        return self._running

    def close(self) -> None:
        """End the process, whatever it is doing."""
        self._is_closed, client = True, self._cluster.client
        if self._running is not None and client.status == "running":
            client.cancel([self._running])
            client.run(_close, self._token, on_error="ignore")
        self._hosted = self._running = None
