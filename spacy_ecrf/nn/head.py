"""The elastic CRF's head: tag embeddings from descriptions, node scores and edge scores.

No weight depends on the number or the order of slots. Descriptions are turned into a bank once;
the functions that score a text against a bank take torch tensors or NumPy arrays.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..matching import N_CUES
from .chain import N_KINDS, Array, bounded, largest, legal_edges, namespace

_WORDING_WEIGHT = 0.4


@dataclass(frozen=True)
class HeadShape:
    hidden_width: int = 384
    edge_rank: int = 32
    # The width in which words are compared with a description's own words; 0 turns that off.
    key_width: int = 128
    # Keeps the residual from learning so fast that it drowns the description's own vector.
    residual_scale: float = 0.05


class SlotBank(NamedTuple):
    """Each array starts with [slots], or in training with [rows, slots]."""

    tags: Array  # [kinds, width]
    keys: Array  # [pieces, key width]
    # The two factors of the edge scores e(y)' W e(y'), for W of low rank: [kinds, edge rank].
    leaving: Array
    entering: Array


class TextWeights(NamedTuple):
    """The few weights that apply to texts rather than to descriptions."""

    projection: Array
    offset: Array
    key_weight: Array
    outside_leaving: Array
    outside_entering: Array
    intent_offset: Array
    # What each span costs in a reading that has no intent.
    stray_cost: Array
    # The scale and offset that turn an intent's score into log odds, when scored one by one.
    one_by_one: Array
    # Words are multiplied by their squared length to this power: -0.5 makes products cosines.
    length_power: Array


def feed_forward(n_in: int, n_hidden: int, n_out: int) -> nn.Sequential:
    last = nn.Linear(n_hidden, n_out)
    nn.init.normal_(last.weight, std=0.005)
    return nn.Sequential(nn.Linear(n_in, n_hidden), nn.GELU(), last)


class Head(nn.Module):
    # Adam moves a weight by about the learning rate a step: too slowly for scores of this size.
    SCALAR_GAIN = 10.0

    def __init__(self, width: int, shape: HeadShape) -> None:
        super().__init__()
        self.shape = shape
        self.kinds = nn.Parameter(torch.randn(N_KINDS, width) / math.sqrt(width))
        self.tag_residual = feed_forward(width, shape.hidden_width, width)
        self.edge_factors = nn.Linear(width, 2 * shape.edge_rank, bias=False)
        self.outside = nn.Parameter(torch.randn(width) / math.sqrt(width))
        # For each kind of tag: a score that holds for every slot, and one for each cue.
        self.word_scores = nn.Linear(width, (1 + N_CUES) * N_KINDS)
        self.keys = nn.Parameter(torch.randn(width, shape.key_width) / math.sqrt(width))
        self.key_weight = nn.Parameter(torch.full((1,), 0.5))
        self.log_scales = nn.Parameter(torch.full((2,), math.log(20.0)))
        # All scores are divided by this when decoding, so that probabilities mean what they say.
        self.temperature = nn.Parameter(torch.ones(1), requires_grad=False)
        self.intent_terms = nn.Parameter(torch.tensor([-0.5, 0.1, 0.1, 0.0]))
        with torch.no_grad():
            self.word_scores.weight.zero_()
            self.word_scores.bias.fill_(0.3)[:N_KINDS] = -0.9

    def slot_bank(self, states: Tensor, mask: Tensor) -> SlotBank:
        """From encoded descriptions [slots, pieces, width] (equations 1 and 2).

        A tag is its description's vector plus a residual, which serves unseen slots better
        than the paper's plain feed-forward network.
        """
        described = pool(states, mask)[:, None]
        residual = self.tag_residual((described + self.kinds) * math.sqrt(states.shape[-1]))
        tags = F.normalize(described + residual * self.shape.residual_scale, dim=-1)
        keys = unit(states @ self.keys)
        # Padding repeats the first key, so that a maximum over keys needs no mask.
        keys = torch.where(mask[..., None], keys, keys[:, :1])
        return SlotBank(tags * self.log_scales[0].exp(), keys, *self._edge_factors(tags))

    def intent_bank(self, states: Tensor, embeddings: Tensor, mask: Tensor) -> Tensor:
        """An intent is matched by its meaning and, less, by its very words."""
        parts = pool(states, mask), pool(by_rarity(embeddings), mask) * _WORDING_WEIGHT
        return torch.cat(parts, -1) * self.log_scales[1].exp()

    def text_weights(self) -> TextWeights:
        gain, terms = self.SCALAR_GAIN, self.intent_terms * self.SCALAR_GAIN
        leaving, entering = self._edge_factors(self.outside)
        return TextWeights(
            torch.cat([self.word_scores.weight.T * gain, self.keys], 1),
            self.word_scores.bias * gain,
            self.key_weight * gain,
            leaving,
            entering,
            terms[:1],
            terms[1:2],
            terms[2:],
            terms.new_full((1,), -0.5),
        )

    def _edge_factors(self, tags: Tensor) -> tuple[Tensor, ...]:
        return (self.edge_factors(tags) * 3).chunk(2, -1)


def pool(states: Tensor, mask: Tensor) -> Tensor:
    return F.normalize((states * mask[..., None]).sum(1), dim=-1)


def unit(vectors: Array, power: Array = -0.5) -> Array:
    return vectors * ((vectors * vectors).sum(axis=-1, keepdims=True) + 1e-12) ** power


def by_rarity(embeddings: Array) -> Array:
    """Let rare pieces count for more. Pretrained encoders give them longer embeddings."""
    return embeddings * (embeddings * embeddings).sum(axis=-1, keepdims=True) ** 1.5


def text_vectors(states: Array, wording: Array) -> Array:
    """From the sums of each text's states, and of its embeddings by rarity."""
    return namespace(states).concatenate([unit(states), unit(wording)], axis=-1)


