"""Files of every released format are still read. The journal's sample is in tests/search."""

import json

import pytest
from catalogue_examples import CASES, spec_or_skip
from stored_samples import (
    MODELS,
    OWN_OPERATORS,
    PIPELINE,
    PIPELINE_TEXT,
    WHOLE_PIPELINES,
    assert_same,
    loaded_answer,
    stored_rows,
)

import lalite


def test_the_stored_json_is_the_pipeline_that_it_was():
    assert lalite.from_json(PIPELINE.read_text()).node == lalite.parse(PIPELINE_TEXT).node


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize(
    "name", [*WHOLE_PIPELINES, *(case for case in CASES if case.values[0] in OWN_OPERATORS)]
)
def test_a_stored_model_answers_as_it_did(name):
    if name in OWN_OPERATORS:
        spec_or_skip(name)
    path = MODELS / f"{name}.lalite"
    assert path.exists(), "run python tests/stored_samples.py"
    stored = json.loads(path.with_suffix(".json").read_text())
    assert_same(loaded_answer(stored_rows(stored), path), stored["answer"], tolerance=1e-4)
