"""Rows of many texts, padded into batches for the chain's algorithms."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

from ..nn import chain
from ..nn.chain import FIRST, FORBIDDEN, INSIDE, LAST, N_KINDS, ONLY
from .device import batch_size, fetch, put
from .prepared import PreparedSchema
from .rows import Row
from .variants import Variants

# Small enough for a batch's arrays to stay in the processor's cache.
_CELLS_PER_BATCH = 100_000
# How far the edges to a span's neighbours can make up for a low score of its own.
EDGE_SLACK = 2.0
_CANDIDATES_PER_WORD = 6


class Candidates(NamedTuple):
    """A text's likeliest spans."""

    # [spans, 4]: start, end, slot, and the offset of the span's row.
    spans: np.ndarray
    # The score of a reading with that span alone, less that of the reading with none.
    gains: np.ndarray
    # [spans, variants], when any slot may be filled many times.
    probabilities: np.ndarray


def group_rows(
    rows: list[tuple[int, Row]], n_variants: int, device: torch.device | None
) -> Iterator[list[tuple[int, Row]]]:
    """Group (text, row) pairs so that little is padded."""
    group: list[tuple[int, Row]] = []
    n_words, most_cells = 0, batch_size(_CELLS_PER_BATCH, device)
    for item in sorted(rows, key=lambda item: (len(item[1].slots), len(item[1].nodes))):
        n_tags, n_words = 1 + N_KINDS * len(item[1].slots), max(n_words, len(item[1].nodes))
        if group and len(group) * n_tags * max(n_tags, n_words * n_variants) > most_cells:
            yield group
            group, n_words = [], len(item[1].nodes)
        group.append(item)
    if group:
        yield group


def _exp(scores: np.ndarray) -> np.ndarray:
    """NumPy's float32 exponential is several times quicker, and the sums need float64's range."""
    return np.exp(scores).astype(np.float64)


