import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scored import NAMES, Remembering, random_labels, trees
from sklearn import naive_bayes, svm
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, TimeSeriesSplit

import lalite
from lalite import ConfigurationError, DataError, GridSearch, ops
from lalite.ops import (
    AVA,
    KNN,
    LR,
    SVC,
    Abstain,
    Concat,
    DecisionTree,
    GaussianNB,
    Isotonic,
    NoOp,
    Platt,
    Project,
    Ridge,
    SelectKBest,
    StandardScaler,
    Temperature,
    Threshold,
)

CALIBRATORS = [Platt, Isotonic, AVA, Temperature]
METHODS = [(Platt, "sigmoid"), (Isotonic, "isotonic"), (Temperature, "temperature")]


@pytest.mark.parametrize(
    ("calibrator", "method"), METHODS, ids=["platt", "isotonic", "temperature"]
)
@pytest.mark.parametrize("classifier", [svm.SVC(), naive_bayes.GaussianNB()], ids=repr)
@pytest.mark.parametrize(("classes", "weighted"), [(2, False), (3, False), (2, True), (3, True)])
def test_agrees_with_scikit_learn_on_the_same_folds(
    calibrator, method, classifier, classes, weighted
):
    (X, y), new, cv = trees(150, classes), trees(100, classes, seed=1)[0], StratifiedKFold(3)
    weight = np.random.default_rng(0).uniform(0.2, 3, len(y)) if weighted else None
    ours = (classifier >> calibrator(cv=cv)).fit(X, y, sample_weight=weight)
    theirs = CalibratedClassifierCV(classifier, method=method, cv=cv, ensemble=False)
    assert_allclose(ours.predict_proba(new), theirs.fit(X, y, weight).predict_proba(new), atol=1e-6)


def test_after_a_frozen_classifier_it_learns_from_the_rows_given():
    (X, y), (held, held_y) = trees(200, 3), trees(200, 3, seed=1)
    model = ((StandardScaler >> SVC).fit(X, y).freeze_trained() >> Platt).fit(held, held_y)
    frozen = FrozenEstimator((StandardScaler >> SVC).fit(X, y).export_to_sklearn_pipeline())
    expected = CalibratedClassifierCV(frozen).fit(held, held_y).predict_proba(X)
    assert_allclose(model.predict_proba(X), expected, atol=1e-6)


@pytest.mark.parametrize("calibrator", CALIBRATORS, ids=repr)
def test_a_validation_set_may_lack_a_class_but_not_add_one(calibrator):
    X, y = trees(200, 3)
    pipeline = LR().fit(X, y).freeze_trained() >> calibrator
    assert pipeline.fit(X[y != "birch"], y[y != "birch"]).predict_proba(X).shape == (200, 3)
    with pytest.raises(DataError, match="'oak'"):
        pipeline.fit(X, np.where(y == "ash", "oak", y))


@pytest.mark.parametrize("calibrator", CALIBRATORS, ids=repr)
@pytest.mark.parametrize("classifier", [SVC, GaussianNB], ids=repr)
@pytest.mark.parametrize("rare", [1, 2])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_class_with_fewer_rows_than_folds_keeps_its_column(classifier, calibrator, rare):
    X, y = trees(60, strength=10)
    X[:rare] += 10
    y[:rare] = "aspen"
    model = (classifier >> calibrator).fit(X, y)
    found = model.predict_proba(X)
    assert list(model.classes_) == ["ash", "aspen", "birch"]
    assert_allclose(found.sum(axis=1), 1)
    assert (model.classes_[found.argmax(axis=1)] == y).mean() > 0.8


def test_a_lone_row_of_one_of_two_classes_is_explained():
    with pytest.raises(DataError, match="at least two rows"):
        (LR >> Platt).fit(trees(30)[0], [1] + [0] * 29)


