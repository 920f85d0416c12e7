"""Where the structured-intent networks come from, and what runs them on texts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch

from ..decoding.encoding import Encoding
from ..nn.pieces import Splitter
from ..nn.storage import load_model, stored_splitter
from ..pipeline.sources import Source
from .described import DescribedNetwork, DescribedShape
from .graph import IntentGraph
from .losses import OBJECTIVES
from .network import Infer, Question
from .recurrent import GRUShape, RecurrentNetwork, RecurrentShape, WordAndTagGRUs
from .skip_gram import skip_gram

# This bounds memory, whatever the size of a batch.
_WORDS_PER_CALL = 1024


class GraphEngine:
    def __init__(self, for_graph: Callable[[IntentGraph], Infer]) -> None:
        self._for_graph = for_graph
        self._prepared: tuple[IntentGraph, Infer] | None = None

    @torch.no_grad()
    def __call__(
        self, questions: list[Question], graph: IntentGraph
    ) -> list[tuple[np.ndarray, ...]]:
        """For each: the probabilities of concepts and of transitions, and the attention."""
        prepared = self._prepared
        if prepared is None or prepared[0] is not graph:
            prepared = self._prepared = graph, self._for_graph(graph)
        results: dict[int, tuple[np.ndarray, ...]] = {}
        for part in _by_length([len(question.text.words) for question in questions]):
            concepts, transitions, attention = prepared[1]([questions[index] for index in part])
            outputs = concepts.sigmoid(), transitions.sigmoid(), attention
            results.update(zip(part, zip(*(output.numpy(force=True) for output in outputs))))
        return [results[index] for index in range(len(questions))]


def _by_length(lengths: list[int]) -> Iterator[list[int]]:
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    start = 0
    while start < len(order):
        end = start + max(1, _WORDS_PER_CALL // lengths[order[start]])
        yield order[start:end]
        start = end


@dataclass
class GraphSource(Source):
    objective: str

    def __post_init__(self) -> None:
        if self.objective not in OBJECTIVES:
            raise ValueError(
                f"objective is one of {', '.join(OBJECTIVES)}, not {self.objective!r}."
            )

    def engine(self, network: Any, quantize: bool) -> GraphEngine:
        return GraphEngine(network.eval().for_graph)


@dataclass
class RecurrentSource(GraphSource):
    NETWORK = RecurrentNetwork

    word_width: int
    tag_width: int

    def untrained(self, data: Sequence[Question], labels: IntentGraph) -> RecurrentNetwork:
        splitter = Splitter.of_whole_words(word for text, _ in data for word in text.words)
        tags = sorted({tag for question in data for tag in question.tags})
        encoder = WordAndTagGRUs(GRUShape(len(splitter), tags, self.word_width, self.tag_width))
        texts = [[piece for (piece,) in splitter.split(text.words)] for text, _ in data]
        encoder.words.weight.data = skip_gram(texts, len(splitter), self.word_width)
        return RecurrentNetwork(encoder, splitter, RecurrentShape(self.objective, labels.to_data()))

    def rebuild(self, description: dict[str, Any]) -> RecurrentNetwork:
        encoder = WordAndTagGRUs(GRUShape(**description["encoder"]))
        shape = RecurrentShape(**description["head"])
        return RecurrentNetwork(encoder, stored_splitter(description), shape)


@dataclass
class DescribedSource(GraphSource):
    NETWORK = DescribedNetwork
    SHAPE = DescribedShape

    encoder: str

    def untrained(self, data: Sequence[Question], labels: IntentGraph) -> DescribedNetwork:
        pretrained = load_model(self.encoder)
        shape = DescribedShape(self.objective)
        return DescribedNetwork(pretrained.encoder, pretrained.splitter, shape)

    def engine(self, network: Any, quantize: bool) -> GraphEngine:
        if network.device.type != "cpu":
            return super().engine(network, quantize)
        compiled = Encoding(network.eval(), quantize, None)
        return GraphEngine(partial(network.for_graph, compiled=compiled))
