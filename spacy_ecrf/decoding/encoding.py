"""Run an encoder for inference: compiled on the CPU, and in torch elsewhere."""

import numpy as np
import torch

from ..nn.bilstm import BiLSTM, CompiledBiLSTM
from ..nn.chain import Array
from ..nn.int8 import Int8Transformer
from ..nn.text_network import TextNetwork
from .device import put

# Small enough for a call's activations to stay in the processor's cache.
_PIECES_PER_CALL = 512


class Encoding:
    def __init__(self, network: TextNetwork, quantize: bool, device: torch.device | None) -> None:
        self.network, self.device = network, device
        encoder, n_threads = network.encoder, torch.get_num_threads()
        self.embeddings = put(encoder.embeddings.detach(), device)
        self._compiled: CompiledBiLSTM | Int8Transformer | None = None
        if device is None and isinstance(encoder, BiLSTM):
            self._compiled = CompiledBiLSTM(encoder, n_threads)
        elif device is None and quantize and not isinstance(encoder, BiLSTM):
            self._compiled = Int8Transformer(encoder, n_threads)

    def __call__(self, ids: np.ndarray, bounds: np.ndarray, are_texts: bool = True) -> Array:
        """[pieces, width], for sequences that stand end to end between the `bounds`."""
        lengths = bounds[1:] - bounds[:-1]
        if self._compiled is None or (isinstance(self._compiled, CompiledBiLSTM) and not are_texts):
            pieces = torch.from_numpy(ids).to(self.network.device)
            with torch.no_grad():
                states = self.network.encode(pieces, lengths.tolist(), len(lengths) * are_texts)
            return put(states, self.device)
        if len(lengths) == 1:
            return self._compiled(ids[None])[0]
        # Sequences of one length are encoded together, with no padding.
        flat = np.empty((len(ids), self.network.encoder.width), np.float32)
        for length in set(lengths.tolist()):
            places = bounds[:-1][lengths == length, None] + np.arange(length)
            n_rows = -(-_PIECES_PER_CALL // length)
            for start in range(0, len(places), n_rows):
                part = places[start : start + n_rows]
                flat[part] = self._compiled(ids[part])
        return flat
