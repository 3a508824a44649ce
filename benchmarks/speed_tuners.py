"""One space, as lalite, Lale and Optuna each write it. Each tuner returns its refitted winner.

Run as a script, this tunes with Lale, which needs an environment of its own.
"""

import json
import sys
import time
import warnings
from functools import partial, reduce
from operator import or_

import numpy as np
from sklearn import ensemble, linear_model, neighbors, preprocessing, tree
from sklearn.base import clone
from sklearn.metrics import get_scorer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from speed_tables import ENCODING, Table

SCALERS = "StandardScaler", "MinMaxScaler"


def models(table, boosting):
    """Each model's class with its ranges, all on a log scale, and its lists of values."""
    kind = "Classifier" if table.is_classes else "Regressor"
    linear = linear_model.LogisticRegression if table.is_classes else linear_model.Ridge
    space = {
        linear: {"C" if table.is_classes else "alpha": (0.001, 100.0)},
        getattr(neighbors, f"KNeighbors{kind}"): {
            "n_neighbors": (1, 50),
            "weights": ["uniform", "distance"],
        },
        getattr(tree, f"DecisionTree{kind}"): {"max_depth": (2, 16), "min_samples_leaf": (1, 50)},
    }
    if boosting:
        ranges = {"learning_rate": (0.03, 0.5), "max_depth": (2, 5), "n_estimators": (10, 60)}
        space[getattr(ensemble, f"GradientBoosting{kind}")] = ranges
    return space


def with_lalite(table, folds, trials, seed, boosting):
    from lalite import Hyperopt, ops
    from lalite.schemas import Enum, Float, Int

    def domain(values):
        if isinstance(values, list):
            return Enum(values)
        return (Int if isinstance(values[0], int) else Float)(*values, distribution="loguniform")

    options = [
        getattr(ops, cls.__name__)(**{name: domain(values) for name, values in space.items()})
        for cls, space in models(table, boosting).items()
    ]
    scaler = reduce(or_, [getattr(ops, name) for name in SCALERS])
    planned = (table.prepared_by_lalite(scaler) >> reduce(or_, options)).freeze_trainable()
    settings = {"cv": folds, "scoring": table.scoring, "random_state": seed, "progress": False}
    return Hyperopt(planned, max_evals=trials, **settings).fit(table.X, table.y).best_estimator_


def with_optuna(table, folds, trials, seed, boosting, prunes=False):
    import optuna

    spaces = {cls.__name__: (cls, space) for cls, space in models(table, boosting).items()}

    def suggested(trial, name, values):
        if isinstance(values, list):
            return trial.suggest_categorical(name, values)
        suggest = trial.suggest_int if isinstance(values[0], int) else trial.suggest_float
        return suggest(name, *values, log=True)

    def pipeline(trial):
        scaler = getattr(preprocessing, trial.suggest_categorical("scaler", SCALERS))()
        cls, space = spaces[trial.suggest_categorical("model", list(spaces))]
        model = cls(**{name: suggested(trial, name, values) for name, values in space.items()})
        return make_pipeline(table.prepared_by_sklearn(scaler), model)

    def objective(trial):
        model, scores = pipeline(trial), []
        if not prunes:
            return cross_val_score(model, table.X, table.y, cv=folds, scoring=table.scoring).mean()
        for index in order.permutation(len(folds)):
            train, test = folds[index]
            fitted = clone(model).fit(table.X.iloc[train], table.y.iloc[train])
            scores.append(get_scorer(table.scoring)(fitted, table.X.iloc[test], table.y.iloc[test]))
            trial.report(scores[-1], int(index))
            if trial.should_prune():
                break  # Optuna's manual advises returning the mean so far
        return np.mean(scores)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    order, sampler = np.random.default_rng(seed), optuna.samplers.TPESampler(seed=seed)
    pruner = optuna.pruners.WilcoxonPruner() if prunes else None
    study = optuna.create_study(direction="maximize", sampler=sampler, pruner=pruner)
    study.optimize(objective, n_trials=trials)
    return pipeline(optuna.trial.FixedTrial(study.best_params)).fit(table.X, table.y)


def with_lale(table, folds, trials, seed, boosting):
    """Lale seeds hyperopt itself, so the seed reaches it through the rows and the folds."""
    from lale import schemas
    from lale.lib import sklearn as lib
    from lale.lib.lale import ConcatFeatures, Hyperopt, Project

    def domain(values):
        if isinstance(values, list):
            return schemas.Enum(values, default=values[0])
        low, high = values
        kind = schemas.Int if isinstance(low, int) else schemas.Float
        return kind(minimum=low, maximum=high, default=high, distribution="loguniform")

    def tuned(name, space):
        domains = {each: domain(values) for each, values in space.items()}
        return getattr(lib, name).customize_schema(relevantToOptimizer=list(space), **domains)

    scaler = reduce(or_, [tuned(name, {}) for name in SCALERS])
    numbers = Project(columns=table.numbers) >> tuned("SimpleImputer", {}) >> scaler
    labels = Project(columns=table.labels) >> tuned("OneHotEncoder", {})(**ENCODING)
    options = [tuned(cls.__name__, space) for cls, space in models(table, boosting).items()]
    prepared = (numbers & labels) >> ConcatFeatures if table.labels else numbers
    planned = prepared >> reduce(or_, options)
    settings = {"cv": folds, "scoring": table.scoring, "show_progressbar": False}
    search = Hyperopt(estimator=planned, max_evals=trials, **settings).fit(table.X, table.y)
    failures = (search.summary()["status"] != "ok").sum()
    assert not failures, f"{failures} of Lale's trials failed, so its time says nothing."
    return search.get_pipeline()


TUNERS = {
    "lalite": with_lalite,
    "Optuna": with_optuna,
    "Optuna with pruner": partial(with_optuna, prunes=True),
    "Lale": with_lale,
}


def run(tuner, name, rows, trials, seed, boosting, cpu_time):
    """A tuner's seconds and its winner's hold-out score. A short first run pays for the imports."""
    warnings.simplefilter("ignore")
    table, clock = (
        Table.named(name, rows, seed),
        time.process_time if cpu_time else time.perf_counter,
    )
    TUNERS[tuner](table, table.folds(2), 2, seed, boosting)
    folds, started = table.folds(seed=seed), clock()
    winner = TUNERS[tuner](table, folds, trials, seed, boosting)
    return clock() - started, get_scorer(table.scoring)(winner, table.X_test, table.y_test)


if __name__ == "__main__":
    print(json.dumps(run("Lale", *json.loads(sys.argv[1]))))
