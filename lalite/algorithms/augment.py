"""More training images, from small moves of those there are."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy import ndimage
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval

from lalite.algorithms.images import channels_last, fingerprint, image_rows, pixels


class ImageAugment(BaseEstimator):
    """Adds shifted, rotated and scaled copies of the images during `fit`, and nothing later.

    Parameters
    ----------
    copies : int, default=1
        The copies of each image, besides itself.
    shift : float, default=0.1
        The largest shift, as a share of the height and of the width.
    rotation : float, default=10.0
        The largest rotation either way, in degrees.
    scale : float, default=0.1
        The largest change of size either way, as a share.
    random_state : int, RandomState instance or None, default=None
        Seeds the moves.

    Attributes
    ----------
    sample_indices_ : ndarray
        The input row of each output row.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "copies": [Interval(Integral, 0, None, closed="left")],
        "shift": [Interval(Real, 0, 1, closed="left")],
        "rotation": [Interval(Real, 0, 180, closed="both")],
        "scale": [Interval(Real, 0, 1, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        copies: int = 1,
        *,
        shift: float = 0.1,
        rotation: float = 10.0,
        scale: float = 0.1,
        random_state: Any = None,
    ) -> None:
        self.copies = copies
        self.shift = shift
        self.rotation = rotation
        self.scale = scale
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the images."""
        self._validate_params()
        count = len(image_rows(X, "ImageAugment"))
        self.sample_indices_ = np.tile(np.arange(count), 1 + self.copies)
        return self

    def fit_resample(self, X: Any, y: Any = None) -> tuple[Any, Any]:
        """The images and then their copies, with their labels. An array stays an array."""
        images = image_rows(X, "ImageAugment")
        self.fit(images)
        seed = check_random_state(self.random_state).randint(2**31)
        is_array = isinstance(X, np.ndarray) and X.ndim > 2
        copies: list[list[np.ndarray]] = [[] for _ in range(self.copies)]
        for image in images:
            # An image has the same copies in every fold, so that an encoder embeds them once.
            random = np.random.default_rng([seed, *fingerprint(image)])
            array = image if isinstance(image, np.ndarray) else pixels(image)
            for made in copies:
                made.append(self._moved(array, *random.uniform(-1, 1, 4)))
        rows = [*images, *(image for made in copies for image in made)]
        labels = None if y is None else np.asarray(y)[self.sample_indices_]
        return np.stack(rows) if is_array else rows, labels

    def _moved(
        self, image: np.ndarray, down: float, right: float, turn: float, grow: float
    ) -> np.ndarray:
        """The image, moved by these shares of the limits. Its edge fills what is uncovered."""
        moved = np.empty_like(image)
        source, target = channels_last(image), channels_last(moved)
        angle, size = np.radians(turn * self.rotation), np.array(source.shape[:2])
        matrix = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        matrix /= 1 + grow * self.scale
        centre = (size - 1) / 2
        offset = centre - matrix @ (centre + self.shift * size * (down, right))
        for channel in range(source.shape[2]):
            plane = source[:, :, channel].astype(float)
            plane = ndimage.affine_transform(plane, matrix, offset, order=1, mode="nearest")
            target[:, :, channel] = plane if image.dtype.kind == "f" else np.rint(plane)
        return moved
