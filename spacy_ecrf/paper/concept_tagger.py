"""The baselines of section 5.1, which tag a text once for each slot: CT, and the simpler BT."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..decoding.prepared import PreparedSchema, Reading, Request, Result
from ..heat_map import HeatMap
from ..nn.batch import Lesson, split_pieces, to_device
from ..nn.bilstm import BiLSTM, read_both_ways
from ..nn.pieces import Splitter
from ..nn.text_network import TextNetwork, take, word_mask, word_states
from ..schema import Schema, Slot
from .plain_crf import mean_of_words

TAGS = "OBI"
_PAIRS_PER_CALL = 512


@dataclass(frozen=True)
class ConceptShape:
    hidden_width: int = 100
    # Without it, the concept tagger is the BiLSTM tagger.
    second_lstm: bool = True


class ConceptNetwork(TextNetwork):
    def __init__(self, encoder: BiLSTM, splitter: Splitter, shape: ConceptShape) -> None:
        super().__init__(encoder, splitter, shape)
        width = shape.hidden_width
        self.join = nn.Linear(encoder.width + encoder.shape.embedding_width, width)
        self.lstm = None
        if shape.second_lstm:
            self.lstm = nn.LSTM(width, width // 2, batch_first=True, bidirectional=True)
        self.output = nn.Linear(width, len(TAGS))

    def forward(self, pairs: Sequence[tuple[Sequence[str], Slot]]) -> Tensor:
        """Each word's tag scores for its pair's slot, end to end: [words, 3]."""
        texts, slots = zip(*pairs)
        pieces = to_device(split_pieces(texts, slots, self.splitter), self.device)
        mask = word_mask(list(map(len, texts)), self.device)
        states = self.encode(pieces.ids, pieces.lengths, pieces.n_texts)
        vectors = take(self.encoder.embed(pieces.ids), pieces.described)
        described = mean_of_words(vectors, pieces.described_mask)[:, None].expand(*mask.shape, -1)
        joined = torch.cat([word_states(states, pieces, mask.shape[1]), described], -1)[mask]
        hidden = self.join(joined).relu()
        return self.output(read_both_ways(self.lstm, hidden, mask.sum(1)) if self.lstm else hidden)

    def losses(self, lessons: Sequence[Lesson], use_edges: bool = True) -> Tensor:
        """As many (text, slot) pairs as lessons: half with a value, and half without."""
        by_kind: tuple[list, list] = [], []
        for lesson in lessons:
            for index, slot in enumerate(lesson.schema.slots):
                tags = [0] * len(lesson.text.words)
                for start, end, _ in (span for span in lesson.spans if span[2] == index):
                    tags[start:end] = [1] + [2] * (end - start - 1)
                by_kind[any(tags)].append(((lesson.text.words, slot), tags))
        count = max(1, len(lessons) // 2)
        chosen = [pair for kind in by_kind if kind for pair in random.choices(kind, k=count)]
        gold = torch.tensor([tag for _, tags in chosen for tag in tags], device=self.device)
        return F.cross_entropy(self([pair for pair, _ in chosen]), gold, reduction="none")


class ConceptTagger:
    """Each slot is read by itself, so spans of different slots can overlap."""

    def __init__(self, network: ConceptNetwork) -> None:
        self.network = network.eval()

    def prepare(self, schema: Schema) -> PreparedSchema:
        return PreparedSchema.without_edges(schema, np.zeros(0))

    def __call__(self, requests: Sequence[Request], *settings: object) -> list[Result]:
        results = []
        for tags in self._probabilities(requests):
            found = sorted(
                ((*run.span(), slot), float(own[run.start() : run.end()].max(1).prod()))
                for slot, own in enumerate(tags)
                for run in re.finditer("BI*", "".join(TAGS[tag] for tag in own.argmax(1)))
            )
            reading = Reading(float(tags.max(2).prod()), None, [span for span, _ in found])
            results.append(Result([reading], [score for _, score in found]))
        return results

    def heat_maps(self, request: Request) -> list[HeatMap]:
        """The paper's Figure 6."""
        (tags,) = self._probabilities([request])
        rows = [f"{tag}-{slot.name}" for slot in request.schema.schema.slots for tag in TAGS[1:]]
        drawn, words = tags[..., 1:].swapaxes(1, 2).reshape(len(rows), -1), request.text.words
        caption = "Each word's tags in percent. Every slot is read by itself."
        return [HeatMap("tags", "Concept tagger", caption, rows, words, drawn, [-1] * len(words))]

    @torch.no_grad()
    def _probabilities(self, requests: Sequence[Request]) -> list[np.ndarray]:
        """For each request: [slots, words, 3]."""
        pairs = [(r.text.words, slot) for r in requests for slot in r.schema.schema.slots]
        starts = range(0, len(pairs), _PAIRS_PER_CALL)
        parts = [self.network(pairs[start : start + _PAIRS_PER_CALL]) for start in starts]
        flat = torch.cat(parts).softmax(1).cpu() if parts else torch.zeros(0, len(TAGS))
        shapes = [(len(r.schema.schema.slots), len(r.text.words)) for r in requests]
        own = flat.split([n_slots * n_words for n_slots, n_words in shapes]) if shapes else ()
        return [part.unflatten(0, shape).numpy() for part, shape in zip(own, shapes)]