@pytest.mark.parametrize("calibrator", [Platt, Isotonic, AVA], ids=repr)
@pytest.mark.parametrize("setting", ["tree", "selection", "SMOTE"])
def test_random_labels_give_the_base_rate(setting, calibrator):
    if setting == "SMOTE":
        pytest.importorskip("imblearn")
        classifier, columns = ops.SMOTE(random_state=0) >> LR, 20
    elif setting == "tree":
        classifier, columns = DecisionTree(random_state=0), 5
    else:
        classifier, columns = SelectKBest(k=20) >> LR, 2000
    (X, y), new = random_labels(500, columns, 0.2), random_labels(300, columns, 0.2, seed=1)[0]
    raw = clone(classifier).fit(X, y).predict_proba(new)[:, 1]
    found = (classifier >> calibrator).fit(X, y).predict_proba(new)[:, 1]
    assert abs(raw - y.mean()).mean() > 0.14
    assert abs(found.mean() - y.mean()) < 0.03
    if calibrator is not AVA:  # by its definition, AVA mends the mean but not the spread
        assert abs(found - y.mean()).mean() < 0.05


def test_steps_before_a_union_are_refitted_for_a_calibrator_in_a_branch():
    (X, y), new = random_labels(200, 2000, 0.3), random_labels(200, 2000, 0.3, seed=1)[0]
    model = (SelectKBest(k=20) >> ((LR >> Platt) & NoOp) >> Concat).fit(X, y)
    assert abs(model.transform(new)[:, 0] - y.mean()).mean() < 0.06


def test_folds_keep_each_group_together():
    groups = np.arange(100).repeat(4)
    X, y = groups[:, None].astype(float), random_labels(100, 1, 0.5)[1][groups]

    def scores_learned_from(**given):
        return (Remembering >> Isotonic).fit(X, y, **given)[-1].curves_[0][0]

    assert list(scores_learned_from(groups=groups)) == [0.1]
    assert 0.9 in scores_learned_from()


def test_a_splitter_may_leave_rows_out():
    X, y = trees(200)
    model = (LR >> Platt(cv=TimeSeriesSplit(3)) >> Threshold).fit(X, y)
    assert model.score(X, y) > 0.7


def test_weights_reach_the_calibrator_past_a_classifier_that_takes_none():
    X, y = trees(300)
    weighted = (StandardScaler >> KNN >> Platt).fit(X, y, sample_weight=np.where(y == "ash", 1, 9))
    assert weighted.predict_proba(X)[:, 1].mean() > 0.7


def test_a_classifier_with_labels_alone_can_be_calibrated():
    X, y = trees(300, 3)
    model = (ops.OutputCodeClassifier(estimator=LR(), random_state=0) >> Platt).fit(X, y)
    assert 1 < len(np.unique(model.predict_proba(X), axis=0)) <= 3


def test_a_column_of_scores_can_be_picked_from_a_frame():
    X, y = trees(200)
    frame = pd.DataFrame({"note": "x", "score": X[:, 1]})
    model = (Project(columns=["score"]) >> Platt).fit(frame, y)
    assert_allclose(model.predict_proba(frame), Platt().fit(X[:, 1], y).predict_proba(X[:, 1]))


@pytest.mark.parametrize(
    ("pipeline", "probabilities"),
    [
        (SVC >> Platt, True),
        (SVC >> NoOp, False),
        (LR >> NoOp >> NoOp, True),
        (SVC >> Threshold, False),
        (LR >> NoOp >> Threshold, True),
        (SVC >> AVA >> Threshold >> Abstain(label="ash"), True),
    ],
    ids=repr,
)
def test_traits_are_known_before_the_fit(pipeline, probabilities):
    X, y = trees(80)
    assert is_classifier(pipeline) and hasattr(pipeline, "predict_proba") == probabilities
    model = clone(pipeline).fit(X, y)
    assert hasattr(model, "predict_proba") == probabilities
    assert list(model.classes_) == list(NAMES[:2]) and model.score(X, y) > 0.6


