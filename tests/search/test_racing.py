"""Racing drops trials that cannot win, and keeps those that can."""

import numpy as np
import pytest
from evaluating import evaluator_for
from sklearn.datasets import make_classification, make_regression

from lalite import GridSearch, RandomSearch, ops
from lalite.schemas import Enum
from lalite.search.racing import RISK, block_means, is_beaten
from lalite.search.trial import Outcome

X, y = make_classification(600, 8, n_informative=5, n_clusters_per_class=1, random_state=0)
XR, yr = make_regression(600, 8, noise=10, random_state=0)
BLIND = ops.Project(columns=[0])


def raced(good, bad, *task):
    evaluator = evaluator_for(good, *task, cv=5, racing=True)
    leader = evaluator.evaluate(good.node)
    return leader, evaluator.evaluate(bad.node, leader), evaluator.evaluate(bad.node)


@pytest.mark.parametrize(
    "scoring", [None, "balanced_accuracy", "f1", "roc_auc", "neg_log_loss", "neg_brier_score"]
)
def test_one_fold_is_enough_to_drop_a_far_worse_classifier(scoring):
    leader, dropped, whole = raced(ops.LR(), BLIND >> ops.LR(), X, y, scoring)
    assert (dropped.status, dropped.fold_scores) == ("pruned", whole.fold_scores[:1])
    behind = whole.fold_scores[0] - leader.fold_scores[0]
    assert dropped.score == pytest.approx(leader.score + behind)


@pytest.mark.parametrize("scoring", [None, "neg_root_mean_squared_error"])
def test_one_fold_is_enough_to_drop_a_far_worse_regressor(scoring):
    dropped = raced(ops.Ridge(), BLIND >> ops.Ridge(), XR, yr, scoring)[1]
    assert (dropped.status, len(dropped.fold_scores)) == ("pruned", 1)


@pytest.mark.parametrize("scoring", ["matthews_corrcoef", lambda model, X, y: model.score(X, y)])
def test_any_other_scorer_races_by_whole_folds(scoring):
    dropped = raced(ops.LR(), BLIND >> ops.LR(), X, y, scoring)[1]
    assert dropped.status == "pruned"
    assert 2 <= len(dropped.fold_scores) < 5


def test_a_better_or_an_equal_trial_runs_to_the_end():
    assert raced(BLIND >> ops.LR(), ops.LR(), X, y)[1].status == "ok"
    assert raced(ops.LR(), ops.NoOp >> ops.LR(), X, y)[1].status == "ok"


def simulated(rng, advantage, group_size):
    """Whether a trial is dropped after one of five folds, and whether it would have won."""
    groups = np.arange(200) // group_size
    gaps = rng.normal(advantage, 1, (5, groups.max() + 1))[:, groups]
    level = block_means(np.zeros(200), groups)
    leader = Outcome("ok", 0.0, (0.0,) * 5, evidence=(level,) * 5)
    evidence = [block_means(gaps[0] - gaps[0].mean(), groups)]
    return is_beaten([gaps[0].mean()], evidence, leader), gaps.mean() > 0


@pytest.mark.parametrize("group_size", [1, 20])
def test_few_of_the_dropped_trials_would_have_won(group_size):
    rng = np.random.default_rng(0)
    spread = 2 / np.sqrt(200 / group_size)
    runs = [simulated(rng, rng.normal(0, spread), group_size) for _ in range(1000)]
    dropped, wins = np.array(runs).T
    assert dropped.mean() > 0.15
    assert wins[dropped].mean() < RISK


def test_samplers_race_unless_told_not_to_and_grids_do_not():
    planned = ops.LR(C=Enum([1.0, 1e-2, 1e-3, 1e-4, 1e-5])).freeze_trainable()
    options = {"scoring": "neg_log_loss", "random_state": 0}
    racing, *others = (
        search.fit(X, y)
        for search in (
            RandomSearch(planned, **options),
            RandomSearch(planned, racing=False, **options),
            GridSearch(planned, **options),
        )
    )
    statuses = racing.summary()["status"]
    assert (statuses == "pruned").sum() == 4
    assert statuses[racing.best_index_] == "ok"
    for search in others:
        assert set(search.summary()["status"]) == {"ok"}
        assert search.best_score_ == racing.best_score_
