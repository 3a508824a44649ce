"""Image features from a pretrained residual network, and a classifier on them."""

from collections.abc import Hashable
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.utils._param_validation import Interval

from lalite.algorithms.images import fingerprint, image_rows, pixels
from lalite.algorithms.neural.encoder import Encoder
from lalite.algorithms.neural.settings import PRETRAINED


class ResNet50(ClassifierMixin, Encoder):
    """A pretrained ResNet: a classifier at the end of a pipeline, and features anywhere else.

    The network stays as it is. As a classifier it gets a new softmax layer, trained on the rows.

    Parameters
    ----------
    model_name : str, default="microsoft/resnet-50"
        A ResNet on the Hugging Face hub, or a folder that holds one.
    revision : str or None, default=None
        A commit, tag or branch of the model. None is its main branch.
    image_size : int, default=224
        The side of the square that images are scaled and cropped to. Time grows with its square.
    head_C : float, default=1.0
        The inverse strength of the penalty on the softmax layer's weights.
    batch_size : int, default=16
        The images that are embedded at once.
    device : str, default="cpu"
        A PyTorch device, such as "cuda" or "mps".
    progress : bool or None, default=None
        Whether to show a progress bar. None shows it on a terminal or in a notebook.

    Attributes
    ----------
    head_ : LogisticRegression
        The softmax layer.
    """

    takes = "images"
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = PRETRAINED | {
        "image_size": [Interval(Integral, 32, 2048, closed="both")],
        "head_C": [Interval(Real, 0, None, closed="neither")],
    }

    def __init__(
        self,
        model_name: str = "microsoft/resnet-50",
        *,
        revision: str | None = None,
        image_size: int = 224,
        head_C: float = 1.0,
        batch_size: int = 16,
        device: str = "cpu",
        progress: bool | None = None,
    ) -> None:
        self.model_name = model_name
        self.revision = revision
        self.image_size = image_size
        self.head_C = head_C
        self.batch_size = batch_size
        self.device = device
        self.progress = progress

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train the softmax layer, if there are labels."""
        self._validate_params()
        self._rows(X)
        for name in ("head_", "classes_"):
            self.__dict__.pop(name, None)
        if y is not None:
            head = LogisticRegression(C=self.head_C, max_iter=1000)
            self.head_ = head.fit(self.transform(X), y, sample_weight)
            self.classes_ = head.classes_
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> np.ndarray:
        """The features, for a next step to learn from. No softmax layer is trained."""
        return self.fit(X).transform(X)

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each image."""
        return np.asarray(self._head().predict(self.transform(X)))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each image's probability of each of `classes_`."""
        return np.asarray(self._head().predict_proba(self.transform(X)))

    def _head(self) -> LogisticRegression:
        if not hasattr(self, "head_"):
            raise NotFittedError(
                "This ResNet50 has no trained head, so it gives features but cannot predict.\n"
                "Fix: call fit(X, y) with labels."
            )
        return self.head_

    def _rows(self, X: Any) -> list[Any]:
        return image_rows(X, "ResNet50")

    def _identity(self, row: Any) -> Hashable:
        return fingerprint(row)

    def _settings(self) -> Hashable:
        return self.image_size

    def _probe(self) -> np.ndarray:
        return np.zeros((1, 32, 32), dtype=np.uint8)

    def _embedded(self, rows: list[Any], network: Any, prepare: Any) -> Any:
        colored = [np.broadcast_to(each, (*each.shape[:2], 3)).copy() for each in map(pixels, rows)]
        batch = prepare(
            colored,
            size={"shortest_edge": self.image_size},
            input_data_format="channels_last",
            return_tensors="pt",
        )
        return network(batch["pixel_values"].to(network.device)).pooler_output.flatten(1)
