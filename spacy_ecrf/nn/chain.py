"""Exact inference in a linear-chain CRF over span tags.

Tag 0 is O. Slot s has the four tags 1 + 4s + kind: first, inside or last word of a span, or
its only word. With `FIRST` tied to `ONLY` and `INSIDE` to `LAST`, that is the paper's IOB.

A chain starts from O and ends in O, and O -> O scores 0. So a padding position, where only O is
allowed, changes nothing, and a text can be cut at any O.

The functions take torch tensors, for gradients, or NumPy arrays, whose calls cost far less on
one short text. Use float64. Shapes: nodes [words, rows, variants, tags], edges [rows, tags, tags].
The variants of a row, such as the slot sets of several intents, share its edges. Except in
`viterbi`, one row of edges can serve all rows.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch

FIRST, INSIDE, LAST, ONLY = range(4)
N_KINDS = 4
# For models with IOB tags: 0 for B and 1 for I.
IOB_OF_KIND = [0, 1, 1, 0]
_OPENS_SPAN = np.array([True, False, False, True])
# Finite, so that sums and gradients stay finite; its exponential is exactly 0.
FORBIDDEN = -1e4
_TINY = 1e-300
# Far beyond any trained score. Its exponential fits float32, and float64 holds the product of
# this many words' nodes and edges.
SCORE_BOUND = 80.0
_RESCALE_EVERY = 4

Array = Any


def namespace(array: Array) -> Any:
    return np if isinstance(array, np.ndarray) else torch


def largest(array: Array, axis: int) -> Array:
    return np.maximum.reduce(array, axis) if isinstance(array, np.ndarray) else array.amax(axis)


def bounded(scores: Array) -> Array:
    return scores.clip(-SCORE_BOUND, SCORE_BOUND)


def _stack(arrays: list[Array]) -> Array:
    return np.array(arrays) if isinstance(arrays[0], np.ndarray) else torch.stack(arrays)


def _reversed(array: Array) -> Array:
    return array[::-1] if isinstance(array, np.ndarray) else array.flip(0)


def span_kinds(length: int) -> list[int]:
    return [ONLY] if length == 1 else [FIRST, *[INSIDE] * (length - 2), LAST]


@lru_cache(maxsize=64)
def legal_edges(n_slots: int) -> np.ndarray:
    """[tags, tags]: 0 where one tag may follow another, else FORBIDDEN."""
    slot, kind = np.divmod(np.arange(-1, n_slots * N_KINDS), N_KINDS)
    is_open = (slot >= 0) & ((kind == FIRST) | (kind == INSIDE))
    continues = (slot >= 0) & ((kind == INSIDE) | (kind == LAST))
    within = is_open[:, None] & continues & (slot[:, None] == slot)
    is_legal = within | (~is_open[:, None] & ~continues)
    return np.where(is_legal, 0, FORBIDDEN).astype(np.float32)


def restrict(allowed: Array, stray_costs: Array) -> Array:
    """What to add to each variant's nodes: [rows, variants, tags].

    `allowed` is [rows, variants, slots]. Each span costs its `stray_costs`, of the same shape.
    """
    opens = namespace(allowed).asarray(_OPENS_SPAN, device=allowed.device)
    return with_outside((~allowed * FORBIDDEN)[..., None] - stray_costs[..., None] * opens)


def with_outside(scores: Array) -> Array:
    """[..., slots, kinds] -> [..., tags], where O scores 0."""
    *leading, n_slots, _ = scores.shape
    shape = (*leading, 1 + n_slots * N_KINDS)
    tags = namespace(scores).zeros(shape, dtype=scores.dtype, device=scores.device)
    tags[..., 1:] = scores.reshape(*leading, -1)
    return tags


class Sweep(NamedTuple):
    """Sums over all paths from one end of the chain."""

    # What reaches each tag from the words already passed, before its own node score.
    arriving: Array
    # The log of the factor that `arriving` was divided by: [words, rows, variants].
    log_scale: Array
    log_partition: Array


def sweep(weights: Array, transitions: Array) -> Sweep:
    """The forward algorithm, on the exponentials of nodes and edges."""
    xp = namespace(weights)
    shape = weights.shape
    # Neighbouring rows that share edges make each step one large product, which is much quicker.
    weights = weights.reshape(len(weights), len(transitions), -1, shape[-1])
    state = transitions[:, :1] + 0 * weights[0]
    arriving, scales = [], [0 * state[..., :1]]
    for word, weight in enumerate(weights, 1):
        arriving.append(state)
        state = (state * weight) @ transitions
        if word % _RESCALE_EVERY == 0:
            total = state.sum(axis=-1, keepdims=True)
            state = state / total
            scales.append(scales[-1] + xp.log(total))
    log_scale = _stack(scales)[xp.arange(len(weights)) // _RESCALE_EVERY]
    sums = scales[-1] + xp.log(state[..., :1])
    return Sweep(
        _stack(arriving).reshape(shape), log_scale.reshape(shape[:-1]), sums.reshape(shape[1:-1])
    )


def log_partition(nodes: Array, edges: Array) -> Array:
    """[rows, variants]: the log of the denominator in the paper's equation 5."""
    xp = namespace(nodes)
    return sweep(xp.exp(nodes), xp.exp(edges)).log_partition


class Posterior:
    """Exact marginals, by the forward-backward algorithm."""

    def __init__(self, weights: Array, transitions: Array) -> None:
        self._xp = xp = namespace(weights)
        self._weights = weights
        # The backward pass is the forward pass of the reversed chain, so one sweep does both.
        n = weights.shape[1]
        arriving, scale, sums = sweep(
            xp.concatenate([weights, _reversed(weights)], axis=1),
            xp.concatenate([transitions, transitions.swapaxes(1, 2)]),
        )
        self._forward = Sweep(arriving[:, :n], scale[:, :n], sums[:n])
        self._leaving, self._leaving_scale = _reversed(arriving[:, n:]), _reversed(scale[:, n:])
        self.log_partition = sums[:n]

    def tags(self, *chosen: Array) -> Array:
        """Each tag's probability at each word, in all rows and variants or the `chosen` ones."""
        part = slice(None), *chosen
        joint = self._forward.arriving[part] * self._weights[part] * self._leaving[part]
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
        state = largest(best[-1][:, :, None] + edges, 1)
    # Finding each step's predecessor again is cheaper than an argmax over every pair of tags.
    rows = xp.arange(len(edges), device=edges.device)
    path = [xp.zeros_like(rows)]
    for scores in reversed(best):
        path.append((scores + edges[rows, :, path[-1]]).argmax(1))
    return _stack(path[:0:-1]).T, state[:, 0]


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
