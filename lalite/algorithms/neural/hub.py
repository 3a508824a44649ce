"""Loading a pretrained model from Hugging Face or a folder: weights and settings, never code."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import errors, snapshot_download
from tqdm.auto import tqdm
from transformers.utils import logging

from lalite.algorithms.neural.encoder import Source
from lalite.algorithms.neural.running import usable_device
from lalite.errors import LaliteError

# Neither Python files nor pickled weights are ever fetched.
FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]


class ModelError(LaliteError, OSError):
    """A pretrained model cannot be fetched or loaded."""


@lru_cache(maxsize=4)
def pretrained(source: Source, takes: str, device: str) -> tuple[Any, Any]:
    """The model's encoder on this device, and what prepares its input: "text" or "images"."""
    place, folder = usable_device(device), _folder(source)
    preparer = transformers.AutoTokenizer if takes == "text" else transformers.AutoImageProcessor
    try:
        with _quiet():
            network, report = transformers.AutoModel.from_pretrained(
                folder,
                trust_remote_code=False,
                use_safetensors=True,
                attn_implementation="eager",  # a model's own settings could name code on the hub
                dtype=torch.float32,
                output_loading_info=True,
            )
            _require_usable(network, report["missing_keys"], takes)
            prepare = preparer.from_pretrained(folder, trust_remote_code=False)
    except Exception as error:  # a damaged file raises whatever its parser does
        raise ModelError(
            f"The model {source.name!r} cannot be loaded: {_first_line(error)}\n"
            "Fix: name a model that has safetensors weights and needs no code of its own."
        ) from error
    network = network.get_encoder() if network.config.is_encoder_decoder else network
    return network.to(place).eval().requires_grad_(False), prepare


def _require_usable(network: Any, missing: list[str], takes: str) -> None:
    kind = network.config.model_type
    if not (network.main_input_name == "input_ids" if takes == "text" else kind == "resnet"):
        wanted = "a text encoder" if takes == "text" else "a ResNet"
        raise ValueError(f"it is a {kind} model, not {wanted}.")
    # Missing weights would be drawn at random. Only a text model's pooler is never used.
    if lacking := sorted(name for name in missing if not name.startswith("pooler.")):
        raise ValueError(f"it lacks {len(lacking)} of its weights, such as {lacking[0]}.")


def _folder(source: Source) -> str:
    if Path(source.name).is_dir():
        return source.name
    try:
        return str(
            snapshot_download(
                source.name, revision=source.revision, allow_patterns=FILES, tqdm_class=_Download
            )
        )
    except errors.LocalEntryNotFoundError as error:
        raise ModelError(
            f"The model {source.name!r} is not on this machine, and cannot be downloaded: "
            f"{_first_line(error.__cause__ or error)}\nFix: connect to the network once, or set "
            "model_name to a folder that holds the model."
        ) from error
    except (OSError, ValueError) as error:
        raise ModelError(
            f"The model {source.name!r} is not a folder, and cannot be downloaded: "
            f"{_first_line(error)}\nFix: check model_name and revision; a private model needs "
            "`hf auth login`."
        ) from error


class _Download(tqdm):
    """A bar that shows only on a terminal, and only if there is something to wait for."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        options.pop("name", None)
        super().__init__(*arguments, **options | {"disable": None, "leave": False, "delay": 1})


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


@contextmanager
def _quiet() -> Iterator[None]:
    """Without the report on the unused classification layer, and its progress bar."""
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
