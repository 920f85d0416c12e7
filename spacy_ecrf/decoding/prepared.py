"""What decoding needs of a schema, and of each text."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch

from ..matching import Matcher, Text
from ..nn.chain import N_KINDS, Array
from ..nn.head import SlotBank, TextWeights, edge_scores, node_scores
from ..schema import Schema
from .device import fetch, put


class Scoring(NamedTuple):
    weights: TextWeights
    temperature: float
    device: torch.device | None


class PreparedSchema:
    """A schema with its descriptions encoded and its lists indexed."""

    def __init__(
        self, schema: Schema, slots: SlotBank, intents: np.ndarray, scoring: Scoring
    ) -> None:
        self.schema = schema
        self.slots = slots
        self.intents = intents
        self.weights, self.temperature, self.device = scoring
        self._on_device: list[Any] = [
            type(group)(*(put(part, self.device) for part in group))
            for group in (slots, self.weights)
        ]
        self.nodes_per_word = len(slots.keys) * max(slots.keys.shape[1], N_KINDS)
        self.matcher = Matcher(schema)
        self.is_bound = np.array([slot.is_bound for slot in schema.slots], bool)
        self.is_single = np.array([not slot.multiple for slot in schema.slots], bool)
        self.open_slots = np.flatnonzero(~self.is_bound)
        self.has_single = bool(self.is_single.any())

    @classmethod
    def without_edges(
        cls, schema: Schema, intents: np.ndarray, one_by_one: tuple[float, float] = (1, 0)
    ) -> "PreparedSchema":
        """For networks that score words by themselves. Every legal transition scores 0."""
        zero = np.zeros(1, np.float32)
        blank = np.zeros((len(schema.slots), N_KINDS, 1), np.float32)
        weights = TextWeights(*[zero] * len(TextWeights._fields))
        scoring = Scoring(weights._replace(one_by_one=np.array(one_by_one)), 1.0, None)
        return cls(schema, SlotBank(blank, blank, blank, blank), intents, scoring)

    def nodes(self, words: Array) -> tuple[np.ndarray, ...]:
        """The node scores and the cue scores of words that are on the device."""
        return tuple(map(fetch, node_scores(words, *self._on_device)))

    def edges(self, lanes: np.ndarray) -> np.ndarray:
        """From the slots of each row's lanes, [rows, lanes], to [rows, tags, tags]."""
        factors = self.slots.leaving[lanes], self.slots.entering[lanes]
        return edge_scores(*factors, self.weights) / self.temperature

    @cached_property
    def open_edges(self) -> np.ndarray:
        return self.edges(self.open_slots[None])


class Request(NamedTuple):
    text: Text
    schema: PreparedSchema
    requested: Sequence[int] = ()
    sentence_starts: Collection[int] = ()


# Words `start` to `end`, and a slot's index.
SlotSpan = tuple[int, int, int]


class Reading(NamedTuple):
    probability: float
    intent: int | None
    spans: list[SlotSpan]


@dataclass
class Result:
    # Best first. The first is the result.
    readings: list[Reading]
    # The probability of each of the first reading's spans, summed over all legal readings.
    scores: list[float] = field(default_factory=list)
    intent_probabilities: list[float] = field(default_factory=list)
