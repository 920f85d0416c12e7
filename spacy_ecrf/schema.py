"""Slots and intents: what users describe, checked and made immutable."""

import difflib
import json
import math
import re
import reprlib
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from . import limits
from .files import read_text
from .values import VALUE_TYPES

_EXAMPLE = '[{"name": "origin", "description": "city of departure"}]'
_SURROGATE = re.compile("[\ud800-\udfff]")
_BRIEF = reprlib.Repr()
_BRIEF.maxlevel, _BRIEF.maxstring, _BRIEF.maxother = 3, 80, 80

Parsed = TypeVar("Parsed")


class SchemaError(ValueError):
    pass


class Entry(NamedTuple):
    value: str
    synonyms: tuple[str, ...] = ()


def brief(data: Any) -> str:
    """A short repr for messages, which is quick however large or deep the data is."""
    return _BRIEF.repr(data)[:120]


def flaw_in(text: str, limit: float = math.inf) -> str | None:
    """Why a string cannot be used, as the end of a sentence."""
    if len(text) > limit:
        return f"is over the limit of {limit:,} characters"
    return "holds half of an emoji" if not text.isascii() and _SURROGATE.search(text) else None


def normalize(text: str) -> str:
    """The form in which texts are compared with listed values."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("’", "'")
    return " ".join(text.casefold().split())


@dataclass(frozen=True)
class Slot:
    name: str
    description: str
    examples: tuple[Entry, ...] = ()
    values: tuple[Entry, ...] = ()
    pattern: str | None = None
    multiple: bool = True
    type: str | None = None
    prefer: str = "future"

    @property
    def is_bound(self) -> bool:
        """Whether only certain spans may fill it."""
        return bool(self.values) or self.pattern is not None

    @cached_property
    def canonical(self) -> dict[str, str]:
        """From each normalised value or synonym to its value."""
        table: dict[str, str] = {}
        for value, synonyms in self.values + self.examples:
            for form in (value, *synonyms):
                known = table.setdefault(normalize(form), value)
                if known is not value and normalize(known) != normalize(value):
                    raise SchemaError(
                        f"Slot '{self.name}': '{form}' stands for both '{known}' and '{value}'. "
                        "Keep it under one of them."
                    )
        return table


@dataclass(frozen=True)
class Intent:
    name: str
    description: str
    examples: tuple[Entry, ...] = ()
    # None allows every slot.
    slots: tuple[str, ...] | None = None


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
                _check_keys("The schema", data, ["slots", "intents"])
            data = {"slots": data}
        slots = _records(data.get("slots"), "slot", limits.MAX_SLOTS)
        intents = _records(data.get("intents"), "intent", limits.MAX_INTENTS)
        _check_list_sizes(slots + intents)
        return cls(tuple(map(_slot, slots)), tuple(map(_intent, intents))).checked()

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
                    + (_suggest(name, list(self.slot_index)) or " Add that slot, or drop the name.")
                )
        return sorted({self.slot_index[name] for name in names})

    def require_labels(self) -> "Schema":
        if not self.slots and not self.intents:
            raise SchemaError(f'There are no slots to fill. Give some, as in "slots": {_EXAMPLE}.')
        return self

    def to_data(self) -> dict[str, list[dict[str, Any]]]:
        return {
            "slots": [_to_record(slot) for slot in self.slots],
            "intents": [_to_record(intent) for intent in self.intents],
        }

    def with_slots(self, names: Collection[str]) -> "Schema":
        """Keep only these slots, in the intents' lists too."""
        intents = (
            replace(intent, slots=intent.slots and tuple(s for s in intent.slots if s in names))
            for intent in self.intents
        )
        return Schema(tuple(slot for slot in self.slots if slot.name in names), tuple(intents))

    def overridden(self, before: "Schema", after: "Schema") -> "Schema":
        """Take `after`'s slots, and its intents, where it has some that differ from `before`'s."""
        if after == Schema():
            return self
        schema = self
        if after.slots != before.slots:
            schema = Schema(after.slots, self.with_slots(after.slot_index).intents)
        if after.intents != before.intents:
            schema = replace(schema, intents=after.intents)
        return schema.checked()

    def checked(self) -> "Schema":
        _check_count(len(self.slots), "slot", limits.MAX_SLOTS)
        for kind, labels in (("slot", self.slots), ("intent", self.intents)):
            for name, count in Counter(label.name for label in labels).items():
                if count > 1:
                    raise SchemaError(
                        f"The {kind} name '{name}' is used {count} times. Rename or remove one."
                    )
        for intent in self.intents:
            self.indices(intent.slots or (), f"Intent '{intent.name}'")
        return self


