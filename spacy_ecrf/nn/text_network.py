"""What every network here has: an encoder, its splitter, and a head of some shape."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from .batch import Pieces
from .pieces import Splitter


class TextNetwork(nn.Module):
    def __init__(self, encoder: Any, splitter: Splitter, shape: Any) -> None:
        """`shape` and `encoder.shape` are dataclasses of plain data, and are saved."""
        super().__init__()
        self.encoder, self.splitter, self.shape = encoder, splitter, shape

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def set_dropout(self, rate: float) -> None:
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = rate

    def encode(self, ids: Tensor, lengths: list[int], n_texts: int) -> Tensor:
        with torch.autocast("cuda", torch.bfloat16, enabled=ids.is_cuda):
            return self.encoder(ids, lengths, n_texts).float()

    def losses(self, lessons: Sequence[Any], use_edges: bool = True) -> Tensor:
        """A vector whose mean is to be minimised."""
        raise NotImplementedError


def word_states(states: Tensor, pieces: Pieces, n_words: int) -> Tensor:
    """[texts, words, width]: the sum of each word's pieces, with zeros for padding."""
    words = add_up(states, pieces.word, pieces.n_texts * n_words + 1)[:-1]
    return words.unflatten(0, (pieces.n_texts, n_words))


def word_mask(lengths: Sequence[int], device: torch.device) -> Tensor:
    return (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).to(device)


def add_up(vectors: Tensor, index: Tensor, size: int) -> Tensor:
    return vectors.new_zeros(size, vectors.shape[1]).index_add(0, index, vectors[: len(index)])


def take(table: Tensor, index: Tensor) -> Tensor:
    """`table[index]`, with a gradient that is quick when indices repeat."""
    return table.index_select(0, index.flatten()).unflatten(0, index.shape)
