"""A search's time limits."""

import math
import time

from lalite.search.workers.limits import Allowance

# `max_opt_time` is kept to within the larger of these; some of that is left for tidying up.
LEEWAY_SECONDS, LEEWAY_SHARE, LEEWAY_USED = 2.0, 0.1, 0.8


class Clock:
    """Starts when it is made. A limit of None is no limit."""

    def __init__(self, max_opt_time: float | None, max_eval_time: float | None) -> None:
        self._started = time.monotonic()
        self._whole, self._each = max_opt_time or math.inf, max_eval_time or math.inf
        self._leeway = LEEWAY_USED * max(LEEWAY_SECONDS, LEEWAY_SHARE * (max_opt_time or 0))
        self.has_deadline = self._whole < math.inf
        self.has_limit = self.has_deadline or self._each < math.inf
        self.reserve = 0.0
        """The seconds that the final step needs."""
        self.restart = 0.0
        """The seconds that replacing a worker takes, as the final step may have to."""

    def elapsed(self) -> float:
        """Seconds since the start."""
        return time.monotonic() - self._started

    def left(self) -> float:
        """Seconds until `max_opt_time`."""
        return self._whole - self.elapsed()

    def left_for_trials(self) -> float:
        """Seconds until every trial must have ended."""
        late_start = max(0.0, 1.5 * self.restart - self._leeway) if self.reserve else 0.0
        return self.left() - self.reserve - late_start

    def left_at_most(self) -> float:
        """Seconds until the final step must have ended."""
        return self.left() + self._leeway

    def allowance(self, refit_share: float, halved: bool) -> Allowance:
        """A trial's limit, which leaves time to refit it should it win."""
        share = 0.5 if halved else 1 / (1 + refit_share)
        return Allowance(self._each, self.left(), share, spares_restart=halved)
