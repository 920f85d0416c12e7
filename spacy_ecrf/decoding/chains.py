"""Rows of many texts, padded into batches for the chain's algorithms."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..nn import chain
from ..nn.chain import FIRST, FORBIDDEN, INSIDE, LAST, N_KINDS, ONLY
from ..nn.head import SlotBank, TextWeights, edge_scores
from .rows import Row
from .variants import Variants

# Small enough for a batch's arrays to stay in the processor's cache.
_CELLS_PER_BATCH = 100_000
# How far the edges to a span's neighbours can make up for a low score of its own.
_EDGE_SLACK = 2.0

CANDIDATE = np.dtype(
    [("start", int), ("end", int), ("slot", int), ("row", int), ("gain", float), ("bound", float)]
)


def group_rows(rows: list[tuple[int, Row]], n_variants: int) -> Iterator[list[tuple[int, Row]]]:
    """Group (text, row) pairs so that little is padded."""
    group: list[tuple[int, Row]] = []
    n_words = 0
    for item in sorted(rows, key=lambda item: (len(item[1].slots), len(item[1].nodes))):
        n_tags, n_words = 1 + N_KINDS * len(item[1].slots), max(n_words, len(item[1].nodes))
        if group and len(group) * n_tags * max(n_tags, n_words * n_variants) > _CELLS_PER_BATCH:
            yield group
            group, n_words = [], len(item[1].nodes)
        group.append(item)
    if group:
        yield group


class Chains:
    def __init__(
        self,
        items: list[tuple[int, Row]],
        variants: Variants,
        bank: SlotBank,
        weights: TextWeights,
        temperature: float,
    ) -> None:
        self.texts = np.array([text for text, _ in items])
        self.rows = rows = [row for _, row in items]
        n_words, n_lanes = max(len(row.nodes) for row in rows), max(len(row.slots) for row in rows)
        lanes = np.full((n_words, len(rows), n_lanes, N_KINDS), FORBIDDEN)
        self.slots = np.zeros((len(rows), n_lanes), int)
        for index, (_, slots, nodes) in enumerate(rows):
            lanes[: len(nodes), index, : len(slots)] = nodes
            self.slots[index, : len(slots)] = slots
        self.nodes = chain.with_outside(lanes) / temperature
        factors = bank.leaving[self.slots], bank.entering[self.slots]
        self.edges = edge_scores(*factors, weights) / temperature
        own = self.texts[:, None], slice(None), self.slots
        allowed, costs = (a[own].swapaxes(1, 2) for a in (variants.allowed, variants.stray_costs))
        self.restrictions = chain.restrict(allowed, costs)

    @cached_property
    def posterior(self) -> chain.Posterior:
        weights = np.exp(self.nodes)[:, :, None] * np.exp(self.restrictions)
        return chain.Posterior(weights, np.exp(self.edges))

    def best_spans(self, variant: np.ndarray) -> tuple[chain.Spans, np.ndarray, np.ndarray]:
        """Each row's best reading in its variant.

        Returns its spans, their probabilities in every variant, and each reading's score.
        """
        rows = np.arange(len(self.rows))
        tags, scores = chain.viterbi(self.nodes + self.restrictions[rows, variant], self.edges)
        spans = chain.path_spans(tags)
        # Running totals of the path's own scores, before and after each word's node.
        nodes = self.nodes[np.arange(tags.shape[1]), rows[:, None], tags]
        after = nodes.copy()
        after[:, 1:] += self.edges[rows[:, None], tags[:, :-1], tags[:, 1:]]
        after = after.cumsum(1)
        own = after[spans.row, spans.end - 1] - (after - nodes)[spans.row, spans.start]
        in_variants = own[:, None] + self.restrictions[spans.row, :, spans.first_tag]
        return spans, self.posterior.spans(spans, in_variants), scores

    def lane_marginals(self, variant_probabilities: np.ndarray) -> np.ndarray:
        """[words, rows, lanes, kinds], over all variants."""
        tags = (variant_probabilities[:, None] @ self.posterior.tags())[:, :, 0, 1:]
        return tags.reshape(*tags.shape[:2], -1, N_KINDS)

    def candidates(self, index: int, marginals: np.ndarray, limit: int) -> np.ndarray:
        """A row's likeliest spans, each with a bound on its log probability."""
        offset, slots, own_nodes = self.rows[index]
        n_words, n_lanes = len(own_nodes), len(slots)
        nodes = self.nodes[:n_words, index, 1:].reshape(n_words, -1, N_KINDS)[:, :n_lanes]
        edges = self.edges[index]
        first, inside, last, only = (1 + np.arange(n_lanes * N_KINDS)).reshape(-1, N_KINDS).T
        # gains[i, j]: the span from word i to word j.
        inner = (nodes[:, :, INSIDE] + edges[inside, inside]).cumsum(0)
        opening = nodes[:, :, FIRST] + edges[0, first]
        closing = nodes[:, :, LAST] + edges[last, 0]
        turns = edges[first, inside] + edges[inside, last] - edges[inside, inside]
        gains = np.empty((n_words, n_words, n_lanes))
        gains[:, 1:] = (opening - inner + turns)[:, None] + (inner[:-1] + closing[1:])
        words = np.arange(n_words)
        gains[words[:-1], words[1:]] = opening[:-1] + edges[first, last] + closing[1:]
        gains[words[:, None] > words] = FORBIDDEN
        gains[words, words] = nodes[:, :, ONLY] + edges[0, only] + edges[only, 0]

        logs = np.log(marginals[:n_words, index, :n_lanes] + 1e-300)
        bounds = np.minimum(logs[:, None, :, FIRST], logs[:, :, LAST])
        bounds[words, words] = logs[:, :, ONLY]
        bounds = np.minimum(bounds, gains + _EDGE_SLACK).ravel()
        kept = np.flatnonzero(gains > FORBIDDEN / 100)
        if len(kept) > limit:
            kept = kept[np.argpartition(-bounds[kept], limit)[:limit]]
        start, stop, lane = np.unravel_index(kept, gains.shape)
        found = np.empty(len(kept), CANDIDATE)
        found["start"], found["end"], found["slot"] = offset + start, offset + stop + 1, slots[lane]
        found["row"], found["gain"], found["bound"] = offset, gains.ravel()[kept], bounds[kept]
        return found