def node_scores(words: Array, bank: SlotBank, weights: TextWeights) -> tuple[Array, Array]:
    """Score words [..., words, width]: the first term of equation 4, less the score of O.

    Returns the nodes [..., words, slots, kinds], and what each cue would add to a slot's nodes
    [..., words, cues, kinds].
    """
    words = unit(words, weights.length_power)
    positions, (n_slots, n_keys, key_width) = words.shape[:-1], bank.keys.shape[-3:]
    projected = words @ weights.projection
    n_scores = len(weights.offset)
    scores = (projected[..., :n_scores] + weights.offset).reshape(*positions, -1, N_KINDS)
    nodes = _products(words, bank.tags).reshape(*positions, n_slots, N_KINDS) + scores[..., :1, :]
    if key_width:
        likeness = _products(unit(projected[..., n_scores:]), bank.keys)
        nearest = largest(likeness.reshape(*positions, n_slots, n_keys), -1)
        nodes = nodes + (nearest * weights.key_weight)[..., None]
    return nodes, scores[..., 1:, :]


def _products(words: Array, vectors: Array) -> Array:
    *rows, n_slots, n_each, width = vectors.shape
    return words @ vectors.reshape(*rows, n_slots * n_each, width).swapaxes(-1, -2)


def edge_scores(leaving: Array, entering: Array, weights: TextWeights) -> Array:
    """[rows, slots, kinds, rank] -> [rows, tags, tags]: the second term of equation 4."""
    xp = namespace(leaving)
    n_rows, n_slots, _, rank = leaving.shape

    def with_outside(outside: Array, factors: Array) -> Array:
        flat = factors.reshape(n_rows, n_slots * N_KINDS, rank)
        return xp.concatenate([0 * flat[:, :1] + outside, flat], axis=1)

    left = with_outside(weights.outside_leaving, leaving)
    edges = left @ with_outside(weights.outside_entering, entering).swapaxes(1, 2)
    legal = xp.asarray(legal_edges(n_slots), device=edges.device)
    return bounded(edges - edges[:, :1, :1]) + legal


def intent_scores(texts: Array, intents: Array, weights: TextWeights) -> Array:
    """Texts [..., width] against intents [..., intents, width]. "No intent" scores 0."""
    return (intents @ texts[..., None])[..., 0] + weights.intent_offset


def one_by_one(scores: Array, weights: TextWeights) -> Array:
    return scores * weights.one_by_one[0] + weights.one_by_one[1]
