"""The paper's encoder: a BiLSTM over texts, and plain word embeddings for descriptions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .graph import Graph
from .pieces import Splitter


@dataclass(frozen=True)
class BiLSTMShape:
    vocab_size: int
    embedding_width: int = 50
    width: int = 100
    # Hiding words in training teaches it to read unknown ones from their context.
    word_dropout: float = 0.1


class BiLSTM(nn.Module):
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

    def embed(self, pieces: Tensor) -> Tensor:
        return self.words(pieces)

    def forward(self, pieces: Tensor, lengths: Sequence[int], n_texts: int) -> Tensor:
        """Encode texts, then descriptions, given end to end: [pieces] -> [pieces, width]."""
        n_text_pieces = sum(lengths[:n_texts])
        described = self.widen(self.words(pieces[n_text_pieces:]))
        if not n_texts:
            return described
        words = pieces[:n_text_pieces]
        if self.training:
            words = words * (torch.rand_like(words, dtype=torch.float) > self.shape.word_dropout)
        packed = self.dropout(self.words(words))
        sizes = torch.tensor(lengths[:n_texts], device=pieces.device)
        return torch.cat([self.dropout(read_both_ways(self.lstm, packed, sizes)), described])


def new_bilstm(words: Iterable[str], embedding_width: int, width: int) -> tuple[BiLSTM, Splitter]:
    splitter = Splitter.of_whole_words(words)
    return BiLSTM(BiLSTMShape(len(splitter), embedding_width, width)), splitter


def read_both_ways(lstm: nn.LSTM, inputs: Tensor, sizes: Tensor) -> Tensor:
    """Run over sequences that stand end to end.

    Padded rows take torch's fused kernel, which is several times quicker than packed ones. So each
    direction runs by itself, with the padding after its last word, where it does no harm.
    """
    mask = torch.arange(int(sizes.max()), device=sizes.device) < sizes[:, None]
    start = [inputs.new_zeros(1, len(sizes), lstm.hidden_size)] * 2

    def read(weights: Any, inputs: Tensor, mask: Tensor) -> Tensor:
        row, step = mask.nonzero().T
        places = step * len(sizes) + row
        padded = inputs.new_zeros(mask.numel(), inputs.shape[1]).index_copy(0, places, inputs)
        # With biases, one layer, no dropout, one direction, and steps before rows.
        settings = True, 1, 0.0, torch.is_grad_enabled(), False, False
        states, *_ = torch.lstm(padded.unflatten(0, mask.T.shape), start, weights, *settings)
        return states.flatten(0, 1).index_select(0, places)

    forward, backward = lstm.all_weights
    # Flipped as a whole, each sequence is reversed, and so is their order.
    reversed_states = read(backward, inputs.flip(0), mask.flip(0))
    return torch.cat([read(forward, inputs, mask), reversed_states.flip(0)], 1)


class CompiledBiLSTM:
    """Encodes texts of equal length in ONNX Runtime."""

    def __init__(self, encoder: BiLSTM, n_threads: int) -> None:
        def stacked(name: str) -> Tensor:
            directions = (encoder.lstm.get_parameter(name + end) for end in ("_l0", "_l0_reverse"))
            # torch orders the gates input, forget, cell, output; ONNX has the output second.
            gates = torch.stack(list(directions)).unflatten(1, (4, -1))
            return gates[:, [0, 3, 1, 2]].flatten(1, 2)

        graph = Graph()
        embedded = graph.input("embedded", "n", "rows", encoder.shape.embedding_width)
        biases = torch.cat([stacked("bias_ih"), stacked("bias_hh")], 1)
        terms = embedded, stacked("weight_ih"), stacked("weight_hh"), biases
        states = graph.op("LSTM", *terms, hidden_size=encoder.width // 2, direction="bidirectional")
        by_row = graph.op("Transpose", states, perm=[2, 0, 1, 3])
        self._session = graph.session(graph.op("Reshape", by_row, np.array([0, 0, -1])), n_threads)
        self._words = encoder.embeddings.detach().numpy()

    def __call__(self, pieces: np.ndarray) -> np.ndarray:
        return self._session.run(None, {"embedded": self._words.take(pieces.T, 0)})[0]
