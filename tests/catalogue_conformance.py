"""Schemas against the real libraries. The tests run a sample, and the benchmark runs more.

Each function gives one `Verdict` for each configuration that it tries.
"""

import contextlib
import copy
import io
import random
import warnings
from dataclasses import replace
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np
from catalogue_examples import ANSWERS, ROWS, example, labels
from sklearn.base import clone

from lalite import ConfigurationError, DataError
from lalite.pipeline.run.step import build
from lalite.schemas.catalogue import catalogue
from lalite.schemas.extract import extract
from lalite.schemas.tuning import listed_values
from lalite.schemas.values import is_number, tagged

LIBRARY_FAMILIES = ("boosting", "imblearn", "sklearn")
ODD_VALUES = [-2, -1, 0, 1, 2, 3, 20, -0.5, 0.25, 0.5, 0.999, 1.5, "bogus", None]
# These change how a fit runs or where its data is, and values like these call for other data.
LEFT_ALONE = {"encoding", "input", "n_jobs", "prefit", "thread_count", "verbose", "verbosity"}
FOR_OTHER_DATA = ["haversine", "precomputed", "prefit", "deprecated", "warn"]
# The boosters document these as positive or zero, and fit nonsense with less rather than object.
NEVER_NEGATIVE = {
    "bagging_temperature",
    "learning_rate",
    "max_cat_to_onehot",
    "n_estimators",
    "random_strength",
    "min_data_in_leaf",
}
UNJUDGED = [
    ("degree", 20),  # would fill the memory
    ("importance_getter", "bogus"),  # legal for an estimator with that attribute
    ("vocabulary", "bogus"),  # read as a list of letters
    ("booster", "gblinear"),  # ignores the trees' values, however far out of range
]


class Verdict(NamedTuple):
    """`error` is what the judge raised, if anything; `refusal` is what lalite's checks said.

    `elsewhere` tells that the library, which failed on the example's data, fits on other data.
    """

    case: str
    error: str | None
    refusal: str | None = None
    elsewhere: bool = False


class Tally(NamedTuple):
    """Made-up configurations by the library's verdict, and those of each that lalite got wrong."""

    legal: list
    refused: list
    illegal: list
    accepted: list
    unsuited: list

    @classmethod
    def of(cls, verdicts):
        """`unsuited` holds the legal ones that lalite let fail on the example's data."""
        legal = [each for each in verdicts if not each.error or each.elsewhere]
        illegal = [each for each in verdicts if each.error and not each.elsewhere]
        refused = [each for each in legal if each.refusal]
        accepted = [each for each in illegal if not each.refusal]
        unsuited = [each for each in legal if each.error and not each.refusal]
        return cls(legal, refused, illegal, accepted, unsuited)


def is_judged(name):
    """Whether the operator has a schema file, and a library's class to compare it with."""
    spec = catalogue()[name]
    return spec.family in LIBRARY_FAMILIES and bool(spec.overlay)


def failure(job, *arguments, fatal=()):
    """What the job raised, in words. Warnings count only if they are of a `fatal` kind."""
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        for kind in fatal:
            warnings.simplefilter("error", kind)
        try:
            job(*arguments)
        except Exception as error:
            return f"{type(error).__name__}: {error}"
    return None


def sampled(name, count, seed=0, quick=True):
    """Points of the operator's search space, each fitted and asked for its answers."""
    case = example(name, quick)
    points = case.pipeline.search_space(case.X, case.y).sample(count, random_state=seed)

    def run(pipeline):
        X, y = copy.deepcopy(case.X), copy.deepcopy(case.y)
        answer = case.answer(case.fitted(pipeline))
        assert len(answer), "there is no answer"
        assert _same(X, case.X) and _same(y, case.y), "the caller's data changed"

    for text, pipeline in {repr(point): point for point in points}.items():
        yield Verdict(text, failure(run, pipeline, fatal=(DeprecationWarning, FutureWarning)))


def _same(before, after):
    return before == after if isinstance(before, list) else np.array_equal(before, after)


def judged(name, count, seed=0):
    """Configurations made up with no regard for the schema file's constraints."""
    rng, pools = random.Random(f"{name} {seed}"), value_pools(name)
    case = example(name)
    for _ in range(count if pools else 0):
        names = rng.sample(sorted(pools), min(len(pools), rng.randint(1, 5)))
        values = {each: rng.choice(pools[each].plausible or pools[each].odd) for each in names}
        if rng.random() < 0.4:
            values[names[0]] = rng.choice(pools[names[0]].odd)
        yield judge(case, values)


