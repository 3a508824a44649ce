"""What a step needs of its input."""

from dataclasses import dataclass
from typing import Any

LARGEST_DENSE_COPY = 100_000_000


@dataclass(frozen=True)
class Needs:
    """How a step is fed: its `form` of input, and whether it takes sparse matrices and frames."""

    form: str = "table"
    sparse: bool = True
    frames: bool = True


def needs_of(data: dict[str, Any], estimator: Any) -> Needs:
    """A schema file's `data` notes, over the estimator's own tags."""
    from sklearn.utils import get_tags

    known = type(estimator).__module__.startswith(("sklearn.", "lalite."))
    tags = get_tags(estimator).input_tags if known else None
    return Needs(
        data.get("form", "table"),
        data.get("sparse", tags.sparse if tags else True),
        data.get("frames", not type(estimator).__module__.startswith("sklearn.")),
    )