def read_schema(path: Path | str) -> Schema:
    return read_schema_file(path, lambda data: Schema.parse(data).require_labels())


def read_schema_file(path: Path | str, parse: Callable[[Any], Parsed]) -> Parsed:
    """Read a JSON or YAML file, and name it in any error."""
    import srsly
    import yaml

    path = Path(path)
    text = read_text(path)
    try:
        if path.suffix.lower() == ".json":
            return parse(json.loads(text, cls=StrictDecoder))
        limits.check_yaml(text)
        return parse(srsly.yaml_loads(text))
    except (ValueError, yaml.YAMLError) as error:
        raise SchemaError(f"{path}: {error}") from None


class StrictDecoder(limits.BoundedDecoder):
    """Also refuses a repeated key, whose first value would be lost without a word."""

    def __init__(self, **options: Any) -> None:
        super().__init__(object_pairs_hook=_unique, **options)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(data := dict(pairs)) < len(pairs):
        ((key, count),) = Counter(key for key, _ in pairs).most_common(1)
        raise SchemaError(f"The key {brief(key)} is used {count} times. Rename or remove one.")
    return data


def name_to_words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return re.sub(r"[\s_.:/-]+", " ", spaced).strip().lower() or name


def _records(data: Any, kind: str, limit: int) -> list[Mapping[str, Any]]:
    if data is None:
        return []
    if isinstance(data, Mapping):
        for name, description in data.items():
            if not isinstance(description, str | None):
                raise SchemaError(
                    f"The {kind} {brief(name)}: the short form takes only a description. "
                    f"For more fields, write a list of records, as in {_EXAMPLE}."
                )
        data = [{"name": name, "description": text} for name, text in data.items()]
    if not isinstance(data, list | tuple):
        raise SchemaError(f"The {kind}s must be a list, as in {_EXAMPLE}, not {brief(data)}.")
    _check_count(len(data), kind, limit)
    records = [{"name": record} if isinstance(record, str) else record for record in data]
    for number, record in enumerate(records, 1):
        name = record.get("name") if isinstance(record, Mapping) else None
        if not isinstance(name, str) or not name.strip():
            if isinstance(record, Mapping) and name is None:
                _check_keys(f"{kind.title()} {number}", record, _field_names(kind))
            raise SchemaError(
                f"{kind.title()} {number} ({brief(record)}) needs a 'name' that is a string, "
                f"as in {_EXAMPLE}."
            )
        if flaw := flaw_in(name, limits.MAX_NAME_CHARS):
            raise SchemaError(f"{kind.title()} {number}: the name {brief(name)} {flaw}.")
    return records


def _check_count(count: int, kind: str, limit: int) -> None:
    if count > limit:
        raise SchemaError(f"There are {count:,} {kind}s; the limit is {limit:,}.")


def _field_names(kind: str) -> list[str]:
    return [field.name for field in fields(Slot if kind == "slot" else Intent)]


def _check_list_sizes(records: list[Mapping[str, Any]]) -> None:
    total = 0
    for record in records:
        for entries in (record.get("examples"), record.get("values")):
            for entry in entries if isinstance(entries, list | tuple) else ():
                synonyms = entry.get("synonyms") if isinstance(entry, dict) else None
                total += 1 + (len(synonyms) if isinstance(synonyms, (list, tuple)) else 0)
        if total > limits.MAX_LIST_ENTRIES:
            raise SchemaError(
                f"With '{record['name']}', the schema lists {total:,} examples, values and "
                f"synonyms; the limit is {limits.MAX_LIST_ENTRIES:,}."
            )


def _suggest(name: Any, known: list[str]) -> str:
    close = difflib.get_close_matches(name.lower(), known, n=1) if isinstance(name, str) else []
    return f" Did you mean '{close[0]}'?" if close else ""


