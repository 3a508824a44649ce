"""Every operator answers the same after `save`, and `load` in another process."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import pytest
from catalogue_examples import CASES, example
from stored_samples import assert_same, loaded_answer

import lalite

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(scope="module")
def elsewhere():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        yield process


@pytest.mark.parametrize("name", CASES)
def test_the_answer_is_the_same_in_a_new_process(name, elsewhere, tmp_path):
    case, path = example(name), tmp_path / "model.lalite"
    lalite.save(fitted := case.fitted(), path)
    assert_same(elsewhere.submit(loaded_answer, case.X, path).result(), case.answer(fitted))