class Chains:
    def __init__(
        self, items: list[tuple[int, Row]], schema: PreparedSchema, variants: Variants
    ) -> None:
        self.device = schema.device
        self.texts = np.array([text for text, _ in items])
        self.rows = rows = [row for _, row in items]
        self.offsets = np.array([row.offset for row in rows])
        n_words, n_lanes = max(len(row.nodes) for row in rows), max(len(row.slots) for row in rows)
        lanes = np.full((n_words, len(rows), n_lanes, N_KINDS), FORBIDDEN, np.float32)
        self.slots = np.zeros((len(rows), n_lanes), int)
        for index, (_, slots, nodes) in enumerate(rows):
            lanes[: len(nodes), index, : len(slots)] = nodes
            self.slots[index, : len(slots)] = slots
        self.nodes = np.minimum(chain.with_outside(lanes) / schema.temperature, chain.SCORE_BOUND)
        is_shared = all(row.slots is schema.open_slots for row in rows)
        self.edges = edges = schema.open_edges if is_shared else schema.edges(self.slots)
        if len(edges) < len(rows):
            self.edges = np.broadcast_to(edges, (len(rows), *edges.shape[1:]))
        weights = put(_exp(self.nodes)[:, :, None], self.device)
        if schema.schema.intents:
            own = self.texts[:, None], slice(None), self.slots
            terms = (part[own].swapaxes(1, 2) for part in (variants.allowed, variants.stray_costs))
            self.restrictions = chain.restrict(*terms)
            weights = weights * put(_exp(self.restrictions.astype(np.float32)), self.device)
        else:
            self.restrictions = np.zeros((len(rows), 1, edges.shape[1]))
        self.posterior = chain.Posterior(weights, put(_exp(edges), self.device))
        self.log_partition = fetch(self.posterior.log_partition)

    def best_spans(self, variant: np.ndarray) -> tuple[chain.Spans, np.ndarray, np.ndarray]:
        """Each row's best reading in its variant.

        Returns its spans, their probabilities in every variant, and each reading's score.
        """
        rows, words = np.arange(len(self.rows)), np.arange(len(self.nodes))[:, None]
        restrictions = self.restrictions[rows, variant]
        # With the O before the first word and after the last.
        path = np.zeros((len(words) + 2, len(rows)), int)
        tags = path[1:-1]

        def add_up() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            """The path's nodes, its running total after each, and its whole score."""
            nodes, edges = self.nodes[words, rows, tags], self.edges[rows, path[:-1], path[1:]]
            after = (nodes + edges[:-1]).cumsum(0, np.float64)
            return nodes, after, after[-1] + edges[-1] + restrictions[rows, tags].sum(0)

        # Any other reading has a tag that is not its word's likeliest, and is no likelier than that
        # tag. So the likeliest tags are often provably best, which spares the costly Viterbi pass.
        marginals = fetch(self.posterior.tags(rows, variant))
        tags[:] = marginals.argmax(2)
        marginals[words, rows, tags] = 0
        nodes, after, scores = add_up()
        unsure = np.exp(scores - self.log_partition[rows, variant]) <= marginals.max(0).max(1)
        if unsure.any():
            terms = self.nodes[:, unsure] + restrictions[unsure], self.edges[unsure]
            best, _ = chain.viterbi(*(put(x.astype(np.float32), self.device) for x in terms))
            tags[:, unsure] = fetch(best).T
            nodes, after, scores = add_up()
        spans = chain.path_spans(tags.T)
        own = after[spans.end - 1, spans.row] - (after - nodes)[spans.start, spans.row]
        return spans, self._probabilities(spans, own), scores

    def _probabilities(self, spans: chain.Spans, own_scores: np.ndarray) -> np.ndarray:
        scores = own_scores[:, None] + self.restrictions[spans.row, :, spans.first_tag]
        return fetch(self.posterior.spans(spans, put(scores, self.device)))

    def lane_marginals(self, variant_probabilities: np.ndarray) -> np.ndarray:
        """[words, rows, lanes, kinds], over all variants."""
        shares = put(variant_probabilities, self.device)[:, None]
        tags = fetch(shares @ self.posterior.tags())[:, :, 0, 1:]
        return tags.reshape(*tags.shape[:2], -1, N_KINDS)

    def candidates(self, rows: list[int], shares: np.ndarray, n_best: int) -> Iterator[Candidates]:
        """The candidates of each of these rows. `shares` is each row's variants' probabilities."""
        gains = self._span_gains(rows)
        n_words = gains.shape[1]
        # A span is no likelier than its first or its last tag, nor much likelier than its odds.
        logs = np.log(self.lane_marginals(shares)[:, rows].swapaxes(0, 1) + 1e-300)
        bounds = np.minimum(logs[:, :, None, :, FIRST], logs[:, None, :, :, LAST])
        bounds[:, range(n_words), range(n_words)] = logs[..., ONLY]
        # Spans that share an end often tie, and NumPy would part them by the batch's shape.
        bounds = (np.minimum(bounds, gains + EDGE_SLACK) + 1e-6 * gains).reshape(len(rows), -1)
        limit = min(_CANDIDATES_PER_WORD * n_words + 16 * n_best, bounds.shape[1])
        kept = np.argpartition(-bounds, limit - 1, 1)[:, :limit]
        # Only as many as the row would have had by itself, so that its batch cannot matter.
        kept = np.take_along_axis(kept, np.argsort(-np.take_along_axis(bounds, kept, 1), 1), 1)
        lengths = np.array([len(self.rows[row].nodes) for row in rows])
        is_own = np.arange(limit) < (_CANDIDATES_PER_WORD * lengths + 16 * n_best)[:, None]
        gains_kept = np.take_along_axis(gains.reshape(len(rows), -1), kept, 1)
        which, place = np.nonzero(is_own & (gains_kept > FORBIDDEN / 100))
        start, stop, lane = np.unravel_index(kept[which, place], gains.shape[1:])
        row, gain, alone = np.array(rows)[which], gains_kept[which, place], start == stop
        first, last = (1 + N_KINDS * lane + np.where(alone, ONLY, kind) for kind in (FIRST, LAST))
        own = gain - self.edges[row, 0, first] - self.edges[row, last, 0]
        probabilities = self._probabilities(chain.Spans(row, start, stop + 1, first, last), own)
        offset = self.offsets[row]
        spans = np.stack([offset + start, offset + stop + 1, self.slots[row, lane], offset], 1)
        for begin, end in pairwise(np.searchsorted(which, np.arange(len(rows) + 1)).tolist()):
            yield Candidates(spans[begin:end], gain[begin:end], probabilities[begin:end])

    def _span_gains(self, rows: list[int]) -> np.ndarray:
        """[rows, first word, last word, lanes]."""
        n_words, n_lanes = len(self.nodes), self.slots.shape[1]
        nodes = self.nodes[:, rows, 1:].reshape(n_words, len(rows), n_lanes, N_KINDS).swapaxes(0, 1)
        edges = self.edges[rows][:, None]
        first, inside, last, only = (1 + np.arange(n_lanes * N_KINDS)).reshape(-1, N_KINDS).T
        inner = (nodes[..., INSIDE] + edges[..., inside, inside]).cumsum(1, np.float64)
        opening = nodes[..., FIRST] + edges[..., 0, first]
        closing = nodes[..., LAST] + edges[..., last, 0]
        turns = edges[..., first, inside] + edges[..., inside, last] - edges[..., inside, inside]
        gains = np.empty((len(rows), n_words, n_words, n_lanes))
        ends = inner[:, :-1] + closing[:, 1:]
        gains[:, :, 1:] = (opening - inner + turns)[:, :, None] + ends[:, None]
        words = np.arange(n_words)
        gains[:, words[:-1], words[1:]] = opening[:, :-1] + edges[..., first, last] + closing[:, 1:]
        gains[:, words[:, None] > words] = FORBIDDEN
        gains[:, words, words] = nodes[..., ONLY] + edges[..., 0, only] + edges[..., only, 0]
        return gains
