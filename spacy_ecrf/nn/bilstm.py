"""The paper's encoder: a BiLSTM over texts, and plain word embeddings for descriptions."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, unpack_sequence


@dataclass(frozen=True)
class BiLSTMShape:
    vocab_size: int
    embedding_width: int = 50
    width: int = 100


class BiLSTM(nn.Module):
    # Hiding words in training teaches it to read unknown ones from their context.
    WORD_DROPOUT = 0.1

    def __init__(self, shape: BiLSTMShape) -> None:
        super().__init__()
        self.shape = shape
        self.width = shape.width
        self.words = nn.Embedding(shape.vocab_size, shape.embedding_width)
        nn.init.normal_(self.words.weight, std=0.3)
        self.dropout = nn.Dropout(0.1)
        self.lstm = nn.LSTM(
            shape.embedding_width, shape.width // 2, batch_first=True, bidirectional=True
        )
        self.widen = nn.Linear(shape.embedding_width, shape.width, bias=False)

    @property
    def embeddings(self) -> Tensor:
        return self.words.weight

    def forward(self, pieces: Tensor, lengths: Sequence[int], n_texts: int) -> Tensor:
        """Encode texts, then descriptions, given end to end: [pieces] -> [pieces, width]."""
        n_text_pieces = sum(lengths[:n_texts])
        described = self.widen(self.words(pieces[n_text_pieces:]))
        if not n_texts:
            return described
        words = pieces[:n_text_pieces]
        if self.training:
            words = words * (torch.rand_like(words, dtype=torch.float) > self.WORD_DROPOUT)
        texts = self.dropout(self.words(words)).split(list(lengths[:n_texts]))
        states, _ = self.lstm(pack_sequence(list(texts), enforce_sorted=False))
        return torch.cat([self.dropout(torch.cat(unpack_sequence(states))), described])
