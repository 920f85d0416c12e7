"""The paper's encoder: a BiLSTM over texts, and plain word embeddings for descriptions."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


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

    def forward(self, pieces: Tensor, mask: Tensor) -> Tensor:
        if self.training:
            pieces = pieces * (torch.rand_like(pieces, dtype=torch.float) > self.WORD_DROPOUT)
        embedded, lengths = self.dropout(self.words(pieces)), mask.sum(1).cpu()
        packed = pack_padded_sequence(embedded, lengths, batch_first=True, enforce_sorted=False)
        states, _ = pad_packed_sequence(self.lstm(packed)[0], True, total_length=pieces.shape[1])
        return self.dropout(states)

    def describe(self, pieces: Tensor, mask: Tensor) -> Tensor:
        return self.widen(self.words(pieces))
