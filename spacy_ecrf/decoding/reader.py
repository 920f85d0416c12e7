"""Encode a batch of texts, a block of windows at a time, and score their words."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
import torch

from ..nn.chain import Array
from ..nn.head import by_rarity, text_vectors
from ..windows import Window, windows
from .device import batch_size, fetch, put
from .encoding import Encoding
from .prepared import PreparedSchema, Request
from .pruning import Pruning
from .rows import Row, RowBuilder

# These bound memory, whatever the size of a batch, a text or a schema.
_WORDS_PER_BLOCK = 4096
_NODES_PER_CALL = 500_000
# Up to here NumPy's slow loop over runs beats the fixed cost of a call to torch.
_FEW_NUMBERS = 8192


class Core(NamedTuple):
    """Where the words that a window labels stand among its block's."""

    text: int
    start: int
    end: int


class Reader:
    def __init__(self, requests: Sequence[Request], encode: Encoding, pruning: Pruning) -> None:
        self.requests, self.encode, self.pruning = requests, encode, pruning
        self.rows: list[list[Row]] = [[] for _ in requests]
        self._builders = list(map(RowBuilder, requests))
        # For intents: the sums of each text's states, and of its embeddings by rarity.
        self._sums: list[np.ndarray] = []

    def read(self, order: Iterable[int]) -> None:
        """Read these texts. Those that share a schema are best kept together."""
        block: list[tuple[int, Window]] = []
        n_words, most_words = 0, batch_size(_WORDS_PER_BLOCK, self.encode.device)
        for index in order:
            text, _, _, sentence_starts = self.requests[index]
            for window in windows(text, sentence_starts) if text.words else ():
                block.append((index, window))
                n_words += window.end - window.start
                if n_words >= most_words:
                    self._read_block(block)
                    block, n_words = [], 0
        if block:
            self._read_block(block)

    def text_vectors(self, texts: list[int]) -> np.ndarray:
        return text_vectors(*(sums[texts] for sums in self._sums))

    def _read_block(self, block: list[tuple[int, Window]]) -> None:
        splitter = self.encode.network.splitter
        # The pieces that frame a window count as words of their own.
        opening, closing = ([part] if part else [] for part in (splitter.prefix, splitter.suffix))
        words: list[tuple[int, ...]] = []
        cores, window_bounds = [], [0]
        for index, (start, end, core_start, core_end) in block:
            words += opening
            shift = len(words) - start
            words += splitter.split(self.requests[index].text.words[start:end])
            words += closing
            cores.append(Core(index, shift + core_start, shift + core_end))
            window_bounds.append(len(words))
        ids = np.fromiter(chain.from_iterable(words), np.int64)
        word_bounds = np.array([0, *accumulate(map(len, words))])
        bounds = word_bounds[window_bounds]
        states = self.encode(ids, bounds)
        if any(self.requests[index].schema.schema.intents for index, _ in block):
            self._add_sums([core.text for core in cores], bounds, states, ids)
        if len(ids) > len(words):
            states = self._sum_runs(states, word_bounds[:-1])
        first, most_nodes = 0, batch_size(_NODES_PER_CALL, self.encode.device)
        for index, core in enumerate(cores, 1):
            schema = self.requests[core.text].schema
            n_nodes = (core.end - cores[first].start) * schema.nodes_per_word
            if (
                index == len(cores)
                or self.requests[cores[index].text].schema is not schema
                or n_nodes > most_nodes
            ):
                if n_nodes:
                    self._score(cores[first:index], states)
                first = index

    def _add_sums(
        self, owners: list[int], bounds: np.ndarray, states: Array, ids: np.ndarray
    ) -> None:
        firsts = [i for i, owner in enumerate(owners) if not i or owner != owners[i - 1]]
        texts, starts = [owners[index] for index in firsts], bounds[firsts]
        parts = states, by_rarity(self.encode.embeddings[ids])
        if not self._sums:
            self._sums = [np.zeros((len(self.requests), x.shape[1]), np.float32) for x in parts]
        for sums, part in zip(self._sums, parts):
            sums[texts] += fetch(self._sum_runs(part, starts))

    def _sum_runs(self, vectors: Array, starts: np.ndarray) -> Array:
        """Add up the vectors from each start to the next."""
        if isinstance(vectors, np.ndarray) and vectors.size <= _FEW_NUMBERS:
            return np.add.reduceat(vectors, starts)
        table = torch.as_tensor(vectors)
        rows, offsets = torch.arange(len(table), device=table.device), put(starts, table.device)
        sums = torch.nn.functional.embedding_bag(rows, table, offsets, mode="sum")
        return put(sums, self.encode.device)

    def _nodes(self, schema: PreparedSchema, cores: list[Core], words: Array) -> tuple:
        """Node and cue scores, from the first core's start to the last one's end."""
        return schema.nodes(words[cores[0].start : cores[-1].end])

    def _score(self, cores: list[Core], words: Array) -> None:
        schema, shift = self.requests[cores[0].text].schema, cores[0].start
        nodes, cues = self._nodes(schema, cores, words)
        owners, rows = [], []
        for text, start, end in cores:
            own = slice(start - shift, end - shift)
            for row in self._builders[text].add(nodes[own], cues[own]):
                owners.append(text)
                rows.append(row)
        for text, row in zip(owners, self.pruning(rows, len(schema.open_slots))):
            self.rows[text].append(row)
