"""The names of the columns that come out of a fitted runner."""

from typing import Any

import numpy as np

from lalite.algorithms.concat import joined_names
from lalite.pipeline.run.groups import Fork, Kept
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.step import Step


def names_out(runner: Runner, names: Any) -> Any:
    """The output's column names, given the input's."""
    for part in runner.parts():
        if isinstance(part, Kept):
            names = names_out(part.fitted, names)
        elif isinstance(part, Fork):
            joined = joined_names([names_out(each, names) for each in part.branches], part.names)
            names = np.array(joined, dtype=object)
        elif isinstance(part, Step):
            names = part.names_out(names)
            if names is None:
                raise AttributeError(f"{part.leaf.spec.name} does not name its output columns.")
    return names
