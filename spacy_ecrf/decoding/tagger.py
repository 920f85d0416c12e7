"""Run an elastic CRF. Descriptions are encoded once, so a text costs one encoder pass."""

import threading
from collections.abc import Iterator
from itertools import accumulate, chain

import numpy as np
import torch
from cachetools import LRUCache

from ..nn.head import SlotBank, TextWeights
from ..nn.network import Network
from ..schema import Schema
from .batches import BatchTagger
from .device import fetch
from .prepared import PreparedSchema, Scoring

# These bound memory, whatever the size of a schema.
_LABELS_PER_CALL = 128
_LABEL_CACHE_BYTES = 32 << 20


class Tagger(BatchTagger):
    network: Network

    def __init__(
        self, network: Network, quantize: bool = True, device: torch.device | None = None
    ) -> None:
        super().__init__(network, quantize, device)
        weights = TextWeights(*(fetch(part).copy() for part in network.head.text_weights()))
        self._scoring = Scoring(weights, network.head.temperature.item(), self.device)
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
