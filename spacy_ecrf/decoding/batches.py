"""From a batch of requests to their results, whichever network scores the words."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

import torch

from ..nn.text_network import TextNetwork
from .decode import Decoder
from .device import batch_size
from .encoding import Encoding
from .prepared import PreparedSchema, Request, Result
from .pruning import Pruning
from .reader import Reader
from .variants import Variants

# This bounds memory, whatever the size of a batch or a schema.
_TEXTS_PER_DECODE = 256


def _use_one_thread() -> None:
    torch.set_num_threads(1)


# A forked worker hangs in torch's thread pool if its parent has used that pool.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_use_one_thread)


class BatchTagger:
    """A snapshot of a network's weights: make a new one after training."""

    READER: type[Reader] = Reader

    def __init__(
        self, network: TextNetwork, quantize: bool = True, device: torch.device | None = None
    ) -> None:
        """Decoding runs in torch on `device`, or on the network's if that is not the CPU."""
        self.network = network.eval()
        self.pruning = Pruning()
        self.device = device or (None if network.device.type == "cpu" else network.device)
        self._encode = Encoding(network, quantize, self.device)

    def __call__(
        self, requests: Sequence[Request], n_best: int = 1, exclusive_intents: bool = True
    ) -> list[Result]:
        results: dict[int, Result] = {}
        for part, decoder in self.decoders(requests, exclusive_intents):
            results.update(zip(part, decoder.decode(n_best)))
        return [results[index] for index in range(len(requests))]

    def decoders(
        self, requests: Sequence[Request], exclusive_intents: bool
    ) -> Iterator[tuple[list[int], Decoder]]:
        """Score the requests. Each decoder comes with the indices of those that it holds."""
        by_schema: dict[PreparedSchema, list[int]] = defaultdict(list)
        for index, request in enumerate(requests):
            by_schema[request.schema].append(index)
        for indices in by_schema.values():
            # Texts of one length are encoded together.
            indices.sort(key=lambda index: len(requests[index].text.words))
        reader = self.READER(requests, self._encode, self.pruning)
        reader.read(chain.from_iterable(by_schema.values()))
        size = batch_size(_TEXTS_PER_DECODE, self.device)
        for schema, indices in by_schema.items():
            for start in range(0, len(indices), size):
                part = indices[start : start + size]
                vectors = reader.text_vectors(part) if len(schema.intents) else None
                variants = Variants([requests[i] for i in part], vectors, exclusive_intents)
                yield part, Decoder([reader.rows[i] for i in part], schema, variants)
