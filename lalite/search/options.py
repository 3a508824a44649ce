"""A search's options, and their checks."""

import os
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any, Self

from sklearn.base import BaseEstimator, clone

from lalite.errors import ConfigurationError
from lalite.schemas.wording import shortened
from lalite.search.task import DEFAULT_CACHE_MB


@dataclass(eq=False, repr=False)
class SearchOptions(BaseEstimator):
    """What every search takes; `docs/searching.md` explains each option."""

    estimator: Any = None
    _: KW_ONLY
    max_evals: int | None = None
    max_opt_time: float | None = None
    max_eval_time: float | None = None
    cv: Any = None
    scoring: Any = None
    refit: bool | str = True
    racing: bool | None = None
    n_jobs: int | None = None
    client: Any = None
    random_state: Any = None
    journal: str | os.PathLike[str] | None = None
    progress: bool | None = None
    horizon: int | None = None
    warm_start: Any = None
    cache_mb: float = DEFAULT_CACHE_MB

    def check_options(self) -> None:
        """Refuse an option of the wrong kind. Those that need the data are checked with it."""
        self.require("max_evals", "an integer >= 1", Integral | None, least=1)
        for name in ("max_opt_time", "max_eval_time"):
            self.require(name, "a number of seconds above 0", Real | None, least=1e-9)
        self.require("cache_mb", "a number of megabytes >= 0", Real, least=0)
        self.require("refit", "True, False or the name of a metric", bool | str)
        for name in ("racing", "progress"):
            self.require(name, "True, False or None", bool | None)
        self.require("journal", "a file's path", str | os.PathLike | None)
        if self.warm_start is not False:  # which is how scikit-learn says "none"
            self.require("warm_start", "a list of pipelines", list | tuple | None)

    def require(self, name: str, wanted: str, kind: Any, least: float | None = None) -> None:
        """Refuse an option that is not of this kind, or is a number below `least`."""
        value = getattr(self, name)
        fits = isinstance(value, kind)
        if fits and least is not None and value is not None:
            fits = not isinstance(value, bool) and value >= least
        if not fits:
            raise ConfigurationError(f"{name} must be {wanted}, but is {shortened(value)}.")

    def __sklearn_clone__(self) -> Self:
        options = self.get_params(deep=False)
        # A client is a connection, which can be shared but not copied.
        copies = {n: v if n == "client" else clone(v, safe=False) for n, v in options.items()}
        return type(self)(**copies)

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "client": None}
