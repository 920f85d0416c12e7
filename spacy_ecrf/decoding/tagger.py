"""Run a network on texts: one encoder pass for each, however many slots there are."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain

import numpy as np
import torch
from cachetools import LRUCache

from ..nn.head import SlotBank, TextWeights
from ..nn.network import Network
from ..schema import Schema
from .decode import Decoder
from .device import fetch
from .encoding import Encoding
from .prepared import PreparedSchema, Request, Result, Scoring
from .pruning import Pruning
from .reader import Reader
from .variants import Variants

# These bound memory, whatever the size of a batch, a text or a schema.
_TEXTS_PER_DECODE = 256
_LABELS_PER_CALL = 128
_LABEL_CACHE_BYTES = 32 << 20


def _use_one_thread() -> None:
    torch.set_num_threads(1)


# A forked worker hangs in torch's thread pool if its parent has used that pool.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_use_one_thread)


class Tagger:
    """A snapshot of a network's weights: make a new one after training."""

    def __init__(
        self, network: Network, quantize: bool = True, device: torch.device | None = None
    ) -> None:
        """Decoding runs in torch on `device`, or on the network's if that is not the CPU."""
        self.network = network.eval()
        self.pruning = Pruning()
        device = device or (None if network.device.type == "cpu" else network.device)
        weights = TextWeights(*(fetch(part).copy() for part in network.head.text_weights()))
        self._scoring = Scoring(weights, network.head.temperature.item(), device)
        self._encode = Encoding(network, quantize, device)
        self._labels: LRUCache[tuple[int, ...], list[np.ndarray]] = LRUCache(
            _LABEL_CACHE_BYTES, lambda parts: sum(part.nbytes for part in parts)
        )
        self._lock = threading.Lock()

    def prepare(self, schema: Schema) -> PreparedSchema:
        labels = [self.network.splitter.label(label) for label in schema.labels]
        with self._lock:
            known = {label: self._labels[label] for label in labels if label in self._labels}
        missing = sorted(set(labels) - known.keys(), key=len)
        for start in range(0, len(missing), _LABELS_PER_CALL):
            part = missing[start : start + _LABELS_PER_CALL]
            known.update(zip(part, self._describe(part)))
        with self._lock:
            self._labels.update((label, known[label]) for label in missing)
        n_slots = len(schema.slots)
        # A schema of intents alone borrows one label's shapes for its empty bank.
        tags, keys, leaving, entering, _ = zip(*(known[x] for x in labels[: max(n_slots, 1)]))
        steps = np.arange(max(map(len, keys)))
        padded = [own[steps % len(own)] for own in keys]
        bank = SlotBank(*(np.stack(part)[:n_slots] for part in (tags, padded, leaving, entering)))
        return PreparedSchema(
            schema, bank, np.array([known[x][-1] for x in labels[n_slots:]]), self._scoring
        )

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
        reader = Reader(requests, self._encode, self.pruning)
        reader.read(chain.from_iterable(by_schema.values()))
        for schema, indices in by_schema.items():
            for start in range(0, len(indices), _TEXTS_PER_DECODE):
                part = indices[start : start + _TEXTS_PER_DECODE]
                vectors = reader.text_vectors(part) if len(schema.intents) else None
                variants = Variants([requests[i] for i in part], vectors, exclusive_intents)
                yield part, Decoder([reader.rows[i] for i in part], schema, variants)

    @torch.no_grad()
    def _describe(self, labels: list[tuple[int, ...]]) -> Iterator[list[np.ndarray]]:
        """For each label: its parts of a slot bank, then its vector as an intent."""
        head, device = self.network.head, self.network.device
        bounds = np.array([0, *accumulate(map(len, labels))])
        ids = np.fromiter(chain.from_iterable(labels), np.int64)
        encoded = torch.as_tensor(self._encode(ids, bounds, are_texts=False), device=device)
        for label, states in zip(labels, encoded.split(list(map(len, labels)))):
            # One at a time, so that no label's numbers depend on the others.
            described = states[None]
            mask = torch.ones(described.shape[:2], dtype=torch.bool, device=device)
            embeddings = self.network.encoder.embeddings[None, list(label)]
            parts = *head.slot_bank(described, mask), head.intent_bank(described, embeddings, mask)
            yield [fetch(part[0]).copy() for part in parts]