def test_no_op_after_a_frozen_classifier_keeps_its_answers():
    X, y = trees(80)
    frozen = LR().fit(X, y).freeze_trained()
    assert_array_equal(
        (frozen >> NoOp >> Threshold).fit(X, y).predict_proba(X), frozen.predict_proba(X)
    )


def test_a_search_picks_among_calibrators_and_none():
    X, y = trees(400, 3)
    repeated = np.tile(X, 4)  # naive Bayes counts each copy as new evidence
    planned = (GaussianNB >> (NoOp | Platt | Isotonic | AVA | Temperature)).freeze_trainable()
    search = GridSearch(planned, scoring="neg_brier_score", cv=3, progress=False).fit(repeated, y)
    summary = search.summary()
    assert list(summary["status"].isin(["ok", "pruned"])) == [True] * 5
    assert "NoOp" in summary.loc[summary["score"].idxmin(), "pipeline"]


def test_a_search_drops_what_gives_no_probabilities():
    planned = (SVC >> (NoOp | Platt)).freeze_trainable()
    search = GridSearch(planned, scoring="neg_brier_score", cv=2, progress=False).fit(*trees(60))
    assert list(search.summary()["status"]) == ["ok"]


@pytest.mark.parametrize(
    "pipeline",
    [
        StandardScaler >> SVC >> Isotonic >> Threshold(cost_matrix=[[0, 1], [3, 0]]),
        LR >> AVA >> Abstain(coverage=0.7),
        LR >> Temperature >> NoOp,
        ((SVC >> Platt) & KNN & NoOp) >> Concat >> LR,
        ops.GaussianNoise(random_state=0) >> ops.FeatureCross(columns=[0, 1], buckets=3) >> LR,
    ],
    ids=repr,
)
def test_pipelines_survive_every_round_trip(pipeline, tmp_path):
    X, y = trees(90)
    X = pd.DataFrame(X, columns=list("abcd"))
    model = clone(pipeline).fit(X, y)
    lalite.save(model, tmp_path / "model")
    exported = model.export_to_sklearn_pipeline()
    twins = [
        pickle.loads(pickle.dumps(model)),
        lalite.load(tmp_path / "model"),
        lalite.parse(model.pretty_print()).fit(X, y),
        lalite.from_json(model.to_json()).fit(X, y),
        lalite.make_pipeline(*model.named_steps.values()),
        exported,
        clone(exported).fit(X, y),
        lalite.import_from_sklearn_pipeline(exported),
    ]
    for twin in twins:
        assert_array_equal(twin.predict(X), model.predict(X))
        assert_allclose(twin.predict_proba(X), model.predict_proba(X))


def test_a_trained_calibrator_gets_the_kind_of_scores_that_it_learned_from():
    X, y = trees(200)
    classifier = LR().fit(X, y)
    calibrator = Platt().fit(p := classifier.predict_proba(X), y)
    assert_allclose((classifier >> calibrator).predict_proba(X), calibrator.predict_proba(p))


def test_later_steps_reuse_the_classifiers_folds():
    fits = []

    class Counted(LogisticRegression):
        def fit(self, X, y):
            fits.append(len(y))
            return super().fit(X, y)

    (Counted() >> Platt >> Threshold(pos_label="ash") >> Abstain).fit(*trees(100, 3))
    assert sorted(fits) == [80] * 5 + [100]


@pytest.mark.parametrize(
    ("pipeline", "words"),
    [
        (Ridge >> Platt, "not a classifier"),
        (LR >> Threshold(pos_label=0) >> Platt, "would undo"),
        (LR >> Abstain >> Threshold(pos_label=0), "would undo"),
        (SVC(decision_function_shape="ovo") >> Platt, "'ovr'"),
    ],
    ids=repr,
)
def test_a_senseless_order_is_refused(pipeline, words):
    with pytest.raises(ConfigurationError, match=words):
        pipeline.fit(trees(60)[0], np.arange(60) % 3)
