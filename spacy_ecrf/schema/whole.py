"""A whole schema: its slots, its intents, and which slots each intent allows."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .. import limits
from .labels import Intent, SchemaError, Slot
from .records import (
    EXAMPLE,
    brief,
    check_count,
    check_keys,
    check_list_sizes,
    checked_records,
    suggest,
    to_intent,
    to_record,
    to_slot,
)


@dataclass(frozen=True)
class Schema:
    slots: tuple[Slot, ...] = ()
    intents: tuple[Intent, ...] = ()

    @classmethod
    def parse(cls, data: Any) -> "Schema":
        """From slot records, `{name: description}`, or `{"slots": ..., "intents": ...}`."""
        if not isinstance(data, Mapping):
            data = {"slots": data}
        elif not data.keys() <= {"slots", "intents"}:
            if not all(isinstance(data.get(key, ""), str) for key in ("slots", "intents")):
                check_keys("The schema", data, ["slots", "intents"])
            data = {"slots": data}
        slots = checked_records(data.get("slots"), "slot", limits.MAX_SLOTS)
        intents = checked_records(data.get("intents"), "intent", limits.MAX_INTENTS)
        check_list_sizes(slots + intents)
        return cls(tuple(map(to_slot, slots)), tuple(map(to_intent, intents))).checked()

    @property
    def labels(self) -> tuple[Slot | Intent, ...]:
        return self.slots + self.intents

    @cached_property
    def is_typed(self) -> bool:
        return any(slot.type for slot in self.slots)

    @cached_property
    def slot_index(self) -> dict[str, int]:
        return {slot.name: index for index, slot in enumerate(self.slots)}

    @cached_property
    def intent_slots(self) -> list[frozenset[int] | None]:
        """The slots that each intent allows, or None for all."""
        return [
            None
            if intent.slots is None
            else frozenset(map(self.slot_index.__getitem__, intent.slots))
            for intent in self.intents
        ]

    @cached_property
    def slot_sets(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct sets of allowed slots [sets, slots], and each intent's set [1 + intents].

        "No intent" comes first in both.
        """
        rows = {allowed: row for row, allowed in enumerate(dict.fromkeys(self.intent_slots), 1)}
        masks = np.ones((1 + len(rows), len(self.slots)), bool)
        for allowed, row in rows.items():
            if allowed is not None:
                masks[row] = False
                masks[row, list(allowed)] = True
        return masks, np.array([0, *map(rows.__getitem__, self.intent_slots)])

    @cached_property
    def slot_spread(self) -> float:
        """The log of how many times more slots "no intent" allows than a typical intent does.

        Each span pays this with no intent, which would otherwise win just by having more readings.
        """
        sizes = [len(self.slots) if own is None else len(own) for own in self.intent_slots]
        sizes = [size for size in sizes if size]
        return math.log(len(self.slots) * len(sizes) / sum(sizes)) if sizes else 0.0

    def indices(self, names: Any, owner: str) -> list[int]:
        """The slots' positions. `owner` says, in an error, who named them."""
        if isinstance(names, str) or not isinstance(names, Sequence | set):
            raise SchemaError(f"{owner} must be a list of slot names, not {brief(names)}.")
        for name in names:
            if not isinstance(name, str) or name not in self.slot_index:
                raise SchemaError(
                    f"{owner} names the unknown slot {brief(name)}."
                    + (suggest(name, list(self.slot_index)) or " Add that slot, or drop the name.")
                )
        return sorted({self.slot_index[name] for name in names})

    def require_labels(self) -> "Schema":
        if not self.slots and not self.intents:
            raise SchemaError(f'There are no slots to fill. Give some, as in "slots": {EXAMPLE}.')
        return self

    def to_data(self) -> dict[str, list[dict[str, Any]]]:
        return {
            "slots": [to_record(slot) for slot in self.slots],
            "intents": [to_record(intent) for intent in self.intents],
        }

    def with_slots(self, names: Collection[str]) -> "Schema":
        """Keep only these slots, in the intents' lists too."""
        intents = (
            replace(intent, slots=intent.slots and tuple(s for s in intent.slots if s in names))
            for intent in self.intents
        )
        return Schema(tuple(slot for slot in self.slots if slot.name in names), tuple(intents))

    def overridden(self, before: "Schema", after: "Schema") -> "Schema":
        """Take `after`'s slots, and its intents, where they differ from `before`'s."""
        schema = self
        if after.slots != before.slots:
            schema = Schema(after.slots, self.with_slots(after.slot_index).intents)
        if after.intents != before.intents:
            schema = replace(schema, intents=after.intents)
        return schema.checked()

    def checked(self) -> "Schema":
        check_count(len(self.slots), "slot", limits.MAX_SLOTS)
        for kind, labels in (("slot", self.slots), ("intent", self.intents)):
            for name, count in Counter(label.name for label in labels).items():
                if count > 1:
                    raise SchemaError(
                        f"The {kind} name '{name}' is used {count} times. Rename or remove one."
                    )
        for intent in self.intents:
            self.indices(intent.slots or (), f"Intent '{intent.name}'")
        return self
