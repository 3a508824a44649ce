"""How long a call to a worker may take, and the two ways in which it gives no answer."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Allowance:
    """At most `most` seconds, and at most a `share` of the seconds that are `left`."""

    most: float = math.inf
    left: float = math.inf
    share: float = 1.0
    spares_restart: bool = False
    """Whether to first set aside the time that replacing a killed worker takes."""

    def seconds(self, waited: float, restart: float) -> float:
        """The limit for a call that has `waited` for its worker to start."""
        left = self.left - waited
        if self.spares_restart:  # where workers start slowly, a trial must still get its chance
            left = max(left - restart, left / 2)
        return min(self.most, left * self.share)


class Unanswered(Exception):
    """A call ended with its worker, after `seconds`."""

    status: str

    def __init__(self, seconds: float, cause: str = "") -> None:
        super().__init__(seconds, cause)
        self.seconds, self.cause = seconds, cause

    def __str__(self) -> str:
        return self.cause or f"Stopped at its time limit, after {self.seconds:.3g} s."


class TimedOut(Unanswered):
    """The worker was killed at the call's time limit."""

    status = "timeout"


class Crashed(Unanswered):
    """The worker died."""

    status = "crashed"
