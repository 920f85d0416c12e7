"""Structured intents on a pretrained encoder. No weight belongs to a concept or a transition."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..decoding.encoding import Encoding
from ..nn.batch import split_pieces, to_device
from ..nn.chain import FORBIDDEN
from ..nn.head import feed_forward, pool
from ..nn.pieces import Splitter
from ..nn.text_network import take, word_mask, word_states
from ..windows import windows
from .graph import IntentGraph
from .losses import Inferred
from .network import GraphNetwork, Infer, Question

# A concept is met as what the user knows, or as what they want.
KNOWN, WANTED = _ROLES = range(2)
_COSINE_SCALE = 20.0
# As in the elastic CRF's head: the residual must not drown the description, and scalars need
# larger steps than Adam gives them.
_RESIDUAL_SCALE = 0.05
_SCALAR_GAIN = 10.0


@dataclass(frozen=True)
class DescribedShape:
    objective: str


class DescribedNetwork(GraphNetwork):
    def __init__(self, encoder: Any, splitter: Splitter, shape: DescribedShape) -> None:
        super().__init__(encoder, splitter, shape)
        width = encoder.width
        self.roles = nn.Parameter(torch.randn(len(_ROLES), width) / width**0.5)
        self.residual = feed_forward(width, width, width)
        self.word_scores = nn.Linear(width, len(_ROLES))
        nn.init.zeros_(self.word_scores.weight)
        nn.init.constant_(self.word_scores.bias, -0.8)

    def for_graph(self, graph: IntentGraph, compiled: Encoding | None = None) -> Infer:
        pieces = to_device(split_pieces([], graph.concepts, self.splitter), self.device)
        states = self.encode(pieces.ids, pieces.lengths, 0)
        described = pool(take(states, pieces.described), pieces.described_mask)[:, None]
        residual = self.residual((described + self.roles) * self.encoder.width**0.5)
        queries = F.normalize(described + _RESIDUAL_SCALE * residual, dim=-1) * _COSINE_SCALE
        sources, targets = torch.from_numpy(graph.ends).T

        def infer(questions: Sequence[Question]) -> Inferred:
            words, mask = self._words(questions, compiled)
            scores = torch.einsum("twd,crd->twcr", words, queries)
            scores = scores + _SCALAR_GAIN * self.word_scores(words)[:, :, None]
            attention = scores.masked_fill(~mask[..., None, None], FORBIDDEN).softmax(1)
            odds = (attention * scores).sum(1)
            # A transition is about as likely as the less likely of its two ends.
            transitions = -torch.logaddexp(-odds[:, sources, KNOWN], -odds[:, targets, WANTED])
            mixed = (attention * odds.softmax(-1)[:, None]).sum(-1)
            return Inferred(odds.logsumexp(-1), transitions, mixed)

        return infer

    def _words(
        self, questions: Sequence[Question], compiled: Encoding | None
    ) -> tuple[Tensor, Tensor]:
        """Unit word vectors [texts, words, width], and which are real. Long texts go in parts."""
        parts = [
            q.text.words[w.core_start : w.core_end] for q in questions for w in windows(q.text)
        ]
        pieces = to_device(split_pieces(parts, [], self.splitter), self.device)
        if compiled is None:
            states = self.encode(pieces.ids, pieces.lengths, pieces.n_texts)
        else:
            states = torch.from_numpy(compiled(pieces.ids.numpy(), np.cumsum([0, *pieces.lengths])))
        in_parts = word_mask(list(map(len, parts)), self.device)
        mask = word_mask([len(question.text.words) for question in questions], self.device)
        words = states.new_zeros(*mask.shape, self.encoder.width)
        words[mask] = word_states(states, pieces, in_parts.shape[1])[in_parts]
        return F.normalize(words, dim=-1), mask
