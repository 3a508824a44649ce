"""One worker process, which is replaced when it hangs or dies."""

import math
import os
import signal
import subprocess
import threading
import time
import weakref
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import wait
from typing import Any

from loky.backend.process import LokyProcess

from lalite.search.workers.limits import Allowance, Crashed, TimedOut
from lalite.search.workers.messages import Courier, serve

THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",  # what `n_jobs=-1` means to scikit-learn and LightGBM
)
# The read ends when the search does, even by SIGKILL. A thread in the worker could not do this
# job, since a hung trial may hold the interpreter's lock.
WATCHER = 'read _; kill -s KILL -- "-$0" "$0"'


class Child:
    """A running worker process and its watcher. Dropping the last reference ends both."""

    def __init__(self, threads: int) -> None:
        self.connection, theirs = Pipe()
        limits = {name: str(min(threads, _set_by_user(name))) for name in THREAD_VARIABLES}
        self.process = LokyProcess(target=serve, args=(theirs,), env=limits)
        self.process.start()
        theirs.close()
        watcher = subprocess.Popen(
            ["/bin/sh", "-c", WATCHER, str(self.process.pid)],
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.end = weakref.finalize(self, _end, self.process, watcher)
        self._is_idle = False

    def dismiss(self) -> None:
        """End the process; an idle one first gets a moment to release its locks and semaphores."""
        if self._is_idle:
            with suppress(OSError):
                self.connection.send_bytes(b"")
                self.process.join(0.2)
        self.end()

    def exchange(self, message: bytes, seconds: float) -> bytes:
        """The reply to a message. If there is none in time, the process is ended."""
        started, self._is_idle = time.monotonic(), False
        with suppress(EOFError, OSError):
            self.connection.send_bytes(message)
            # What a trial forked may hold the pipe open after the worker's death, so look too.
            while self.process.is_alive() and not wait([self.connection], _pause(started, seconds)):
                if time.monotonic() - started >= seconds:
                    self.end()
                    raise TimedOut(time.monotonic() - started)
            if self.connection.poll():
                reply, self._is_idle = self.connection.recv_bytes(), True
                return reply
        spent = time.monotonic() - started
        self.process.join(1.0)  # let it finish dying, so that the exit code is its own
        cause = _cause(self.process.exitcode)
        self.end()
        raise Crashed(spent, cause)


def _pause(started: float, seconds: float) -> float:
    return min(max(started + seconds - time.monotonic(), 0), 1.0)


def _set_by_user(name: str) -> float:
    value = os.environ.get(name, "")
    return int(value) if value.isdigit() and int(value) else math.inf


def _end(process: Any, watcher: subprocess.Popen[bytes]) -> None:
    watcher.communicate(b"\n")
    process.join()


def _cause(exit_code: int | None) -> str:
    if exit_code is None:
        return "The worker process stopped answering."
    if exit_code >= 0:
        return f"The worker process exited with code {exit_code}."
    hint = ", as happens when memory runs out" if exit_code == -signal.SIGKILL else ""
    return f"The worker process was ended by {signal.Signals(-exit_code).name}{hint}."


class ProcessWorker:
    """Answers one message at a time. `close` may come from another thread."""

    def __init__(self, parcel: bytes, threads: int) -> None:
        self._parcel, self._threads = parcel, threads
        self._child: Child | None = None
        self._lock = threading.Lock()
        self._is_closed = False
        self._start_seconds = 0.0

    def call(self, message: bytes, allowance: Allowance) -> bytes:
        """The reply to a message. The time that a new process needs to start is not the call's."""
        asked, child = time.monotonic(), self._child
        if child is None or not child.process.is_alive():
            child = self._new_child()
            Courier().answer(child.exchange(self._parcel, math.inf))
            self._start_seconds = time.monotonic() - asked
        seconds = allowance.seconds(time.monotonic() - asked, self._start_seconds)
        return child.exchange(message, seconds)

    def _new_child(self) -> Child:
        with self._lock:
            if self._is_closed:
                raise Crashed(0.0, "The worker was closed.")
            self._child = Child(self._threads)
            return self._child

    def close(self) -> None:
        """End the process, whatever it is doing."""
        with self._lock:
            self._is_closed = True
            if self._child:
                self._child.dismiss()

    def __reduce__(self) -> tuple[Any, ...]:
        return ProcessWorker, (self._parcel, self._threads)
