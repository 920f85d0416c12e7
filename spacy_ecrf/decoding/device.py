"""Where decoding's heavy arithmetic runs: in NumPy on the CPU, or in torch on another device."""

import numpy as np
import torch

from ..nn.chain import Array

# Batches are sized for a processor's cache. A GPU needs far larger ones to be kept busy.
_GPU_BATCH_FACTOR = 64


def batch_size(on_cpu: int, device: torch.device | None) -> int:
    return on_cpu if device is None else on_cpu * _GPU_BATCH_FACTOR


def put(array: Array, device: torch.device | None) -> Array:
    """No device means NumPy, whose calls cost far less than torch's."""
    return fetch(array) if device is None else torch.as_tensor(array, device=device)


def fetch(array: Array) -> np.ndarray:
    return array if isinstance(array, np.ndarray) else array.numpy(force=True)
