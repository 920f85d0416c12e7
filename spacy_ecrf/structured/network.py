"""What the two structured-intent networks share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ..matching import Text
from ..nn.text_network import TextNetwork
from .graph import IntentGraph
from .losses import Inferred, losses


class Question(NamedTuple):
    text: Text
    # Each word's part of speech; empty for a network that reads none.
    tags: Sequence[str]


class GraphLesson(NamedTuple):
    question: Question
    graph: IntentGraph
    # One flag for each of the graph's.
    concepts: list[bool]
    transitions: list[bool]


Infer = Callable[[Sequence[Question]], Inferred]


class GraphNetwork(TextNetwork):
    READS_TAGS = False

    def for_graph(self, graph: IntentGraph) -> Infer:
        """A function that scores this graph's concepts and transitions, in its order."""
        raise NotImplementedError

    def losses(self, lessons: Sequence[GraphLesson], use_edges: bool = True) -> Tensor:
        questions, (graph, *_), concepts, transitions = zip(*lessons)
        terms = concepts, transitions, graph.transfer_matrix()
        gold = [torch.tensor(term, dtype=torch.float, device=self.device) for term in terms]
        inferred = self.for_graph(graph)(questions)
        return losses(inferred, gold[0], gold[1], gold[2], self.shape.objective)
