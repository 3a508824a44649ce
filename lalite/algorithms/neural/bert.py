"""Text embeddings from a pretrained transformer."""

from collections.abc import Hashable
from hashlib import blake2b
from numbers import Integral
from typing import Any, ClassVar, Self

from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval, StrOptions

from lalite.algorithms.neural.encoder import Encoder
from lalite.algorithms.neural.settings import PRETRAINED
from lalite.algorithms.tables import one_column
from lalite.errors import DataError


class BERT(Encoder):
    """One vector for each text, from a pretrained Hugging Face encoder. It learns nothing.

    Parameters
    ----------
    model_name : str, default="sentence-transformers/all-MiniLM-L6-v2"
        A model on the Hugging Face hub, or a folder that holds one.
    revision : str or None, default=None
        A commit, tag or branch of the model. None is its main branch.
    pooling : {"mean", "cls"}, default="mean"
        Whether a text's vector is the mean of its tokens' vectors, or its first token's.
    normalize : bool, default=True
        Whether each vector is scaled to length 1.
    max_length : int, default=256
        Texts are cut after this many tokens, or at the model's own limit if that is less.
    batch_size : int, default=16
        The texts that are embedded at once.
    device : str, default="cpu"
        A PyTorch device, such as "cuda" or "mps".
    progress : bool or None, default=None
        Whether to show a progress bar. None shows it on a terminal or in a notebook.
    """

    takes = "text"
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = PRETRAINED | {
        "pooling": [StrOptions({"mean", "cls"})],
        "normalize": ["boolean"],
        "max_length": [Interval(Integral, 3, None, closed="left")],
    }

    def __init__(
        self,
        model_name: str = "sentence-transformers/all-MiniLM-L6-v2",
        *,
        revision: str | None = None,
        pooling: str = "mean",
        normalize: bool = True,
        max_length: int = 256,
        batch_size: int = 16,
        device: str = "cpu",
        progress: bool | None = None,
    ) -> None:
        self.model_name = model_name
        self.revision = revision
        self.pooling = pooling
        self.normalize = normalize
        self.max_length = max_length
        self.batch_size = batch_size
        self.device = device
        self.progress = progress

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the texts. The model loads when the first is embedded."""
        self._validate_params()
        self._rows(X)
        return self

    def _rows(self, X: Any) -> list[str]:
        texts = one_column(X, "BERT").tolist()
        for text in (text for text in texts if not isinstance(text, str)):
            raise DataError(
                f"BERT takes text, but got a value of type {type(text).__name__}.\n"
                "Fix: give it a list, a series or one column of strings."
            )
        return list(texts)

    def _identity(self, row: str) -> Hashable:
        return blake2b(_utf8(row), digest_size=16).digest()

    def _settings(self) -> Hashable:
        return self.pooling, self.normalize, self.max_length

    def _length(self, row: str) -> int:
        return len(row)

    def _probe(self) -> list[str]:
        return [""]

    def _embedded(self, rows: list[str], network: Any, prepare: Any) -> Any:
        from torch.nn.functional import normalize

        prepare.pad_token = prepare.pad_token or prepare.eos_token  # GPT models have none
        places = getattr(network.config, "max_position_embeddings", self.max_length)
        tokens = prepare(
            [_utf8(row).decode() or " " for row in rows],  # some models make no token of ""
            padding=True,
            padding_side="right",
            truncation=True,
            max_length=min(self.max_length, prepare.model_max_length, places),
            return_tensors="pt",
        ).to(network.device)
        states, real = network(**tokens).last_hidden_state, tokens["attention_mask"][..., None]
        vectors = states[:, 0] if self.pooling == "cls" else (states * real).sum(1) / real.sum(1)
        return normalize(vectors) if self.normalize else vectors

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags


def _utf8(text: str) -> bytes:
    """Lone surrogates, as a badly decoded file leaves them, become question marks."""
    return text.encode(errors="replace")
