"""How a step is handed its input."""

from dataclasses import dataclass
from typing import Any

LARGEST_DENSE_COPY = 100_000_000


@dataclass(frozen=True)
class Needs:
    """A step's `form` of input, and what it can take without a conversion.

    `is_strict` is true of scikit-learn's steps, which know no missing value but NaN.
    """

    form: str = "table"
    sparse: bool = True
    frames: bool = True
    gaps_if_sparse: bool = True
    is_strict: bool = False
    encodes: bool = False


def needs_of(data: dict[str, Any], estimator: Any) -> Needs:
    """A schema file's `data` notes, over the estimator's own tags."""
    from sklearn.utils import get_tags

    module = type(estimator).__module__
    try:
        tags = (
            get_tags(estimator).input_tags if module.startswith(("sklearn.", "lalite.")) else None
        )
    except (AttributeError, TypeError):  # a holder that has yet to be given its estimator
        tags = None
    return Needs(
        data.get("form", "table"),
        data.get("sparse", tags.sparse if tags else True),
        data.get("frames", not module.startswith("sklearn.")),
        data.get("gapsIfSparse", True),
        is_strict=module.startswith(("sklearn.", "imblearn.")) and not hasattr(estimator, "func"),
        encodes=bool(tags and tags.categorical),
    )
