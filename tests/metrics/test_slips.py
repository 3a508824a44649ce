"""Slips that would otherwise give a plausible, wrong figure."""

import pytest
from sklearn.metrics import precision_recall_curve
from tables import table

from lalite import LaliteError, diagnose, metrics
from lalite.ops import LR, StandardScaler

frame, y = table("credit_data", rows=300)
X = frame[["Age", "Seniority", "Amount"]]
model = (StandardScaler >> LR).fit(X, y)


def test_one_column_is_the_score_of_pos_label():
    bad = model.predict_proba(X)[:, 0]
    precision, recall, _ = precision_recall_curve(y, bad, pos_label="bad")
    found = metrics.precision_at_recall(y, bad, 0.8, pos_label="bad")
    assert found == pytest.approx(precision[recall >= 0.8].max())


def test_a_series_of_slices_is_matched_by_its_index():
    expected = metrics.by_slice(model, X, y, by=frame["Records"])
    assert metrics.by_slice(model, X, y, by=frame["Records"].sort_values()).equals(expected)


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: metrics.by_slice(model, X, y == "good", by="Age"), "as it was in training"),
        (lambda: metrics.brier_score(y, model.predict(X)), "scores are labels"),
        (lambda: diagnose(LR(), X, y, target=90), "at best 1"),
        (lambda: diagnose(LR(), X, y, target=0.4, scoring="neg_log_loss"), "-0.4"),
    ],
)
def test_slips_are_refused(slip, message):
    with pytest.raises(LaliteError, match=message):
        slip()
