"""What checking the data costs, beside the fits that it guards."""

from functools import partial

import numpy as np
import pandas as pd
from common import median_seconds, print_row
from sklearn import clone, preprocessing

from lalite.ops import LR, Concat, OneHotEncoder, Project, SimpleImputer, StandardScaler

numbers = Project(columns={"type": "number"}) >> SimpleImputer >> StandardScaler
pipeline = (numbers & (Project(columns={"type": "string"}) >> OneHotEncoder)) >> Concat >> LR


def forms(rows):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 50))
    y = (X[:, 0] + rng.normal(size=rows) > 0).astype(int)
    frame = pd.DataFrame(X).add_prefix("x")
    labels = {f"x{i}": rng.choice(["red", "green", "blue"], rows) for i in range(40, 50)}
    messy = frame.mask(rng.random(X.shape) < 0.01).assign(**labels)
    return {"array": X, "frame": frame, "frame with gaps and text": messy}, y


def main():
    tables, y = forms(1_000_000)
    scaler = median_seconds(partial(preprocessing.StandardScaler().fit, tables["array"]), 3)
    print_row("1,000,000 x 50", "validate_schema", "StandardScaler fit", "Ratio", header=True)
    for name, X in tables.items():
        check = median_seconds(partial(pipeline.validate_schema, X, y), 3)
        print_row(name, f"{check:.3f} s", f"{scaler:.3f} s", f"{check / scaler:.2f}")
    print()
    tables, y = forms(300_000)
    print_row("300,000 x 50", "The check", "The whole fit", "Share", header=True)
    for name, X in tables.items():
        check, fit = (
            median_seconds(partial(job, X, y), 3)
            for job in (pipeline.validate_schema, clone(pipeline).fit)
        )
        print_row(name, f"{check:.3f} s", f"{fit:.2f} s", f"{check / fit:.1%}")


if __name__ == "__main__":
    main()