def _check_keys(owner: str, record: Mapping[str, Any], known: list[str]) -> None:
    for key in record:
        if key not in known:
            raise SchemaError(
                f"{owner} has the unknown field {brief(key)}.{_suggest(key, known)} "
                f"The fields are: {', '.join(known)}."
            )


def _common_fields(kind: str, record: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    owner = f"{kind.title()} '{record['name']}'"
    _check_keys(owner, record, _field_names(kind))
    given = {key: value for key, value in record.items() if value is not None}
    description = given.get("description", "")
    if not isinstance(description, str):
        raise SchemaError(f"{owner}: 'description' must be a string, not {brief(description)}.")
    given["description"] = description if description.strip() else name_to_words(record["name"])
    if flaw := flaw_in(given["description"], limits.MAX_DESCRIPTION_CHARS):
        raise SchemaError(f"{owner}: the description {flaw}. A few words work best.")
    for key in given.keys() & {"examples", "values"}:
        given[key] = _entries(f"{owner}: '{key}'", given[key])
    return owner, given


def _slot(record: Mapping[str, Any]) -> Slot:
    owner, given = _common_fields("slot", record)
    if given.get("values") == ():
        raise SchemaError(f"{owner}: 'values' is empty, so nothing could fill it. List or drop it.")
    slot = Slot(**given)
    if not isinstance(slot.multiple, bool):
        raise SchemaError(f"{owner}: 'multiple' must be true or false, not {brief(slot.multiple)}.")
    for key, options in (("type", VALUE_TYPES), ("prefer", ("future", "past"))):
        if key in given and given[key] not in options:
            raise SchemaError(
                f"{owner}: '{key}' must be one of {', '.join(options)}, not {brief(given[key])}."
            )
    if slot.pattern is not None:
        if not isinstance(slot.pattern, str) or not slot.pattern:
            raise SchemaError(f"{owner}: 'pattern' must be a non-empty string. Fill or drop it.")
        try:
            re.compile(slot.pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise SchemaError(
                f"{owner}: the pattern {brief(slot.pattern)} is not a regular expression "
                f"({error}). Correct it, or escape special characters with a backslash."
            ) from None
    slot.canonical  # noqa: B018 - building the table finds contradictions
    return slot


def _intent(record: Mapping[str, Any]) -> Intent:
    owner, given = _common_fields("intent", record)
    if "slots" in given:
        if not isinstance(given["slots"], list | tuple):
            raise SchemaError(f"{owner}: 'slots' must be a list of slot names.")
        given["slots"] = tuple(given["slots"])
    return Intent(**given)


def _entries(owner: str, entries: Any) -> tuple[Entry, ...]:
    if not isinstance(entries, list | tuple):
        raise SchemaError(f"{owner} must be a list, as in [{brief(entries)}].")
    return tuple(_entry(owner, entry) for entry in entries)


def _entry(owner: str, entry: Any) -> Entry:
    if not isinstance(entry, Mapping):
        return Entry(_form(owner, entry))
    _check_keys(owner, entry, ["value", "synonyms"])
    synonyms = entry.get("synonyms") or ()
    if not isinstance(synonyms, list | tuple):
        raise SchemaError(f"{owner}: 'synonyms' must be a list, as in [{brief(synonyms)}].")
    return Entry(_form(owner, entry.get("value")), tuple(_form(owner, form) for form in synonyms))


def _form(owner: str, form: Any) -> str:
    # YAML reads 007 as 7 and 1.10 as 1.1, so a number cannot be turned back into what was typed.
    if not isinstance(form, str) or not form.strip():
        raise SchemaError(
            f"{owner} holds {brief(form)}. Each entry must be a non-empty string "
            '(put quotes round numbers) or {"value": ..., "synonyms": [...]}.'
        )
    if flaw := flaw_in(form):
        raise SchemaError(f"{owner}: {brief(form)} {flaw}.")
    return form


def _to_record(label: Slot | Intent) -> dict[str, Any]:
    record = {}
    for field in fields(label):
        value = getattr(label, field.name)
        if field.default is MISSING or value != field.default:
            record[field.name] = list(map(_to_item, value)) if isinstance(value, tuple) else value
    return record


def _to_item(item: Entry | str) -> Any:
    if isinstance(item, str):
        return item
    return {"value": item.value, "synonyms": list(item.synonyms)} if item.synonyms else item.value
