"""Where a network runs, and how it shows that it does."""

from typing import Any

import torch
from tqdm.auto import tqdm

from lalite.errors import ConfigurationError


def usable_device(name: str) -> torch.device:
    """The device of this name, which must be on this machine."""
    try:
        return torch.zeros(1, device=name).device
    except (AssertionError, ImportError, RuntimeError) as error:
        cause = str(error).partition("\n")[0].partition(". ")[0][:200]
        raise ConfigurationError(
            f"PyTorch cannot use device={name!r} here: {cause}.\nFix: device='cpu'."
        ) from None


def progress_bar(progress: bool | None, total: int, what: str, unit: str) -> Any:
    """A bar that goes away when done. By default only people see it, after a second's wait."""
    hidden, delay = (None, 1) if progress is None else (not progress, 0)
    return tqdm(total=total, desc=what, unit=unit, disable=hidden, delay=delay, leave=False)
