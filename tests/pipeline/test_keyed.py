import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scored import trees

from lalite import DataError
from lalite.ops import LR, SVC, Abstain, Project, Ridge

FEATURES, y = trees(60, 3)
X = pd.DataFrame(FEATURES, columns=list("abcd"), index=[7] * 60).assign(id=2**60 + np.arange(60))


def test_keys_stand_beside_predictions_and_probabilities():
    model = (Project(drop_columns=["id"]) >> LR).fit(X, y)
    found, plain = model.predict_frame(X[::-1], keys=["id"]), LR().fit(FEATURES, y)
    assert list(found) == ["id", "prediction", *(f"probability_{c}" for c in model.classes_)]
    pd.testing.assert_series_equal(found["id"], X["id"][::-1])
    assert_array_equal(found["prediction"], plain.predict(FEATURES)[::-1])
    assert np.allclose(found.iloc[:, 2:], plain.predict_proba(FEATURES)[::-1])


@pytest.mark.parametrize("trained_on", [FEATURES, X[list("abcd")]], ids=["array", "frame"])
def test_a_key_need_not_have_been_there_in_training(trained_on):
    model = SVC().fit(trained_on, y)
    found = model.predict_frame(X, keys="id")
    assert list(found) == ["id", "prediction"]
    assert_array_equal(found["prediction"], model.predict(trained_on))


def test_declined_rows_stay_none():
    found = (LR >> Abstain(coverage=0.5)).fit(FEATURES, y).predict_frame(FEATURES)
    assert None in found["prediction"].tolist()


def test_several_targets_get_a_column_each():
    found = Ridge().fit(FEATURES, FEATURES[:, :2]).predict_frame(FEATURES)
    assert list(found) == ["prediction_0", "prediction_1"]


def test_mistakes_are_explained():
    model = (Project(drop_columns=["id"]) >> LR).fit(X, y)
    with pytest.raises(DataError, match="Did you mean 'id'"):
        model.predict_frame(X, keys=["ID"])
    with pytest.raises(DataError, match="rename the key"):
        model.predict_frame(X.assign(prediction=1), keys=["prediction"])
    with pytest.raises(DataError, match="not a DataFrame"):
        model.predict_frame(FEATURES, keys=["id"])
