"""The numeric part of a fit, kept by skops: arrays, trees, losses and random generators."""

from io import BytesIO
from typing import Any
from zipfile import ZIP_STORED, ZipFile

import numpy as np
from scipy import sparse
from sklearn._loss._loss import CyHalfMultinomialLoss, CyLossFunction
from sklearn.linear_model._sgd_fast import Classification, Regression
from sklearn.tree._tree import Tree
from skops import io

NUMERIC = (
    *(np.ndarray, np.generic, np.dtype, np.ufunc, sparse.spmatrix, sparse.sparray),
    *(np.random.RandomState, np.random.Generator, bytes, bytearray),
    *(Tree, CyLossFunction, CyHalfMultinomialLoss, Classification, Regression),
)
# skops distrusts trees for their unchecked indices; `soundness` checks those.
TRUSTED = [Tree, np.dtype, sparse.csr_matrix, sparse.csc_matrix, sparse.csr_array, sparse.csc_array]


def packed(arrays: list[Any]) -> bytes:
    """The values as a skops file."""
    return io.dumps(arrays)


def unpacked(content: bytes) -> list[Any]:
    """The values in a skops file, which may hold nothing but numeric ones."""
    with ZipFile(BytesIO(content)) as archive:
        require_uncompressed(archive, len(content))
    arrays = list(io.loads(content, trusted=TRUSTED))
    for value in arrays:
        if not is_numeric(value):
            raise ValueError(f"it has a {type(value).__name__} among its arrays")
    return arrays


def is_numeric(value: Any) -> bool:
    """Whether skops keeps this value, which then holds no other Python object."""
    return isinstance(value, NUMERIC) and not (
        isinstance(value, np.ndarray) and value.dtype.hasobject
    )


def require_uncompressed(archive: ZipFile, size: int) -> None:
    """Refuse a zip file whose members could take more memory than its own size."""
    members = archive.infolist()
    is_stored = all(member.compress_type == ZIP_STORED for member in members)
    if not is_stored or sum(member.compress_size for member in members) > size:
        raise ValueError("its members are compressed or overlap")
