"""What the loop asks of a strategy."""

from lalite.space.forms import Point


class Strategy:
    """Proposes points. Budgets, duplicates and evaluation are the loop's business."""

    is_sampler = True
    """A sampler starts with each option's defaults, and may propose a point twice."""

    def ask(self) -> Point | None:
        """The next point to try; None when there are no more."""
        raise NotImplementedError

    def tell(self, point: Point, score: float) -> None:
        """Learn of a point's score, which is NaN if its trial failed. Higher is better."""
