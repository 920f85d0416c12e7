"""The intent graph that a user declares."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..limits import MAX_INTENTS
from ..schema import Schema, SchemaError, Slot, brief

_EXAMPLE = '[["symptom", "medicine"]]'
_SLOT_OUTSIDE_QUOTES = re.compile(r"('[^']*')|\b[Ss]lot")


@dataclass(frozen=True)
class IntentGraph:
    concepts: tuple[Slot, ...] = ()
    # From what the user knows to what they want.
    transitions: tuple[tuple[str, str], ...] = ()

    @classmethod
    def parse(cls, data: Any) -> "IntentGraph":
        """Concepts are given as slots are. With none, they are the names in the transitions."""
        if not isinstance(data, Mapping) or not data.keys() <= {"concepts", "transitions"}:
            raise SchemaError("An intent graph has the keys 'concepts' and 'transitions'.")
        given = data.get("transitions") or []
        if not isinstance(given, list | tuple) or len(given) > MAX_INTENTS:
            raise SchemaError(
                f"Give up to {MAX_INTENTS:,} transitions in a list, as in {_EXAMPLE}."
            )
        transitions = tuple(dict.fromkeys(map(transition_of, given)))
        ends = list(dict.fromkeys(name for pair in transitions for name in pair))
        try:
            concepts = Schema.parse({"slots": data.get("concepts") or ends})
            concepts.indices(ends, "A transition")
        except SchemaError as error:
            reworded = _SLOT_OUTSIDE_QUOTES.sub(lambda match: match[1] or "concept", str(error))
            raise SchemaError(reworded) from None
        return cls(concepts.slots, transitions)

    def overridden(self, before: "IntentGraph", after: "IntentGraph") -> "IntentGraph":
        """Take `after`'s transitions, and its descriptions, where they differ from `before`'s."""
        transitions = self.transitions
        if after.transitions != before.transitions:
            transitions = after.transitions
        # A concept that the config only names keeps its saved description.
        unchanged = {*before.concepts, *Schema.parse(after.names).slots}
        concepts = {concept.name: concept for concept in self.concepts}
        concepts |= {
            x.name: x for x in after.concepts if x not in unchanged or x.name not in concepts
        }
        kept = {*after.names, *(name for pair in transitions for name in pair)}
        return IntentGraph(tuple(x for x in concepts.values() if x.name in kept), transitions)

    def to_data(self) -> dict[str, Any]:
        concepts = Schema(self.concepts).to_data()["slots"]
        return {"concepts": concepts, "transitions": list(map(list, self.transitions))}

    @cached_property
    def names(self) -> list[str]:
        return [concept.name for concept in self.concepts]

    @cached_property
    def ends(self) -> np.ndarray:
        """[transitions, 2]: the indices of each one's source and target."""
        index = {name: place for place, name in enumerate(self.names)}
        return np.array([[index[name] for name in pair] for pair in self.transitions])

    def transfer_matrix(self) -> np.ndarray:
        """[concepts, transitions]: 1 where the concept is either end of the transition."""
        matrix = np.zeros((len(self.concepts), len(self.transitions)), np.float32)
        matrix[self.ends.T, np.arange(len(self.transitions))] = 1
        return matrix


def transition_of(record: Any) -> tuple[str, str]:
    pair = [record.get("source"), record.get("target")] if isinstance(record, Mapping) else record
    if not isinstance(pair, list | tuple) or [type(name) for name in pair] != [str, str]:
        raise SchemaError(f"{brief(record)} is no transition. Name two concepts, as in {_EXAMPLE}.")
    return pair[0], pair[1]


def labels_of(graph: Any) -> tuple[set[str], set[tuple[str, str]]]:
    """The concepts and transitions in a Doc's graph. A transition's ends count as mentioned."""
    if not isinstance(graph, Mapping):
        raise SchemaError(f"doc._.intent_graph must have 'transitions', not be {brief(graph)}.")
    concepts, given = graph.get("concepts", ()), graph.get("transitions", ())
    if not isinstance(concepts, list | tuple) or not isinstance(given, list | tuple):
        raise SchemaError(f"doc._.intent_graph must hold lists, not be {brief(graph)}.")
    transitions = set(map(transition_of, given))
    names: list[Any] = [x.get("name") if isinstance(x, Mapping) else x for x in concepts]
    if not all(isinstance(name, str) for name in names):
        raise SchemaError(f"doc._.intent_graph has a concept with no name: {brief(concepts)}.")
    return {*names, *(name for pair in transitions for name in pair)}, transitions
