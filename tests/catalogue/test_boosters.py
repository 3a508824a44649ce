from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
from catalogue_examples import spec_or_skip
from scipy import sparse
from sklearn.base import clone

from lalite import ConfigurationError, DataError, import_from_sklearn_pipeline, ops

ROUNDS = {"LGBM": "n_estimators", "XGB": "n_estimators", "CatBoost": "iterations"}
QUIET = {
    "LGBM": {"verbose": -1, "n_jobs": 1},
    "XGB": {},
    "CatBoost": {"silent": True, "allow_writing_files": False, "thread_count": 1},
}
pytestmark = pytest.mark.parametrize("library", list(ROUNDS))


def booster(library, kind="Classifier", rounds=20, **values):
    name = spec_or_skip(library + kind).name
    return getattr(ops, name)(**{ROUNDS[library]: rounds}, random_state=0, **values)


def adapter(library, **values):
    """The estimator behind the operator, whose fit takes more arguments."""
    return booster(library, **values).export_to_sklearn_pipeline()[-1]


def plain(library, kind="Classifier"):
    cls = resolve_name(spec_or_skip(library + kind).overlay["standsFor"])
    return cls(**{ROUNDS[library]: 20}, random_state=0, **QUIET[library])


def awkward_table(rows=200):
    rng = np.random.default_rng(0)
    columns = {"a[0]": rng.normal(size=rows), "b:c": rng.integers(0, 5, rows)}
    X = pd.DataFrame(columns | {"größe": pd.array(rng.choice(["s", "m", "l"], rows), dtype="str")})
    return X, np.where(X["größe"] == "m", "yes", "no")


def noisy_numbers(rows=300):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 4))
    return X, (X[:, 0] + rng.normal(size=rows) > 0).astype(int)


def test_text_labels_odd_names_and_a_text_column(library, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    X, y = awkward_table()
    trained = booster(library).fit(X, y)
    assert list(trained.predict(X)) == list(y)
    assert list(trained.classes_) == ["no", "yes"]
    assert list(trained.feature_names_in_) == ["a[0]", "b:c", "größe"]
    assert trained.feature_importances_.shape == (3,)
    assert list(tmp_path.iterdir()) == []
    assert capfd.readouterr() == ("", "")


def test_a_category_means_the_same_in_any_new_rows(library):
    X, y = awkward_table()
    trained = booster(library).fit(X.astype({"größe": "category"}), y)
    only_m = X[X["größe"] == "m"].astype({"größe": "category"})
    assert set(trained.predict(only_m)) == {"yes"}
    unseen, missing = (X[:5].assign(größe=value) for value in ("xl", None))
    np.testing.assert_array_equal(trained.predict_proba(unseen), trained.predict_proba(missing))


def test_dates_nullable_columns_and_boolean_labels(library):
    days = pd.Series(pd.date_range("2020-01-01", periods=200, tz="Europe/Berlin"))
    X = pd.DataFrame({"day": days, "count": pd.array([1, None] * 100, dtype="Int64")})
    y = np.arange(200) >= 100
    predicted = booster(library).fit(X, y).predict(X)
    assert predicted.dtype == bool
    assert (predicted == y).mean() > 0.97


@pytest.mark.parametrize(
    ("kind", "method"), [("Classifier", "predict_proba"), ("Regressor", "predict")]
)
def test_numbers_give_the_librarys_own_model(library, kind, method):
    X, y = noisy_numbers()
    weights = np.linspace(0.5, 2, len(y))
    expected = getattr(plain(library, kind).fit(X.copy(), y, sample_weight=weights), method)(
        X.copy()
    )
    trained = booster(library, kind).fit(X, y, sample_weight=weights)
    np.testing.assert_allclose(getattr(trained, method)(X), expected, atol=1e-6)
    assert X.flags.writeable


def test_sparse_and_dense_rows_get_one_answer(library):
    X, y = noisy_numbers()
    X[np.abs(X) < 0.7] = 0
    for training in (X, sparse.csr_matrix(X)):
        trained = booster(library).fit(training, y)
        np.testing.assert_allclose(
            trained.predict_proba(sparse.csr_matrix(X)), trained.predict_proba(X)
        )


def test_early_stopping_needs_no_other_rows(library):
    X, y = noisy_numbers()
    y[0] = 2  # a class of one row must stay in training
    trained = booster(library, rounds=500, learning_rate=0.3, early_stopping_rounds=5).fit(X, y)
    assert 1 <= trained.n_iter_ < 100
    assert trained.predict_proba(X).shape == (len(X), 3)


def test_early_stopping_on_given_rows_ignores_unknown_labels(library):
    X, y = noisy_numbers()
    model = adapter(library, rounds=500, learning_rate=0.3, early_stopping_rounds=5)
    known = clone(model).fit(X[:200], y[:200], X_val=X[201:], y_val=y[201:])
    model.fit(X[:200], y[:200], X_val=X[200:], y_val=[7, *y[201:]])
    assert model.n_iter_ == known.n_iter_ < 100


def test_a_time_limit_keeps_the_rounds_so_far(library):
    X, y = noisy_numbers()
    model = adapter(library, rounds=500).fit(X, y, max_seconds=0)
    assert model.n_iter_ == 1
    assert model.score(X, y) > 0.55


def test_the_first_rounds_are_a_shorter_fit(library):
    X, y = noisy_numbers()
    long, short = (adapter(library, rounds=n, learning_rate=0.1).fit(X, y) for n in (20, 7))
    np.testing.assert_allclose(long.first_rounds(7).predict_proba(X), short.predict_proba(X))
    assert not np.allclose(long.predict_proba(X), short.predict_proba(X))


def test_hyperparameters_may_name_labels_and_columns(library):
    X, y = noisy_numbers()
    X, y = pd.DataFrame(X, columns=["a[0]", "b", "c", "d"]), np.array(["no", "yes"])[y]
    values = {
        "LGBM": {"class_weight": {"no": 1000}, "categorical_feature": ["d"]},
        "XGB": {"monotone_constraints": {"a[0]": -1}, "interaction_constraints": [["b", "c"]]},
        "CatBoost": {"class_weights": {"no": 1000}, "ignored_features": ["a[0]"]},
    }[library]
    far = X.assign(**{"a[0]": 1.0})
    assert booster(library).fit(X, y).predict_proba(far)[:, 1].mean() > 0.65
    assert booster(library, **values).fit(X, y).predict_proba(far)[:, 1].mean() < 0.6


def test_a_misspelt_name_is_refused_and_an_alias_is_not(library):
    with pytest.raises(ConfigurationError, match="Did you mean 'learning_rate'"):
        booster(library, learning_rat=0.1)
    X, y = noisy_numbers()
    by_alias, by_name = booster(library, eta=0.5), booster(library, learning_rate=0.5)
    np.testing.assert_allclose(
        by_alias.fit(X, y).predict_proba(X), by_name.fit(X, y).predict_proba(X)
    )


def test_a_missing_target_is_refused(library):
    X, y = noisy_numbers()
    with pytest.raises(DataError, match="NaN"):
        booster(library, "Regressor").fit(X, np.where(y, np.nan, 1.0))


def test_the_librarys_own_estimator_is_imported_with_its_fit(library):
    X, y = noisy_numbers()
    fitted = plain(library).fit(X, y)
    imported = import_from_sklearn_pipeline(fitted)
    np.testing.assert_allclose(imported.predict_proba(X), fitted.predict_proba(X))
    np.testing.assert_allclose(
        clone(imported).fit(X, y).predict_proba(X), fitted.predict_proba(X), atol=1e-6
    )
