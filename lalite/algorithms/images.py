"""Images as users hold them: arrays, PIL images, or the paths of image files."""

from hashlib import blake2b
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from lalite.algorithms.cells import cells
from lalite.errors import DataError, needs_extra

# Grey, grey with alpha, colour, and colour with alpha.
CHANNELS = (1, 2, 3, 4)
COLOUR_CHANNELS = (3, 4)


def image_rows(X: Any, step: str) -> list[Any]:
    """Each row's image, as an array, a PIL image or a path."""
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if len(shape) == 3 and shape[2] in COLOUR_CHANNELS and shape[1] > max(CHANNELS):
        raise DataError(
            f"{step} takes many images, but the shape {tuple(shape)} is that of one colour image.\n"
            "Fix: put it in a list, as in [image]."
        )
    rows = cells(X)
    for row in rows:
        is_array = isinstance(row, np.ndarray) and row.dtype.kind in "biuf" and row.ndim in (2, 3)
        if not (is_array or _is_pil(row) or isinstance(row, PathLike)):
            what = f"the shape {row.shape}" if np.ndim(row) else f"a {type(row).__name__}"
            raise DataError(
                f"{step} takes images, but a row has {what}.\nFix: give an array of shape "
                "(n, height, width) or (n, height, width, 3), PIL images, or files as pathlib.Path."
            )
    return rows


def _is_pil(row: Any) -> bool:
    return hasattr(row, "getbands")


def pixels(image: Any) -> np.ndarray:
    """Bytes of shape (height, width, 1 or 3). Floats that stay within 1 are scaled to 255."""
    if isinstance(image, PathLike):
        image = _opened(Path(image))
    if _is_pil(image):
        keeps_values = image.mode.startswith(("L", "RGB", "I", "F")) and image.mode != "LAB"
        image = np.asarray(image if keeps_values else image.convert("RGB"))
    array = channels_last(image)
    return _as_bytes(array[:, :, : 3 if array.shape[2] >= 3 else 1])


def channels_last(image: np.ndarray) -> np.ndarray:
    """A view of shape (height, width, channels), also of an image in PyTorch's order."""
    array = np.atleast_3d(image)
    if array.shape[2] not in CHANNELS and array.shape[0] in CHANNELS:
        array = np.moveaxis(array, 0, 2)
    if array.shape[2] not in CHANNELS or not array.size:
        raise DataError(
            f"An image has the shape {image.shape}.\n"
            "Fix: give it the shape (height, width), or (height, width, channels) with 1 to 4."
        )
    return array


def _as_bytes(array: np.ndarray) -> np.ndarray:
    if array.dtype == np.uint8:
        return array
    low, high = array.min(), array.max()
    is_unit = array.dtype.kind in "bf" and high <= 1 + 1e-6
    white = 1 if is_unit else 65535 if array.dtype == np.uint16 else 255
    if not -1e-6 <= low <= high <= white + 1e-6:
        raise DataError(
            f"An image has values from {low:g} to {high:g}.\n"
            "Fix: give pixels from 0 to 255, or floats from 0 to 1, not yet standardised."
        )
    return np.rint(array * (255 / white)).astype(np.uint8)


def _opened(path: Path) -> Any:
    with needs_extra("Reading image files"):
        from PIL import Image, ImageOps
    try:
        with Image.open(path) as file:
            return ImageOps.exif_transpose(file)
    except (OSError, Image.DecompressionBombError) as error:
        raise DataError(
            f"The image {str(path)!r} cannot be read: {error}\nFix: mend or drop that row."
        ) from None


def fingerprint(image: Any) -> bytes:
    """Equal for images of equal content. A file is not decoded for it."""
    if isinstance(image, PathLike) and Path(image).is_file():
        return blake2b(Path(image).read_bytes(), digest_size=16).digest()
    array = np.ascontiguousarray(pixels(image))
    return blake2b(array.data, digest_size=16, salt=b"%d,%d" % array.shape[1:]).digest()
