"""What decoding needs of a schema, and of each text."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..matching import Matcher, Text
from ..nn.head import SlotBank
from ..schema import Schema


class PreparedSchema:
    """A schema with its descriptions encoded and its lists indexed."""

    def __init__(self, schema: Schema, slots: SlotBank, intents: np.ndarray) -> None:
        self.schema = schema
        self.slots = slots
        self.intents = intents
        self.matcher = Matcher(schema)
        self.is_bound = np.array([slot.is_bound for slot in schema.slots], bool)
        self.is_single = np.array([not slot.multiple for slot in schema.slots], bool)
        self.open_slots = np.flatnonzero(~self.is_bound)
        self.has_single = bool(self.is_single.any())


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
