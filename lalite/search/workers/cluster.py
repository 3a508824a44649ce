"""Worker processes on a Dask cluster.

Each thread of a Dask worker drives a process of its own. So a trial is limited and isolated just
as on one machine, and killing it harms nothing else that runs on the cluster.
"""

import multiprocessing
import threading
import time
import uuid
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

from distributed import Client, KilledWorker

from lalite.errors import ConfigurationError, SearchError
from lalite.schemas.wording import shortened
from lalite.search.workers.limits import Allowance, Crashed
from lalite.search.workers.process import ProcessWorker

# On a Dask worker. Dask owns these objects, and drops them if their client disappears.
_HOSTED: WeakValueDictionary[str, ProcessWorker] = WeakValueDictionary()


def _host(parcel: bytes, token: str) -> ProcessWorker:
    # A daemon may have no children, lest they be orphaned; ours have their watchers.
    multiprocessing.current_process().daemon = False
    worker = _HOSTED[token] = ProcessWorker(parcel, threads=1)
    return worker


def _close(token: str) -> None:
    if worker := _HOSTED.get(token):
        worker.close()


class Cluster:
    """A client, and the parcel scattered over its workers."""

    def __init__(self, client: Any, parcel: bytes) -> None:
        if not isinstance(client, Client):
            raise ConfigurationError(
                f"client must be a dask.distributed.Client, but is {shortened(client)}."
            )
        if client.status != "running" or not (threads := client.nthreads()):
            raise SearchError(
                "The Dask client is closed, or its cluster has no worker.\n"
                "Fix: start some, and call client.wait_for_workers(1) before fit."
            )
        turns = sorted((turn, address) for address, n in threads.items() for turn in range(n))
        self.addresses = [address for _, address in turns]
        self.client, self._parcel = client, parcel
        self._scattered: Any = None
        self._lock = threading.Lock()

    def scattered(self) -> Any:
        """The parcel's future. It is sent again only if every copy was lost."""
        with self._lock:
            if self._scattered is None or self._scattered.status != "finished":
                self._scattered = self.client.scatter(self._parcel, broadcast=True, hash=False)
            return self._scattered


class ClusterWorker:
    """A `ProcessWorker` beside the Dask worker at `address`, or beside another if that one dies."""

    ATTEMPTS = 3

    def __init__(self, cluster: Cluster, slot: int) -> None:
        self._cluster, self._token = cluster, uuid.uuid4().hex
        self._placing = {
            "workers": [cluster.addresses[slot]],
            "allow_other_workers": True,
            "pure": False,
        }
        self._hosted: Any = None
        self._running: Any = None
        self._is_closed = False

    def call(self, message: bytes, allowance: Allowance) -> bytes:
        """The reply to a message. Dask runs it again if its worker is lost."""
        started, submit = time.monotonic(), self._cluster.client.submit
        for _ in range(self.ATTEMPTS):
            if self._is_closed:
                break
            with suppress(CancelledError, KilledWorker):
                if self._hosted is None:
                    parcel = self._cluster.scattered()
                    self._hosted = submit(_host, parcel, self._token, **self._placing)
                work = ProcessWorker.call, self._hosted, message, allowance
                self._running = submit(*work, **self._placing)
                return bytes(self._running.result())
            self._hosted = None
        raise Crashed(time.monotonic() - started, "The Dask workers that took this work died.")

    def close(self) -> None:
        """End the process, whatever it is doing."""
        self._is_closed, client = True, self._cluster.client
        if self._running is not None and client.status == "running":
            client.cancel([self._running])
            client.run(_close, self._token, on_error="ignore")
        self._hosted = self._running = None
