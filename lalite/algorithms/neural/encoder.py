"""What the pretrained encoders share: each row is embedded once, in batches, on first use."""

from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from lalite.algorithms.neural.memo import EMBEDDINGS
from lalite.errors import DataError, needs_extra


class Source(NamedTuple):
    """A model. `changed` tells a folder from the same one after its files were written again."""

    name: str
    revision: str | None
    changed: int = 0

    @classmethod
    def of(cls, name: str, revision: str | None) -> "Source":
        """The model of this name on the hub, or in this folder."""
        if not (folder := Path(name).expanduser()).is_dir():
            return cls(name, revision)
        times = (file.stat().st_mtime_ns for file in folder.iterdir())
        return cls(str(folder.resolve()), None, max(times, default=0))


class Encoder(TransformerMixin, BaseEstimator):
    """Holds its model by name alone, so that it pickles and saves in a few bytes."""

    takes: ClassVar[str]
    model_name: str
    revision: str | None
    batch_size: int
    device: str
    progress: bool | None

    def _rows(self, X: Any) -> Sequence[Any]:
        """The input's rows, checked."""
        raise NotImplementedError

    def _identity(self, row: Any) -> Hashable:
        """Equal for rows of equal content."""
        raise NotImplementedError

    def _settings(self) -> Hashable:
        """The hyperparameters that an embedding depends on, besides the model."""
        raise NotImplementedError

    def _length(self, row: Any) -> int:
        """Rows of like length share a batch, so that little of it is padding."""
        return 0

    def _embedded(self, rows: list[Any], network: Any, prepare: Any) -> Any:
        """A tensor with one embedding for each row of a batch."""
        raise NotImplementedError

    def transform(self, X: Any) -> np.ndarray:
        """An embedding for each row."""
        if not len(rows := self._rows(X)):
            raise DataError(f"{type(self).__name__} got 0 rows, but needs at least 1.")
        source = Source.of(self.model_name, self.revision)
        encoder = source, self.takes, self._settings()
        keys = [(encoder, self._identity(row)) for row in rows]
        return EMBEDDINGS.embeddings(keys, lambda new: self._in_batches(source, rows, new))

    def _in_batches(
        self, source: Source, rows: Sequence[Any], positions: list[int]
    ) -> Iterator[tuple[int, np.ndarray]]:
        with needs_extra(type(self).__name__):
            from lalite.algorithms.neural import hub, running
        network, prepare = hub.pretrained(source, self.takes, self.device)
        positions = sorted(positions, key=lambda position: -self._length(rows[position]))
        with running.progress_bar(self.progress, len(positions), "Embedding", "row") as bar:
            for start in range(0, len(positions), self.batch_size):
                batch = positions[start : start + self.batch_size]
                vectors = self._embedded([rows[i] for i in batch], network, prepare)
                yield from zip(batch, vectors.cpu().numpy(), strict=True)
                bar.update(len(batch))

    def _probe(self) -> Any:
        """Any one valid input."""
        raise NotImplementedError

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """A name for each dimension of the embedding."""
        stem, width = type(self).__name__.lower(), self.transform(self._probe()).shape[1]
        return np.array([f"{stem}{i}" for i in range(width)], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = tags.input_tags.two_d_array = tags.target_tags.required = False
        return tags
