"""How many threads a trial's libraries may start."""

import math
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from threadpoolctl import ThreadpoolController

from lalite.graph.nodes import Leaf, Node, walk
from lalite.pipeline.run.batch import Batch
from lalite.schemas.spec import Spec

CELLS_PER_THREAD = 100_000  # with less to do, threads spend longer meeting than working


class Threads:
    """Keeps trials on a small table to fewer threads than the process may use, never to more."""

    def __init__(self, batch: Batch) -> None:
        shape = getattr(batch.X, "shape", ())
        self._useful = max(1, math.prod(shape) // CELLS_PER_THREAD) if len(shape) == 2 else None
        self._classes: set[type] = set()
        self._pools: Any = None

    def limited(self, node: Node) -> AbstractContextManager[Any]:
        """A block in which to run this tree."""
        specs = [leaf.spec for leaf in walk(node) if isinstance(leaf, Leaf)]
        if self._useful is None or not all(map(_reads_tables, specs)):
            return nullcontext()
        classes = {spec.cls for spec in specs}
        if self._pools is None or not classes <= self._classes:
            self._classes |= classes
            self._pools = ThreadpoolController()  # a class's import may have brought a new pool
        pools = self._pools.lib_controllers
        wide = [pool.filepath for pool in pools if pool.num_threads > self._useful]
        if not wide:
            return nullcontext()
        return self._pools.select(filepath=wide).limit(limits=self._useful)


def _reads_tables(spec: Spec) -> bool:
    """For texts and images, the data's shape says little of how much work there is."""
    return spec.overlay.get("data", {}).get("form", "table") in ("table", "any")
