"""Exact inference in a linear-chain CRF over span tags.

Tag 0 is O. Slot s has the four tags 1 + 4s + kind: first, inside or last word of a span, or
its only word. With `FIRST` tied to `ONLY` and `INSIDE` to `LAST`, that is the paper's IOB.

A chain starts from O and ends in O, and O -> O scores 0. So a padding position, where only O is
allowed, changes nothing, and a text can be cut at any O.

The functions take torch tensors, for gradients, or NumPy arrays, whose calls cost far less on
one short text. Use float64. Shapes: nodes [words, rows, variants, tags], edges [rows, tags, tags].
The variants of a row, such as the slot sets of several intents, share its edges.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch

FIRST, INSIDE, LAST, ONLY = range(4)
N_KINDS = 4
# Finite, so that sums and gradients stay finite; its exponential is exactly 0.
FORBIDDEN = -1e4
_TINY = 1e-300

Array = Any


def namespace(array: Array) -> Any:
    return np if isinstance(array, np.ndarray) else torch


def span_kinds(length: int) -> list[int]:
    return [ONLY] if length == 1 else [FIRST, *[INSIDE] * (length - 2), LAST]


@lru_cache(maxsize=64)
def legal_edges(n_slots: int) -> np.ndarray:
    """[tags, tags]: 0 where one tag may follow another, else FORBIDDEN."""
    slot, kind = np.divmod(np.arange(-1, n_slots * N_KINDS), N_KINDS)
    is_open = (slot >= 0) & ((kind == FIRST) | (kind == INSIDE))
    continues = (slot >= 0) & ((kind == INSIDE) | (kind == LAST))
    within = is_open[:, None] & continues & (slot[:, None] == slot)
    return np.where(within | (~is_open[:, None] & ~continues), 0.0, FORBIDDEN)


def restrict(allowed: Array, stray_costs: Array) -> Array:
    """What to add to each variant's nodes: [rows, variants, tags].

    `allowed` is [rows, variants, slots]. Each span costs its `stray_costs`, of the same shape.
    """
    xp = namespace(allowed)
    inner = xp.where(allowed, 0.0, FORBIDDEN) + xp.zeros_like(stray_costs)
    kinds = xp.stack([inner - stray_costs, inner, inner, inner - stray_costs], -1)
    return with_outside(kinds)


def with_outside(scores: Array) -> Array:
    """[..., slots, kinds] -> [..., tags], where O scores 0."""
    xp = namespace(scores)
    flat = scores.reshape(*scores.shape[:-2], -1)
    return xp.concatenate([xp.zeros_like(flat[..., :1]), flat], axis=-1)


class Sweep(NamedTuple):
    """Sums over all paths from one end of the chain, rescaled at each word."""

    # What reaches each tag from the words already passed, before its own node score.
    arriving: Array
    # The log of the factor that `arriving` was divided by: [words, rows, variants].
    log_scale: Array
    log_partition: Array


def sweep(weights: Array, transitions: Array) -> Sweep:
    """The forward algorithm, on the exponentials of nodes and edges."""
    xp = namespace(weights)
    state = xp.broadcast_to(transitions[:, :1], weights.shape[1:])
    arriving, totals = [], []
    for weight in weights:
        arriving.append(state)
        state = state * weight
        totals.append(state.sum(axis=-1, keepdims=True))
        state = (state / totals[-1]) @ transitions
    log_totals = xp.log(xp.stack(totals)[..., 0])
    passed = xp.cumsum(log_totals, 0)
    return Sweep(xp.stack(arriving), passed - log_totals, passed[-1] + xp.log(state[..., 0]))


def log_partition(nodes: Array, edges: Array) -> Array:
    """[rows, variants]: the log of the denominator in the paper's equation 5."""
    xp = namespace(nodes)
    return sweep(xp.exp(nodes), xp.exp(edges)).log_partition


class Posterior:
    """Exact marginals, by the forward-backward algorithm."""

    def __init__(self, weights: Array, transitions: Array) -> None:
        self._xp = xp = namespace(weights)
        self._weights = weights
        self._forward = sweep(weights, transitions)
        backward = sweep(xp.flip(weights, (0,)), transitions.swapaxes(1, 2))
        self._leaving = xp.flip(backward.arriving, (0,))
        self._leaving_scale = xp.flip(backward.log_scale, (0,))
        self.log_partition = self._forward.log_partition

    def tags(self) -> Array:
        """Each tag's probability at each word, in the shape of the nodes."""
        joint = self._forward.arriving * self._weights * self._leaving
        return joint / joint.sum(axis=-1, keepdims=True)

    def spans(self, spans: "Spans", scores: Array) -> Array:
        """[spans, variants]: the probability of exactly each span.

        `scores` is each span's own nodes and inner edges, summed, in each variant.
        """
        xp, row, last = self._xp, spans.row, spans.end - 1
        before = self._forward.arriving[spans.start, row, :, spans.first_tag]
        after = self._leaving[last, row, :, spans.last_tag]
        scale = self._forward.log_scale[spans.start, row] + self._leaving_scale[last, row]
        outside = xp.log(before + _TINY) + xp.log(after + _TINY) + scale
        return xp.exp(outside + scores - self.log_partition[row])


def viterbi(nodes: Array, edges: Array) -> tuple[Array, Array]:
    """The best tags [rows, words] and their score (equation 6). Nodes have no variants here."""
    xp = namespace(nodes)
    state, best = edges[:, 0], []
    for node in nodes:
        best.append(state + node)
        state = xp.amax(best[-1][:, :, None] + edges, 1)
    # Finding each step's predecessor again is cheaper than an argmax over every pair of tags.
    rows = xp.arange(len(edges), device=edges.device)
    path = [xp.zeros_like(rows)]
    for scores in reversed(best):
        path.append((scores + edges[rows, :, path[-1]]).argmax(1))
    return xp.stack(path[:0:-1], 1), state[:, 0]


class Spans(NamedTuple):
    row: Array
    start: Array
    end: Array
    first_tag: Array
    last_tag: Array


def path_spans(tags: Array) -> Spans:
    """The spans of legal paths [rows, words], by row and then by position."""
    xp = namespace(tags)
    kind = (tags - 1) % N_KINDS
    alone = (tags > 0) & (kind == ONLY)
    row, start = xp.where(alone | (kind == FIRST))
    _, last = xp.where(alone | (kind == LAST))
    return Spans(row, start, last + 1, tags[row, start], tags[row, last])
