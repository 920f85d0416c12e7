"""The elastic CRF exactly as in equations 1 to 4, for the product's own training and decoder."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ..matching import N_CUES
from ..nn.chain import IOB_OF_KIND, N_KINDS
from ..nn.head import SlotBank, TextWeights
from ..nn.network import Network

# Every description is read behind "slot" and ":", which are no part of it here.
N_PREFIX_WORDS = 2


@dataclass(frozen=True)
class PlainShape:
    hidden_width: int = 100
    tag_width: int = 50


def mean_of_words(vectors: Tensor, mask: Tensor) -> Tensor:
    """[descriptions, pieces, width] -> [descriptions, width]."""
    vectors, mask = vectors[:, N_PREFIX_WORDS:], mask[:, N_PREFIX_WORDS:, None]
    return (vectors * mask).sum(1) / mask.sum(1).clamp(min=1)


class PlainHead(nn.Module):
    def __init__(self, width: int, shape: PlainShape) -> None:
        super().__init__()
        self.iob = nn.Parameter(torch.randn(3, shape.tag_width))
        self.embed = nn.Sequential(
            nn.Linear(width + shape.tag_width, shape.hidden_width),
            nn.Tanh(),
            nn.Linear(shape.hidden_width, width),
        )
        self.edges = nn.Parameter(torch.zeros(width, width))
        self.temperature = nn.Parameter(torch.ones(1), requires_grad=False)

    def _outside(self) -> Tensor:
        return self.embed(torch.cat([self.edges.new_zeros(len(self.edges)), self.iob[2]]))

    def _leaving(self, tags: Tensor) -> Tensor:
        """Unscaled, one step of Adam would move an edge's score by tens."""
        return tags @ self.edges / len(self.edges)

    def slot_bank(self, states: Tensor, mask: Tensor) -> SlotBank:
        described = mean_of_words(states, mask)[:, None].expand(-1, N_KINDS, -1)
        kinds = self.iob[IOB_OF_KIND].expand(len(states), -1, -1)
        tags = self.embed(torch.cat([described, kinds], -1))
        # The chain scores every tag against O.
        return SlotBank(tags - self._outside(), states[..., :0], self._leaving(tags), tags)

    def intent_bank(self, states: Tensor, embeddings: Tensor, mask: Tensor) -> Tensor:
        return states.new_zeros(len(states), states.shape[2] + embeddings.shape[2])

    def text_weights(self) -> TextWeights:
        """All that the product adds to the paper's model is zero."""
        outside, zeros, n_scores = self._outside(), self.edges.new_zeros, (1 + N_CUES) * N_KINDS
        return TextWeights(
            projection=zeros(len(outside), n_scores),
            offset=zeros(n_scores),
            key_weight=zeros(1),
            outside_leaving=self._leaving(outside),
            outside_entering=outside,
            intent_offset=zeros(1),
            stray_cost=zeros(1),
            one_by_one=zeros(2),
            length_power=zeros(1),
        )


class PlainCRF(Network):
    HEAD = PlainHead  # type: ignore[assignment]
