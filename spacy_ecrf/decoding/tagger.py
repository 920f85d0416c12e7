"""Run a network on texts: one encoder pass for each, however many slots there are."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain

import numpy as np
import torch
from cachetools import LRUCache

from ..nn.head import SlotBank, TextWeights, by_rarity, node_scores, text_vectors
from ..nn.int8 import Int8Transformer
from ..nn.network import Network
from ..nn.transformer import Transformer
from ..schema import Schema
from ..windows import Window, windows
from .decode import Decoder
from .prepared import PreparedSchema, Request, Result
from .rows import Pruning, RowBuilder
from .variants import Variants

# These bound memory, whatever the size of a batch, a text or a schema.
_WORDS_PER_BLOCK = 4096
_PIECES_PER_CALL = 512
_NODES_PER_CALL = 500_000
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

    def __init__(self, network: Network, quantize: bool = True) -> None:
        self.network = network.eval()
        self.pruning = Pruning()
        self.temperature = network.head.temperature.item()
        self.weights = TextWeights(*(_to_numpy(part) for part in network.head.text_weights()))
        self._embeddings = network.encoder.embeddings.detach().cpu().numpy()
        self._int8 = None
        if quantize and isinstance(network.encoder, Transformer) and network.device.type == "cpu":
            self._int8 = Int8Transformer(network.encoder, torch.get_num_threads())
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
        return PreparedSchema(schema, bank, np.array([known[x][-1] for x in labels[n_slots:]]))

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
        builders = [RowBuilder(request, self.pruning) for request in requests]
        widths = self.network.encoder.width, self._embeddings.shape[1]
        sums = [np.zeros((len(requests), width), np.float32) for width in widths]
        for block in _blocks(requests, list(chain.from_iterable(by_schema.values()))):
            self._read(block, builders, sums)
        for schema, indices in by_schema.items():
            for start in range(0, len(indices), _TEXTS_PER_DECODE):
                part = indices[start : start + _TEXTS_PER_DECODE]
                terms = self.weights, self.temperature
                own = [requests[index] for index in part]
                vectors = text_vectors(*(x[part] for x in sums)) if len(schema.intents) else None
                variants = Variants(own, vectors, *terms, exclusive_intents)
                yield part, Decoder([builders[i].rows for i in part], schema, variants, *terms)

    def _read(
        self, block: list[tuple[int, Window]], builders: list[RowBuilder], sums: list[np.ndarray]
    ) -> None:
        """Encode windows. Add their scores to their texts' rows, and to their texts' `sums`."""
        splitter = self.network.splitter
        splits = [splitter.split(builders[i].request.text.words[w.start : w.end]) for i, w in block]
        sequences = [splitter.frame(split) for split in splits]
        encoded = self._encode(sequences, are_texts=True)
        waiting: list[tuple[RowBuilder, np.ndarray]] = []
        n_words = 0
        for (index, window), split, pieces, states in zip(block, splits, sequences, encoded):
            builder = builders[index]
            schema = builder.request.schema
            if len(schema.intents):
                sums[0][index] += states.sum(0)
                sums[1][index] += by_rarity(self._embeddings[pieces]).sum(0)
            if not len(schema.is_single):
                continue
            bounds = list(accumulate(map(len, split), initial=len(splitter.prefix)))
            bounds = bounds[window.core_start - window.start : window.core_end - window.start + 1]
            words = states[bounds[0] : bounds[-1]]
            if len(words) >= len(bounds):
                words = np.add.reduceat(states[: bounds[-1]], bounds[:-1])
            n_nodes = n_words * schema.slots.keys.shape[0] * schema.slots.keys.shape[1]
            if waiting and (
                waiting[0][0].request.schema is not schema or n_nodes > _NODES_PER_CALL
            ):
                self._score(waiting)
                waiting, n_words = [], 0
            waiting.append((builder, words))
            n_words += len(words)
        if waiting:
            self._score(waiting)

    def _score(self, windows: list[tuple[RowBuilder, np.ndarray]]) -> None:
        bank = windows[0][0].request.schema.slots
        nodes, cues = node_scores(
            np.concatenate([words for _, words in windows]), bank, self.weights
        )
        start = 0
        for builder, words in windows:
            end = start + len(words)
            builder.add(nodes[start:end], cues[start:end])
            start = end

    def _encode(self, sequences: Sequence[Sequence[int]], are_texts: bool) -> list[np.ndarray]:
        """Each sequence's states. Those of one length are encoded together, with no padding."""
        if self._int8 is None:
            lengths = [len(sequence) for sequence in sequences]
            ids = torch.tensor(list(chain.from_iterable(sequences)), device=self.network.device)
            with torch.no_grad():
                flat = _to_numpy(self.network.encode(ids, lengths, len(lengths) * are_texts))
            return np.split(flat, list(accumulate(lengths))[:-1])
        by_length = defaultdict(list)
        for index, sequence in enumerate(sequences):
            by_length[len(sequence)].append(index)
        states: dict[int, np.ndarray] = {}
        for length, indices in by_length.items():
            n_rows = -(-_PIECES_PER_CALL // length)
            for start in range(0, len(indices), n_rows):
                part = indices[start : start + n_rows]
                states.update(zip(part, self._int8(np.array([sequences[i] for i in part]))))
        return [states[index] for index in range(len(sequences))]

    @torch.no_grad()
    def _describe(self, labels: list[tuple[int, ...]]) -> Iterator[list[np.ndarray]]:
        """For each label: its parts of a slot bank, then its vector as an intent."""
        head, device = self.network.head, self.network.device
        for label, states in zip(labels, self._encode(labels, are_texts=False)):
            # One at a time, so that no label's numbers depend on the others.
            described = torch.from_numpy(states).to(device)[None]
            mask = torch.ones(described.shape[:2], dtype=torch.bool, device=device)
            embeddings = self.network.encoder.embeddings[None, list(label)]
            parts = *head.slot_bank(described, mask), head.intent_bank(described, embeddings, mask)
            yield [_to_numpy(part[0]) for part in parts]


def _blocks(requests: Sequence[Request], order: list[int]) -> Iterator[list[tuple[int, Window]]]:
    block: list[tuple[int, Window]] = []
    n_words = 0
    for index in order:
        text, _, _, sentence_starts = requests[index]
        for window in windows(text, sentence_starts) if text.words else ():
            block.append((index, window))
            n_words += window.end - window.start
            if n_words >= _WORDS_PER_BLOCK:
                yield block
                block, n_words = [], 0
    if block:
        yield block


def _to_numpy(tensor: torch.Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy().copy()
