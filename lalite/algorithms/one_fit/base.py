"""What a fit that answers several values can do."""

from collections.abc import Collection
from copy import copy
from typing import Any, ClassVar


class OneFit:
    """An estimator fitted at the value `reach`. By default it answers every count up to that."""

    costs_nothing: ClassVar[bool] = False
    """Whether it is as quick and as small as a fit alone, and so is made from the first value."""
    bears_inspection: ClassVar[bool] = True
    """Whether the fitted attributes, too, are those of a fit made alone."""
    keeps_answers: ClassVar[bool] = False
    """Whether it takes more memory once it has predicted."""

    def __init__(self, estimator: Any, reach: Any, X: Any, y: Any, arguments: Any) -> None:
        self.reach = reach
        self.fitted = estimator.fit(X, y, **arguments)

    @classmethod
    def is_exact(cls, alone: Any, value: Any, X: Any) -> bool:
        """Whether a shared fit can stand in for fitting the estimator `alone` on `X`."""
        return type(value) is int

    @classmethod
    def widest(cls, value: Any, expected: Collection[Any]) -> Any:
        """The value to fit at, so as to answer this one and those that are expected."""
        return max(each for each in (value, *expected) if type(each) is int)

    def covers(self, value: Any) -> bool:
        """Whether this fit goes far enough for the value."""
        return bool(value <= self.reach)

    def at(self, value: Any) -> Any:
        """A fitted estimator that answers as one fitted at this value does; None to decline."""
        raise NotImplementedError

    def output(self, estimator: Any, X: Any) -> Any:
        """What `fit_transform` would have given, for a transformer that came from `at`."""
        return estimator.transform(X)

    def first(self, count: int, *names: str) -> dict[str, Any]:
        """The first items of each of these attributes that the fitted estimator has."""
        return {name: items[:count] for name, items in vars(self.fitted).items() if name in names}

    def variant(self, **attributes: Any) -> Any:
        """A shallow copy of the fitted estimator with these attributes replaced."""
        return altered(self.fitted, **attributes)


def altered(estimator: Any, **attributes: Any) -> Any:
    """A shallow copy with these attributes replaced."""
    twin = copy(estimator)
    vars(twin).update(attributes)
    return twin
