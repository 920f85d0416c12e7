"""Hand the agreement values to the product's decoder, which keeps to the schema's constraints."""

from typing import Any

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from ..decoding.batches import BatchTagger
from ..decoding.device import fetch
from ..decoding.prepared import PreparedSchema, Request
from ..decoding.reader import Core, Reader
from ..heat_map import HeatMap
from ..matching import N_CUES
from ..nn.chain import N_KINDS, Array
from ..nn.text_network import word_mask
from ..schema import Schema
from ..windows import WHOLE_TEXT_WORDS
from .network import ABSENT_MARGIN, PRESENT_MARGIN, CapsuleNetwork

# From a capsule's length to a score, where "no intent" scores 0: just above an absent intent's.
_SCORE_PER_LENGTH = 15.0
_NO_INTENT_LENGTH = ABSENT_MARGIN + 0.02
# By itself, an intent is as likely as not halfway between the margins.
_ONE_BY_ONE = 1.0, _SCORE_PER_LENGTH * (_NO_INTENT_LENGTH - (ABSENT_MARGIN + PRESENT_MARGIN) / 2)
_WINDOWS_PER_CALL = 16
_DRAWN_TAGS = 14
_DRAWN_INTENTS = 10


class CapsuleReader(Reader):
    """Routes each window by itself. A long text has the strongest intents of any window."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.network: Any = self.encode.network
        self._lengths = np.zeros((len(self.requests), len(self.network.shape.intents)), np.float32)

    def text_vectors(self, texts: list[int]) -> np.ndarray:
        return _SCORE_PER_LENGTH * (self._lengths[texts] - _NO_INTENT_LENGTH)

    def _add_sums(self, *arguments: Any) -> None:
        """Intents come from the slot capsules instead."""

    @torch.no_grad()
    def _nodes(self, schema: PreparedSchema, cores: list[Core], words: Array) -> tuple:
        states, shift = torch.as_tensor(words), cores[0].start
        tags = np.zeros((cores[-1].end - shift, self.network.n_tags), np.float32)
        for first in range(0, len(cores), _WINDOWS_PER_CALL):
            part = cores[first : first + _WINDOWS_PER_CALL]
            rows = [states[start:end] for _, start, end in part]
            mask = word_mask(list(map(len, rows)), states.device)
            routing = self.network(pad_sequence(rows, batch_first=True), mask)
            found = zip(part, fetch(routing.tags), fetch(routing.intent_lengths))
            for (text, start, end), own, lengths in found:
                tags[start - shift : end - shift] = own[: end - start]
                np.maximum(self._lengths[text], lengths, out=self._lengths[text])
        nodes = (tags - tags[:, :1])[:, self.network.tag_columns(schema.schema.slots).numpy()]
        return nodes, np.zeros((len(tags), N_CUES, N_KINDS), np.float32)


class CapsuleTagger(BatchTagger):
    READER = CapsuleReader
    network: CapsuleNetwork

    def prepare(self, schema: Schema) -> PreparedSchema:
        self.network.places(schema.slots)
        intents = np.eye(len(self.network.shape.intents))[self.network.places(schema.intents)]
        prepared = PreparedSchema.without_edges(schema, intents, _ONE_BY_ONE)
        # Words are routed even for a schema of intents alone.
        prepared.nodes_per_word += 1
        return prepared

    @torch.no_grad()
    def heat_maps(self, request: Request) -> list[HeatMap]:
        """The agreement values of each iteration, for the capsules that matter most."""
        words, shape = request.text.words, self.network.shape
        if len(words) > WHOLE_TEXT_WORDS:
            raise ValueError(
                f"A text of over {WHOLE_TEXT_WORDS} words is routed in parts. Explain one of them."
            )
        routing = self.network.read([words])
        names = ["O", *(f"{kind}-{slot}" for slot in shape.slots for kind in "BI")]
        tags = _strongest(routing.tags[0].amax(0), _DRAWN_TAGS)
        intents = _strongest(routing.intent_lengths[0], _DRAWN_INTENTS)
        tag_names, intent_names = [names[i] for i in tags], [shape.intents[i] for i in intents]
        to_tags = tag_names, words, np.ix_(tags, range(len(words)))
        to_intents = intent_names, tag_names, np.ix_(intents, tags)
        maps = []
        for name, title, agreements, (rows, columns, cells) in (
            ("slots", "Words to slots", routing.slots.agreements, to_tags),
            (
                "intents",
                "Slots to intents",
                routing.intents and routing.intents.agreements,
                to_intents,
            ),
            ("rerouted", "Words to slots, re-routed", routing.rerouted, to_tags),
        ):
            for number, logs in enumerate(agreements or (), 1):
                drawn = fetch(logs[0].exp().T)[cells]
                # Before the first update, every input is shared out evenly.
                best = drawn.argmax(0).tolist() if number > 1 else [-1] * len(columns)
                caption = "Each column's agreement values, in percent."
                heading = f"{name}-{number}", f"{title}, iteration {number}", caption
                maps.append(HeatMap(*heading, rows, columns, drawn, best))
        return maps


def _strongest(scores: torch.Tensor, count: int) -> list[int]:
    return sorted(scores.argsort(descending=True)[:count].tolist())
