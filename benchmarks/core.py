"""Checking, compiling, fitting and importing, beside Lale and scikit-learn."""

import json
import os
import subprocess
import sys
from functools import partial, reduce
from itertools import count
from operator import rshift

from common import median_seconds, peer_python, print_row

NAMES = """PCA StandardScaler MinMaxScaler SimpleImputer LogisticRegression KNeighborsClassifier
    DecisionTreeClassifier RandomForestClassifier NoOp ConcatFeatures""".split()  # noqa: SIM905


def ten_operators(ops):
    pca, standard, minmax, imputer, lr, knn, tree, forest, noop, concat = ops
    return imputer >> (standard | minmax) >> (pca & noop) >> concat >> (lr | knn | tree | forest)


def checking_and_compiling(ops, compile_for_hyperopt, forget):
    """Median seconds for each job. `forget` empties the caches that a repeat would hit."""
    lr, fresh = ops[4], count(2)

    def invalid():
        forget()
        try:
            lr(solver="sag", penalty="l1", C=float(next(fresh)))
        except Exception as error:
            return str(error)
        raise AssertionError("The invalid configuration was accepted.")

    def compiled():
        forget()
        compile_for_hyperopt(ten_operators(ops))

    return [median_seconds(job, 21) for job in (invalid, compiled)]


def lale_side():
    import lale.lib.lale
    import lale.lib.sklearn
    from lale.search.op2hp import hyperopt_search_space

    ops = [
        getattr(lale.lib.sklearn, name, None) or getattr(lale.lib.lale, name) for name in NAMES[:-2]
    ]
    ops += [lale.lib.lale.NoOp, lale.lib.lale.ConcatFeatures]
    print(json.dumps(checking_and_compiling(ops, hyperopt_search_space, lambda: None)))


def beside_lale():
    from lalite import ops
    from lalite.space.leaf import leaf_space
    from lalite.space.validate import check_leaf

    output = subprocess.check_output([peer_python("lale"), __file__, "lale"], text=True)
    theirs = json.loads(output.strip().splitlines()[-1])

    def forget():
        leaf_space.cache_clear()
        check_leaf.cache_clear()

    ours = checking_and_compiling(
        [getattr(ops, name) for name in NAMES], lambda g: g.search_space().to_hyperopt(), forget
    )
    print_row("Job", "lalite", "Lale", "Speed-up", header=True)
    for job, a, b in zip(
        ["Invalid configuration", "Compile ten operators"], ours, theirs, strict=True
    ):
        print_row(job, f"{a * 1e3:.2f} ms", f"{b * 1e3:.1f} ms", f"{b / a:.1f}x")


def interleaved(ours, theirs, repeats):
    """Each job's best time, taken in turns so that drift touches both."""
    rounds = [(median_seconds(ours, 1), median_seconds(theirs, 1)) for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


def beside_pipeline():
    from sklearn import datasets, decomposition, linear_model, pipeline, preprocessing

    from lalite.ops import LR, PCA, StandardScaler

    print_row("Job", "lalite", "scikit-learn", "Ratio", header=True)
    tables = {
        "150 x 4 array": datasets.load_iris(return_X_y=True),
        "569 x 30 frame": datasets.load_breast_cancer(return_X_y=True, as_frame=True),
        "100,000 x 20 array": datasets.make_classification(100_000, random_state=0),
    }
    for name, (X, y) in tables.items():
        ours, row = StandardScaler >> PCA >> LR, X[:1]
        theirs = pipeline.make_pipeline(
            preprocessing.StandardScaler(), decomposition.PCA(), linear_model.LogisticRegression()
        )
        for job, method, arguments in (
            ("fit", "fit", (X, y)),
            ("one-row predict", "predict", (row,)),
        ):
            calls = (partial(getattr(each, method), *arguments) for each in (ours, theirs))
            a, b = interleaved(*calls, repeats=40)
            print_row(f"{job}, {name}", f"{a * 1e3:.2f} ms", f"{b * 1e3:.2f} ms", f"{a / b:.2f}")


def growth():
    from lalite import make_choice
    from lalite.ops import LR, PCA

    def chain(n):
        return reduce(rshift, [PCA] * n)

    def choice(n):
        return make_choice(*(LR(max_iter=100 + i) for i in range(n)))

    print_row("Graph", "Build", "Compile for hyperopt", header=True)
    for make, sizes in (chain, (100, 1000)), (choice, (10, 100)):
        for n in sizes:
            built = median_seconds(partial(make, n))
            compiled = median_seconds(lambda: make(n).search_space().to_hyperopt())  # noqa: B023
            print_row(
                f"{make.__name__} of {n}",
                f"{built * 1e3:.1f} ms",
                f"{(compiled - built) * 1e3:.1f} ms",
            )


def importing():
    ours = "from lalite.ops import LR, PCA, StandardScaler; StandardScaler() >> PCA() >> LR()"
    theirs = (
        "from sklearn.decomposition import PCA; from sklearn.preprocessing import StandardScaler;"
        "from sklearn.linear_model import LogisticRegression; from sklearn.pipeline import Pipeline"
    )
    compiled = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    runs = (
        partial(subprocess.run, [sys.executable, "-c", code], env=compiled, check=True)
        for code in (ours, theirs)
    )
    a, b = interleaved(*runs, repeats=60)
    print_row("Job", "lalite", "scikit-learn", "Ratio", header=True)
    print_row("Import three operators", f"{a:.2f} s", f"{b:.2f} s", f"{a / b:.2f}")


if __name__ == "__main__":
    for part in (
        [lale_side]
        if sys.argv[1:] == ["lale"]
        else [beside_lale, beside_pipeline, growth, importing]
    ):
        part()
        print()