class Pool(NamedTuple):
    """Values of a type and range that the class or the schema file allows, and any others."""

    plausible: list
    odd: list


def value_pools(name):
    """The values to try for each hyperparameter that is not already an operator or a list."""
    spec, pools = catalogue()[name], {}
    known, declared = spec.hyperparams, extract(spec.cls)
    for each in known.properties.keys() & known.defaults.keys() - LEFT_ALONE:
        checks = [known.checks[each], *filter(None, [declared.checks.get(each)])]
        named = [value for check in checks for value in listed_values(check)]
        default = known.defaults[each]
        named += [default[::-1]] if isinstance(default, tuple) else []
        edges = [cut for check in checks for cut in check.cuts if abs(cut) < 1000]
        values = [*named, *edges, *ODD_VALUES, *[default] * (not callable(default))]
        values = list({tagged(v): v for v in values if v not in FOR_OTHER_DATA}.values())
        values = [value for value in values if not _is_left_out(spec, each, value)]
        typed = [check for check in checks if check.schema.keys() - {"default"}]
        if typed:
            plausible = [v for v in values if any(check.accepts(v) for check in typed)]
            pools[each] = Pool(plausible, values)
    return pools


def _is_left_out(spec, name, value):
    if is_number(value) and spec.family == "boosting" and name in NEVER_NEGATIVE:
        return value < 0
    return (name, value) in UNJUDGED


def judge(case, values):
    """Whether the library fits with these values, and whether lalite would have let it."""
    title, refusal = f"{case.operator.node.spec.name} {values}", None
    error = failure(_fit_library, case, values)
    fits = [_fit_library]
    try:
        pipeline = case.with_values(**values).pipeline.freeze_trainable()
        pipeline.validate_schema(case.X, case.y)
        # Where lalite translates a value that the library would refuse, its own fit is the judge.
        fits.append(lambda data, _: data.answer(data.fitted(pipeline)))
        error = error and failure(fits[-1], case, values)
    except DataError as about_this_data:
        return Verdict(title, error, about_this_data.message)
    except ConfigurationError as about_any_data:
        refusal = about_any_data.message
    is_settled = not error or error.startswith("InvalidParameterError")
    # With three classes XGBoost ignores some values, and so would seem to allow any.
    is_settled |= bool(refusal) and case.operator.node.spec.name == "XGBClassifier"
    others = () if is_settled else _other_data(case)
    elsewhere = any(not failure(fit, other, values) for other in others for fit in fits)
    return Verdict(title, error, refusal, elsewhere)


def _other_data(case):
    """A high variance threshold, say, is legal, though it leaves no column of some tables."""
    X, y = case.X, case.y
    if isinstance(X, list):
        yield replace(case, X=["bogus once", "only here", *[""] * 8])
        yield replace(case, X=["bogus always"] * 2)
    elif X.ndim == 2:
        yield replace(case, X=1e3 * X + 1e6 * y[:, None])
        yield replace(case, X=X.astype(object))
        yield replace(case, X=np.digitize(X, [1.0]).astype(str).astype(object)[:, :1])
        yield replace(case, X=np.ones_like(X))
        yield replace(case, y=labels(3))
        yield replace(case, y=(np.arange(ROWS) % 6 == 0).astype(int))
        yield replace(case, y=np.resize([-2, -1, 3, 20], ROWS))


def _fit_library(case, values):
    # LogisticRegression's own verdict on a penalty that its l1_ratio contradicts.
    warnings.filterwarnings("error", "Inconsistent values")
    leaf = case.operator.node
    built = build(leaf).get_params(deep=False)
    library = resolve_name(leaf.spec.overlay.get("standsFor", leaf.spec.path))
    bound = {name: built[name] if leaf.inner else value for name, value in leaf.params.items()}
    if library.__module__.startswith("catboost"):
        bound |= {"allow_writing_files": False, "thread_count": 1}
    elif library.__module__.startswith("lightgbm"):
        bound |= {"n_jobs": 1, "verbose": -1}
    estimator = clone(library(**bound | values)) if leaf.inner else library(**bound | values)
    X, y = copy.deepcopy(case.X), case.y.copy()
    if hasattr(estimator, "fit_resample"):
        estimator.fit_resample(X, y)
        return
    estimator.fit(X, y)
    getattr(estimator, "feature_importances_", None)  # LightGBM reads importance_type only here
    for method in ANSWERS:
        if hasattr(estimator, method):
            getattr(estimator, method)(X)
