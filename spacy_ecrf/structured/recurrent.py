"""The thesis's network: word and part-of-speech GRUs, a concept extractor, a transition encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..nn.chain import FORBIDDEN
from ..nn.pieces import Splitter
from ..nn.text_network import word_mask
from ..schema import SchemaError
from .graph import IntentGraph
from .losses import Inferred
from .network import GraphNetwork, Infer, Question


@dataclass(frozen=True)
class GRUShape:
    vocab_size: int
    tags: Sequence[str]
    word_width: int
    tag_width: int


@dataclass(frozen=True)
class RecurrentShape:
    objective: str
    graph: dict[str, Any]


class WordAndTagGRUs(nn.Module):
    # Hiding words in training teaches it to read past unknown ones.
    WORD_DROPOUT = 0.1

    def __init__(self, shape: GRUShape) -> None:
        super().__init__()
        self.shape, self.width = shape, shape.word_width + shape.tag_width
        self.tag_index = {tag: index for index, tag in enumerate(shape.tags, 1)}
        self.words = nn.Embedding(shape.vocab_size, shape.word_width)
        self.tags = nn.Embedding(1 + len(shape.tags), shape.tag_width)
        self.word_gru = nn.GRU(shape.word_width, shape.word_width, batch_first=True)
        self.tag_gru = nn.GRU(shape.tag_width, shape.tag_width, batch_first=True)
        self.dropout = nn.Dropout(0.1)

    def forward(self, words: Tensor, tags: Tensor) -> Tensor:
        if self.training:
            words = words * (torch.rand_like(words, dtype=torch.float) > self.WORD_DROPOUT)
        by_word, _ = self.word_gru(self.dropout(self.words(words)))
        by_tag, _ = self.tag_gru(self.tags(tags))
        return self.dropout(torch.cat([by_word, by_tag], -1))


class RecurrentNetwork(GraphNetwork):
    READS_TAGS = True

    def __init__(self, encoder: WordAndTagGRUs, splitter: Splitter, shape: RecurrentShape) -> None:
        super().__init__(encoder, splitter, shape)
        self.graph = graph = IntentGraph.parse(shape.graph)
        self.attention = nn.Linear(encoder.width, len(graph.concepts))
        self.concepts = nn.Linear(encoder.width, len(graph.concepts))
        self.transitions = nn.Linear(encoder.width, len(graph.transitions))

    def for_graph(self, graph: IntentGraph) -> Infer:
        concepts = _places(graph.names, self.graph.names, "concept")
        transitions = _places(graph.transitions, self.graph.transitions, "transition")

        def infer(questions: Sequence[Question]) -> Inferred:
            mentioned, expressed, attention = self(questions)
            return Inferred(
                mentioned[:, concepts], expressed[:, transitions], attention[..., concepts]
            )

        return infer

    def forward(self, questions: Sequence[Question]) -> Inferred:
        words = [[piece for (piece,) in self.splitter.split(q.text.words)] for q in questions]
        tags = [[self.encoder.tag_index.get(tag, 0) for tag in q.tags] for q in questions]
        inputs = (pad_sequence(list(map(torch.tensor, x)), True) for x in (words, tags))
        outputs = self.encoder(*(part.to(self.device) for part in inputs))
        mask = word_mask(list(map(len, words)), self.device)
        attention = (
            self.attention(outputs).relu().masked_fill(~mask[..., None], FORBIDDEN).softmax(1)
        )
        # The score of a weighted sum of outputs is the weighted sum of their scores.
        concepts = (attention * self.concepts(outputs)).sum(1)
        last = outputs[range(len(words)), mask.sum(1) - 1]
        return Inferred(concepts, self.transitions(last), attention)


def _places(wanted: Sequence, known: Sequence, kind: str) -> list[int]:
    index = {label: place for place, label in enumerate(known)}
    if missing := [label for label in wanted if label not in index]:
        raise SchemaError(
            f"This model did not learn the {kind} {missing[0]!r}. Train it again, or use the "
            "pretrained architecture, which needs only descriptions."
        )
    return [index[label] for label in wanted]
