import numpy as np
import pytest
from scipy import ndimage
from sklearn.base import BaseEstimator, ClassifierMixin

from lalite import DataError, make_operator, ops
from lalite.algorithms.augment import ImageAugment
from lalite.algorithms.images import fingerprint, image_rows, pixels

PHOTO = np.random.default_rng(0).integers(256, size=(9, 7, 3), dtype=np.uint8)


def test_every_form_of_an_image_has_the_same_pixels(tmp_path):
    image = pytest.importorskip("PIL.Image").fromarray(PHOTO)
    image.save(tmp_path / "photo.png")
    arrays = [PHOTO / 255, PHOTO.astype(float), PHOTO.astype(np.uint16) * 257, PHOTO.tolist()]
    others = [np.moveaxis(PHOTO, 2, 0), image, image.convert("RGBA"), tmp_path / "photo.png"]
    for row in image_rows([*arrays, *others], "A step"):
        np.testing.assert_array_equal(pixels(row), PHOTO)


def test_equal_bytes_in_another_shape_are_another_image():
    assert fingerprint(PHOTO) == fingerprint(PHOTO / 255) != fingerprint(PHOTO.reshape(7, 9, 3))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (["cat.png"], "a row has a str.*\n.*pathlib.Path"),
        (np.ones((2, 784)), r"the shape \(784,\)"),
        (np.ones((2, 8, 8, 8)), "channels"),
        (PHOTO, r"one colour image.*\n.*\[image\]"),
        ([PHOTO - 128.0], "not yet standardised"),
        ([PHOTO * np.nan], "values from nan"),
    ],
)
def test_what_is_no_image_is_explained(X, message):
    with pytest.raises(DataError, match=message):
        list(map(pixels, image_rows(X, "A step")))


def test_a_damaged_or_missing_file_is_named(tmp_path):
    pytest.importorskip("PIL")
    (tmp_path / "damaged.png").write_text("no image")
    for name in ("damaged.png", "missing.png"):
        with pytest.raises(DataError, match=f"{name}' cannot be read"):
            pixels(tmp_path / name)


@pytest.mark.parametrize(
    ("move", "measure", "limit"),
    [
        ({"shift": 0.1}, lambda spot: np.abs(spot - [0, 10]).max(axis=1), 4.1),
        ({"rotation": 30}, lambda spot: np.abs(np.degrees(np.arctan2(*spot.T))), 30),
        ({"scale": 0.2}, lambda spot: np.abs(np.hypot(*spot.T) / 10 - 1), 0.2),
    ],
)
def test_each_move_uses_its_range_and_no_more(move, measure, limit):
    image = np.zeros((1, 41, 41))
    image[0, 19:22, 29:32] = 1
    still = {"shift": 0, "rotation": 0, "scale": 0}
    X, _ = ImageAugment(60, random_state=0, **still | move).fit_resample(image)
    spots = np.array([ndimage.center_of_mass(each) for each in X]) - 20
    assert 0.85 * limit < measure(spots).max() < 1.05 * limit


def test_an_image_has_the_same_copies_among_any_others():
    images = np.stack([PHOTO, PHOTO[::-1], 255 - PHOTO])
    X, y = ImageAugment(random_state=0).fit_resample(images, ["a", "b", "c"])
    assert (X.dtype, y.tolist()) == (np.uint8, list("abcabc"))
    np.testing.assert_array_equal(X[:3], images)
    np.testing.assert_array_equal(X[5], ImageAugment(random_state=0).fit_resample(images[2:])[0][1])


class Witness(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, groups=None):
        self.classes_, self.groups_ = np.unique(y), groups
        return self

    def predict(self, X):
        return X


def test_copies_are_made_for_fit_alone_and_share_their_images_group():
    images = np.stack([PHOTO, 255 - PHOTO])
    pipeline = (ops.ImageAugment(copies=2) >> make_operator(Witness)).fit(images, [0, 1])
    assert pipeline.named_steps["witness"].groups_.tolist() == [0, 1] * 3
    np.testing.assert_array_equal(pipeline.predict(images), images)
