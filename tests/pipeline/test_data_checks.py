"""Data as users have it either works or is refused before any fit, by name."""

import jsonschema
import numpy as np
import pandas as pd
import polars
import pytest
from scipy import sparse
from tables import table

from lalite import DataError, Hyperopt
from lalite.ops import (
    KNN,
    LR,
    PCA,
    Concat,
    HistGradientBoostingClassifier,
    MinMaxScaler,
    MultinomialNB,
    NoOp,
    OneHotEncoder,
    PoissonRegressor,
    Project,
    Ridge,
    SimpleImputer,
    StandardScaler,
    Tfidf,
)
from lalite.schemas import Float

X, y = table("credit_data", rows=300)
numbers = Project(columns={"type": "number"}) >> SimpleImputer >> StandardScaler
labels = Project(columns={"type": "string"}) >> OneHotEncoder


def fitted(frame=X):
    return ((numbers & labels) >> Concat >> LR).fit(frame, y)


@pytest.mark.parametrize(
    ("pipeline", "data", "message"),
    [
        (PCA >> LR, (X[["Age", "Home", "Job"]], y), "PCA needs numbers, but 'Home' and 'Job' hold"),
        (NoOp >> LR, (X[["Age", "Income"]], y), r"'Income' holds some.\nFix: put SimpleImputer"),
        (StandardScaler >> MultinomialNB, (X[["Age"]], y), "Negative values.*'Age'"),
        (NoOp >> Ridge, (X[["Age"]], y), "y holds text"),
        (NoOp >> LR, (X[["Age"]], X.Age / 7), "y is continuous"),
        (NoOp >> LR, (X[["Age"]], y.where(X.Age > 30)), "y has NaN"),
        (NoOp >> PoissonRegressor, (X[["Age"]], -X.Age), "nonnegative target"),
        (Tfidf >> LR, (X, y), "one column of text, but gets 13"),
        (Tfidf >> LR, (X[["Age"]], y), "needs text, but gets a table of numbers"),
        (NoOp >> LR, (list(X.Records), y), "needs numbers"),
        (NoOp >> LR, (np.zeros((300, 4, 4)), y), "gets images or recordings"),
        (Project(columns=["Hom"]) >> LR, (X, y), "Did you mean 'Home'"),
        (Project(columns={"type": "date"}) >> LR, (X, y), "No column reaches"),
        (NoOp >> LR, (X[["Age"]].assign(day=pd.Timestamp("2020")), y), "'day' holds dates"),
    ],
)
def test_unsuited_data_is_refused_by_name(pipeline, data, message):
    for attempt in (pipeline.validate_schema, pipeline.fit):
        with pytest.raises(DataError, match=message):
            attempt(*data)


def test_a_planned_pipeline_is_refused_only_where_no_choice_can():
    gappy = X[["Age", "Income"]]
    assert (LR | HistGradientBoostingClassifier).validate_schema(gappy, y) is None
    with pytest.raises(DataError, match=r"(?s)KNeighborsClassifier.*LogisticRegression"):
        (LR | KNN).validate_schema(gappy, y)


def test_numbers_stored_as_text_or_categories_are_numbers():
    ages = X[["Age"]]
    for stored in (ages.astype(str), ages.astype("category"), ages.astype(object)):
        assert LR().fit(stored, y).coef_ == pytest.approx(LR().fit(ages, y).coef_)


