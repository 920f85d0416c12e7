"""What a Rasa domain says about entities, slots and intents."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ..json_records import expecting, typed
from ..markup import slot_name
from ..records import Dataset, Dropped
from ..yaml_lines import Located

_RASAS_OWN_INTENTS = {"back", "nlu_fallback", "restart", "session_start"}
# Duckling's "time" is absent: it covers both dates and times.
_TYPES_OF_DUCKLING = {"amount-of-money": "money", "duration": "duration", "number": "number"}
# Every scalar is read as text.
_NULLS: tuple[object, ...] = (None, "", "~", "null", "Null", "NULL", {})


class Domain:
    """The declarations of all of a project's files together."""

    def __init__(self) -> None:
        self._roles: dict[str, list[str]] = {}
        self._intents: list[str] = []
        self._slots: dict[str, tuple[str, dict[str, Any]]] = {}
        self._mappings: dict[str, list[tuple[str, str | None]]] = defaultdict(list)

    def read(self, document: dict[Located, Any], file: Path) -> None:
        readers: dict[str, Callable[[str, dict[str, Any], str], None]] = {
            "intents": lambda name, *_: self._intents.append(name),
            "entities": self._add_entity,
            "slots": self._add_slot,
            "forms": self._add_form,
        }
        for key, section in document.items():
            if key in readers:
                with expecting(f"the names of {key}", f"{file}:{key.line}"):
                    for name, settings in _named(section):
                        origin = f"{file}:{name.line}"
                        with expecting(f"the settings of {name!r:.80}", origin):
                            readers[key](str(name), _mapping(settings), origin)

    def declare(self, dataset: Dataset, labelled: set[str]) -> None:
        """Add the slot and intent records. `labelled` holds the labels that the examples use."""
        slots: dict[str, dict[str, Any]] = {}
        for entity, roles in self._roles.items():
            if not roles or entity in labelled:
                slots[entity] = {}
            slots |= {slot_name(entity, role): {} for role in roles}
        for name, (origin, settings) in self._slots.items():
            sources = self._sources(name)
            if not sources:
                dataset.dropped.append(Dropped("domain slot that no entity fills", origin, name))
            for entity, role in sources:
                filled = [slot_name(entity, role)] if role else self._labels_of(entity, slots)
                for label in filled:
                    _add_settings(slots.setdefault(label, {}), settings)
        # Where examples mark such an entity, its values are ones that Duckling cannot parse.
        for name in (slots.keys() & _TYPES_OF_DUCKLING.keys()) - labelled:
            slots[name]["type"] = _TYPES_OF_DUCKLING[name]
        dataset.slots[:0] = [{"name": name, **fields} for name, fields in slots.items()]

        used = {intent for item in dataset.utterances for intent in item.intents or ()}
        # A retrieval intent "faq" has its examples under "faq/opening_hours" and the like.
        placeholders = (_RASAS_OWN_INTENTS | {intent.split("/")[0] for intent in used}) - used
        dataset.intents += [{"name": name} for name in self._intents if name not in placeholders]

    def _add_entity(self, name: str, settings: dict[str, Any], origin: str) -> None:
        self._roles.setdefault(name, []).extend(_texts(settings.get("roles")))

    def _add_slot(self, name: str, settings: dict[str, Any], origin: str) -> None:
        kind = typed(settings.get("type", ""), str)
        self._slots[name] = origin, {"type": kind, "values": _texts(settings.get("values"))}
        self._add_mappings(name, settings.get("mappings"))

    def _add_form(self, name: str, settings: dict[str, Any], origin: str) -> None:
        """Rasa 2 keeps the mappings in its forms. Rasa 3 lists only the slots' names."""
        required = settings.get("required_slots", settings | {"ignored_intents": None})
        for slot, mappings in _named(required):
            self._add_mappings(str(slot), mappings)

    def _add_mappings(self, slot: str, mappings: Any) -> None:
        for item in _list(mappings):
            if typed(_mapping(item)["type"], str) == "from_entity":
                entity, role = _texts([item["entity"], item.get("role", "")])
                self._mappings[slot].append((entity, None if role in _NULLS else role))

    def _labels_of(self, entity: str, slots: dict[str, Any]) -> list[str]:
        roles = self._roles.get(entity)
        if roles and entity not in slots:
            return [slot_name(entity, role) for role in roles]
        return [entity]

    def _sources(self, slot: str) -> list[tuple[str, str | None]]:
        """The entities, with their roles, that fill a slot."""
        # Rasa 2 fills a slot from the entity of the same name, without any mapping.
        return self._mappings[slot] or ([(slot, None)] if slot in self._roles else [])


def _list(section: Any) -> list[Any]:
    return [] if section in _NULLS else typed(section, list)


def _mapping(section: Any) -> dict[str, Any]:
    return {} if section in _NULLS else typed(section, dict)


def _texts(section: Any) -> list[str]:
    return [str(typed(item, str)) for item in _list(section)]


def _named(section: Any) -> Iterator[tuple[Located, Any]]:
    """Names with their settings, from a mapping or from a list of names and mappings."""
    for entry in [section] if isinstance(section, dict) else _list(section):
        named: dict = entry if isinstance(entry, dict) else {typed(entry, str): None}
        yield from named.items()


def _add_settings(slot: dict[str, Any], settings: dict[str, Any]) -> None:
    if settings["type"] == "float":
        slot.setdefault("type", "number")
    if values := [value for value in settings["values"] if value != "__other__"]:
        slot["examples"] = slot.get("examples", []) + values
