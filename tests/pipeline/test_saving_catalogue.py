"""Every operator answers the same after `save`, and `load` in another process."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import pytest
from catalogue_examples import NAMES, example
from numpy.testing import assert_allclose, assert_array_equal
from stored_samples import loaded_answer

import lalite

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(scope="module")
def elsewhere():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        yield process


@pytest.mark.parametrize("name", NAMES)
def test_the_answer_is_the_same_in_a_new_process(name, elsewhere, tmp_path):
    case, path = example(name), tmp_path / "model.lalite"
    lalite.save(fitted := case.fitted(), path)
    before, after = case.answer(fitted), elsewhere.submit(loaded_answer, case.X, path).result()
    if before.dtype.kind == "f":  # where arrays lie in memory can change a sum's last digit
        assert_allclose(after, before, rtol=1e-9, atol=1e-12)
    else:
        assert_array_equal(after, before)