TEXT = X.select_dtypes(exclude="number").columns
FORMS = {
    "nullable": lambda: X.convert_dtypes(),
    "arrow": lambda: X.convert_dtypes(dtype_backend="pyarrow"),
    "category": lambda: X.astype(dict.fromkeys(TEXT, "category")),
    "objects with None": lambda: X.astype(object).where(X.notna(), None),
    "duplicated index": lambda: X.set_axis([7] * len(X)),
    "polars": lambda: polars.from_pandas(X),
    "object array": lambda: X.to_numpy(dtype=object),
    "mixed names": lambda: X.rename(columns={"Age": 0, "Home": 1}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_gives_the_same_model(form):
    frame = FORMS[form]()
    assert fitted(frame).predict_proba(frame) == pytest.approx(fitted().predict_proba(X))


def test_boolean_columns_are_imputed_as_numbers():
    flags = pd.DataFrame({"a": [True, False, True], "b": pd.array([True, None, True])})
    assert SimpleImputer().fit_transform(flags[["a"]])["a"].tolist() == [1, 0, 1]
    assert SimpleImputer().fit_transform(flags)["b"].tolist() == [1, 1, 1]


def test_sparse_stays_sparse_through_concat():
    texts = ["red fox", "red hen", "blue fox"]
    assert sparse.issparse(((Tfidf & Tfidf(ngram_range=(2, 2))) >> Concat).fit_transform(texts))


def test_new_rows_are_matched_by_column_name():
    trained = fitted()
    rearranged = X[X.columns[::-1]].assign(extra=1)
    assert trained.predict_proba(rearranged) == pytest.approx(trained.predict_proba(X))
    assert trained.validate_schema(rearranged[:1]) is None
    with pytest.raises(DataError, match=r"lacks the column\(s\) 'Age'.*Did you mean 'age'"):
        trained.predict(X.rename(columns={"Age": "age"}))


def test_new_rows_must_keep_their_kinds_though_gaps_have_none():
    trained, row = fitted(), X[:1]
    gaps = trained.predict_proba(row.assign(Job=np.nan, Income=None))
    assert gaps == pytest.approx(trained.predict_proba(row.assign(Job=None, Income=np.nan)))
    with pytest.raises(DataError, match="'Age' held numbers in training"):
        trained.predict(row.assign(Age="n/a"))
    with pytest.raises(DataError, match="'Job' held text in training"):
        trained.predict(row.assign(Job=3))


def test_input_and_output_schemas_judge_plain_json():
    jsonschema.validate({"X": [[1, 2.5]], "y": ["yes"]}, LR.input_schema())
    jsonschema.validate({"X": [["a", None]]}, OneHotEncoder.input_schema())
    jsonschema.validate(PCA().fit_transform(np.eye(3)).tolist(), PCA.output_schema())
    for rows, operator in ([["a"]], LR), ([[None]], LR), ([[-1]], MultinomialNB):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate({"X": rows}, operator.input_schema())


@pytest.mark.slow
def test_a_hundred_trials_on_a_real_table_all_run():
    from sklearn.model_selection import train_test_split

    X, y = table("credit_data")
    X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0, stratify=y)
    scaled = Project(columns={"type": "number"}) >> SimpleImputer >> (StandardScaler | MinMaxScaler)
    models = (
        LR(C=Float(0.01, 100, distribution="loguniform")) | KNN | HistGradientBoostingClassifier
    )
    planned = (scaled & labels) >> Concat >> models
    search = Hyperopt(planned, max_evals=100, scoring="roc_auc", random_state=0)
    assert set(search.fit(X_train, y_train).summary()["status"]) <= {"ok", "pruned"}
    assert search.score(X_test, y_test) >= 0.83


def test_labels_that_are_not_text_are_matched_too():
    years = X[["Age", "Time", "Amount"]].set_axis([2001, 2002, 2003], axis=1)
    trained = (StandardScaler >> LR).fit(years, y)
    assert trained.predict_proba(years.iloc[:, ::-1]) == pytest.approx(trained.predict_proba(years))


def test_a_lone_row_and_repeated_names_are_refused():
    for row in (X.iloc[0], X.iloc[0].to_dict()):
        with pytest.raises(DataError, match=r"pd.DataFrame\(\[row\]\)"):
            fitted().predict(row)
    with pytest.raises(DataError, match="several columns named 'Age'"):
        LR().fit(X[["Age", "Age"]], y)


def test_histogram_boosting_takes_categories_but_not_text():
    booster = HistGradientBoostingClassifier(max_iter=2)
    assert booster.fit(FORMS["category"](), y).is_categorical_.sum() == 4
    with pytest.raises(DataError, match="needs numbers"):
        booster.fit(X, y)
