"""What passes between a search and a worker process, and the worker's side of it."""

import atexit
import io
import os
import pickle
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import cloudpickle

from lalite.errors import SearchError


class Courier:
    """Pickles messages. The `shared` objects, which both sides hold, travel as their positions.

    So a frozen fit or a notebook's class is sent once, and is the same object in every message.
    """

    def __init__(self, shared: Sequence[Any] = ()) -> None:
        self._shared = shared
        positions = {id(each): position for position, each in enumerate(shared)}

        class Pickler(cloudpickle.Pickler):
            def persistent_id(self, value: Any) -> int | None:
                return positions.get(id(value))

        self._pickler = Pickler

    def dumps(self, value: Any) -> bytes:
        """A value as a message."""
        self._pickler(buffer := io.BytesIO()).dump(value)
        return buffer.getvalue()

    def loads(self, message: bytes) -> Any:
        """The value in a message."""
        unpickler = _Unpickler(io.BytesIO(message))
        unpickler.shared = self._shared
        return unpickler.load()

    def reply(self, work: Callable[[], Any]) -> bytes:
        """What `work` returns or raises, as a message for `answer`."""
        try:
            return self.dumps((work(), None))
        except Exception as error:
            error.add_note(f"In the worker:\n{traceback.format_exc()}")
            with suppress(Exception):  # not every error survives pickling
                self.loads(message := self.dumps((None, error)))
                return message
            return self.dumps((None, RuntimeError(traceback.format_exc())))

    def answer(self, reply: bytes) -> Any:
        """Return or raise what the work did."""
        value, error = self.loads(reply)
        if error:
            raise error
        return value


class _Unpickler(pickle.Unpickler):
    shared: Sequence[Any]

    def persistent_load(self, position: int) -> Any:
        return self.shared[position]


def parcel(make: Callable[[], Any], shared: Sequence[Any]) -> bytes:
    """All that a worker gets once: how to make its resident object, and the shared objects."""
    from sklearn import get_config

    try:
        return bytes(cloudpickle.dumps((make, shared, get_config())))
    except (pickle.PicklingError, TypeError) as error:
        raise SearchError(
            f"The pipeline, the data or the scorer cannot be sent to a worker process: {error}.\n"
            "Fix: make it picklable, or use no n_jobs, client or time limit."
        ) from error


def serve(connection: Any) -> None:
    """A worker's life: open the parcel, then answer each `function(resident, *args)`.

    An empty message asks it to leave.
    """
    os.setsid()  # Ctrl-C is the search's to handle, and one signal ends all that a trial started
    state: dict[str, Any] = {}

    def open_parcel() -> None:
        from sklearn import set_config

        make, shared, config = pickle.loads(connection.recv_bytes())
        set_config(**config)
        state.update(courier=Courier(shared), resident=make())

    def work(message: bytes) -> Any:
        function, args = state["courier"].loads(message)
        return function(state["resident"], *args)

    exit_code = 0
    try:
        connection.send_bytes(Courier().reply(open_parcel))
        while message := connection.recv_bytes():
            reply = state["courier"].reply(lambda: work(message))
            sys.stdout.flush()  # what a trial printed would be lost if a later one were killed
            connection.send_bytes(reply)
    except (EOFError, OSError):  # the search is gone
        pass
    except SystemExit as leaving:
        exit_code = leaving.code if isinstance(leaving.code, int) else 1
    atexit.register(os._exit, exit_code)  # unloading every library would keep the search waiting
