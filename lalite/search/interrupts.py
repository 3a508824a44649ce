"""Making Ctrl-C reach the search."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def insisting_on_interrupts() -> Iterator[Callable[[], None]]:
    """Gives a check that raises a `KeyboardInterrupt` again if an estimator swallowed it.

    scikit-learn's MLP does so, and returns a half-trained model as if nothing had happened.
    """
    usual, raised = signal.getsignal(signal.SIGINT), list[KeyboardInterrupt]()

    def handle(number: int, frame: Any) -> None:
        try:
            usual(number, frame)  # type: ignore[operator, misc]
        except KeyboardInterrupt as interrupt:
            raised.append(interrupt)
            raise

    def check() -> None:
        if raised:
            raise raised[0]

    can_listen = callable(usual) and threading.current_thread() is threading.main_thread()
    if can_listen:
        signal.signal(signal.SIGINT, handle)
    try:
        yield check
        check()
    finally:
        if can_listen:
            signal.signal(signal.SIGINT, usual)
