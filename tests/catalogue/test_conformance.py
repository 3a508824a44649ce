"""One suite over the whole catalogue: an operator is covered by being listed."""

import json

import numpy as np
import pytest
from catalogue_conformance import LIBRARY_FAMILIES, Tally, is_judged, judged, sampled
from catalogue_examples import CASES, NAMES, example, spec_or_skip
from catalogue_probes import PROBES, broken_promises, probed
from jsonschema import Draft202012Validator
from sklearn.linear_model import SGDClassifier
from sklearn.utils import all_estimators

from lalite import ConfigurationError, ops, parse
from lalite.schemas.catalogue import catalogue
from lalite.schemas.draft import NEVER_TUNED
from lalite.schemas.overlays import FOLDER
from lalite.schemas.tuning import listed_values
from lalite.schemas.values import UNSET

JUDGED = [name for name in NAMES if is_judged(name)]


def data_notes(name):
    return catalogue()[name].overlay.get("data", {})


def takes_tables(name):
    return bool(data_notes(name)) and data_notes(name).get("form", "table") == "table"


def test_every_estimator_of_scikit_learn_is_listed():
    missing = {name for name, _ in all_estimators()} - set(NAMES)
    experimental = {"HalvingGridSearchCV", "HalvingRandomSearchCV"}
    assert missing <= {"PassiveAggressiveRegressor", *experimental}


def test_every_schema_file_belongs_to_an_operator_or_is_extended():
    for folder in FOLDER.glob("*/"):
        files = {path.stem: json.loads(path.read_bytes()) for path in folder.glob("*.json")}
        extended = {base for each in files.values() for base in each.get("extends", ())}
        assert files.keys() <= {"catalogue", *files.get("catalogue", ()), *extended}


@pytest.mark.parametrize("name", CASES)
def test_the_schema_is_well_formed(name):
    known = spec_or_skip(name).hyperparams
    known.require_known(name)
    json.dumps(known.to_schema(), allow_nan=False)
    if catalogue()[name].overlay:
        Draft202012Validator.check_schema(known.to_schema())
    assert all(rule.get("description") for rule in (*known.rules, *known.search_rules))
    notes = data_notes(name)
    for each in (notes, *notes.get("when", ())):
        named = [*each.get("atMost", ()), *each.get("atMostForOptimizer", ())]
        assert {*named, *each.get("passesTo", ())} <= known.properties.keys()


@pytest.mark.parametrize("name", CASES)
def test_a_search_tunes_nothing_harmful(name):
    known = spec_or_skip(name).hyperparams
    for tuned in known.relevant:
        assert tuned not in NEVER_TUNED
        assert not known.properties[tuned].get("deprecated")
        texts = {v for d in known.tuned(tuned) if d.size < 100 for v in d if isinstance(v, str)}
        assert texts <= set(listed_values(known.checks[tuned])) or tuned == "threshold"


@pytest.mark.parametrize("name", JUDGED)
def test_each_default_is_in_its_tuned_range(name):
    known = spec_or_skip(name).hyperparams
    for tuned in known.relevant:
        default = known.defaults.get(tuned, UNSET)
        forms = [default, list(default)] if isinstance(default, tuple) else [default]
        assert any(form in domain for domain in known.tuned(tuned) for form in forms), tuned


@pytest.mark.parametrize("name", CASES)
def test_sampled_configurations_run_with_no_deprecation(name):
    assert [verdict for verdict in sampled(name, 2) if verdict.error] == []


@pytest.mark.parametrize("name", JUDGED)
def test_sampled_configurations_print_as_text_that_rebuilds_them(name):
    (point,) = example(name).operator.search_space().sample(1, random_state=0)
    assert parse(point.pretty_print()).node == point.node


@pytest.mark.parametrize("count", [6, pytest.param(40, marks=pytest.mark.slow)])
def test_legal_configurations_pass_and_illegal_ones_do_not(count):
    for extra in ("catboost", "imblearn", "xgboost"):
        pytest.importorskip(extra)
    verdicts = [verdict for name in JUDGED for verdict in judged(name, count)]
    tally = Tally.of(verdicts)
    assert min(len(tally.legal), len(tally.illegal)) > len(verdicts) / 5
    assert tally.refused == []
    assert len(tally.accepted) < 0.01 * len(tally.illegal), tally.accepted


@pytest.mark.parametrize("name", [case for case in CASES if takes_tables(*case.values)])
def test_data_is_refused_just_where_it_cannot_run(name):
    verdicts = list(probed(example(name)))
    assert [each for each in verdicts if each.error and not each.refusal] == []
    # Our own steps may refuse what they could only misread, such as dates taken for labels.
    if catalogue()[name].family in LIBRARY_FAMILIES:
        assert [each for each in verdicts if each.refusal and not each.error] == []


@pytest.mark.parametrize(
    "name", [n for n in JUDGED if takes_tables(n) and "gives" in data_notes(n)]
)
def test_a_transformer_gives_what_its_notes_say(name):
    case, notes = example(name), data_notes(name)
    known = catalogue()[name].hyperparams
    gives = notes["gives"]
    for when in notes.get("when", ()):
        if known.constraint(when["if"]).holds(case.operator.node.values):
            gives = gives | when.get("gives", {})
    takes = {
        "negative values": notes.get("negative", True),
        "gaps": notes.get("gaps"),
        "sparse": True,
    }
    for title in filter(takes.get, takes):
        X, y = PROBES[title](case.X, case.y)
        assert list(broken_promises(gives, X, case.operator().fit_transform(X, y))) == [], title


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("MinMaxScaler", {"feature_range": (1, 1)}),
        ("RobustScaler", {"quantile_range": (75, 25)}),
        ("Tfidf", {"ngram_range": (2, 1)}),
    ],
)
def test_a_range_must_ascend(name, values):
    with pytest.raises(ConfigurationError, match="low, high"):
        getattr(ops, name)(**values)


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
@pytest.mark.parametrize("average", [False, True])
def test_pac_is_the_passive_aggressive_classifier(loss, average):
    X, y = PROBES["three classes"](example("PAC").X, None)
    shared = {"average": average, "random_state": 0}
    rate = {"hinge": "pa1", "squared_hinge": "pa2"}[loss]
    expected = SGDClassifier(penalty=None, learning_rate=rate, eta0=0.3, **shared).fit(X, y)
    np.testing.assert_allclose(ops.PAC(C=0.3, loss=loss, **shared).fit(X, y).coef_, expected.coef_)
