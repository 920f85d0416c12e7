"""Between labels and the records that users write, with a message for each fault."""

import difflib
import math
import re
import reprlib
from collections.abc import Mapping
from dataclasses import MISSING, fields
from typing import Any

from .. import limits
from ..values import PREFERENCES, VALUE_TYPES
from .labels import Entry, Intent, SchemaError, Slot, name_to_words

EXAMPLE = '[{"name": "origin", "description": "city of departure"}]'
_SURROGATE = re.compile("[\ud800-\udfff]")
_BRIEF = reprlib.Repr()
_BRIEF.maxlevel, _BRIEF.maxstring, _BRIEF.maxother = 3, 80, 80


def brief(data: Any) -> str:
    """A short repr for messages, which is quick however large or deep the data is."""
    return _BRIEF.repr(data)[:120]


def flaw_in(text: str, limit: float = math.inf) -> str | None:
    """Why a string cannot be used, as the end of a sentence."""
    if len(text) > limit:
        return f"is over the limit of {limit:,} characters"
    return "holds half of an emoji" if not text.isascii() and _SURROGATE.search(text) else None


def checked_records(data: Any, kind: str, limit: int) -> list[Mapping[str, Any]]:
    if data is None:
        return []
    if isinstance(data, Mapping):
        for name, description in data.items():
            if not isinstance(description, str | None):
                raise SchemaError(
                    f"The {kind} {brief(name)}: the short form takes only a description. "
                    f"For more fields, write a list of records, as in {EXAMPLE}."
                )
        data = [{"name": name, "description": text} for name, text in data.items()]
    if not isinstance(data, list | tuple):
        raise SchemaError(f"The {kind}s must be a list, as in {EXAMPLE}, not {brief(data)}.")
    check_count(len(data), kind, limit)
    records = [{"name": record} if isinstance(record, str) else record for record in data]
    for number, record in enumerate(records, 1):
        name = record.get("name") if isinstance(record, Mapping) else None
        if not isinstance(name, str) or not name.strip():
            if isinstance(record, Mapping) and name is None:
                check_keys(f"{kind.title()} {number}", record, _field_names(kind))
            raise SchemaError(
                f"{kind.title()} {number} ({brief(record)}) needs a 'name' that is a string, "
                f"as in {EXAMPLE}."
            )
        if flaw := flaw_in(name, limits.MAX_NAME_CHARS):
            raise SchemaError(f"{kind.title()} {number}: the name {brief(name)} {flaw}.")
    return records


def check_count(count: int, kind: str, limit: int) -> None:
    if count > limit:
        raise SchemaError(f"There are {count:,} {kind}s; the limit is {limit:,}.")


def _field_names(kind: str) -> list[str]:
    return [field.name for field in fields(Slot if kind == "slot" else Intent)]


def check_list_sizes(records: list[Mapping[str, Any]]) -> None:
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


def suggest(name: Any, known: list[str]) -> str:
    close = difflib.get_close_matches(name.lower(), known, n=1) if isinstance(name, str) else []
    return f" Did you mean '{close[0]}'?" if close else ""


def check_keys(owner: str, record: Mapping[str, Any], known: list[str]) -> None:
    for key in record:
        if key not in known:
            raise SchemaError(
                f"{owner} has the unknown field {brief(key)}.{suggest(key, known)} "
                f"The fields are: {', '.join(known)}."
            )


def _common_fields(kind: str, record: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    owner = f"{kind.title()} '{record['name']}'"
    check_keys(owner, record, _field_names(kind))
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


def to_slot(record: Mapping[str, Any]) -> Slot:
    owner, given = _common_fields("slot", record)
    if given.get("values") == ():
        raise SchemaError(f"{owner}: 'values' is empty, so nothing could fill it. List or drop it.")
    slot = Slot(**given)
    if not isinstance(slot.multiple, bool):
        raise SchemaError(f"{owner}: 'multiple' must be true or false, not {brief(slot.multiple)}.")
    for key, options in (("type", VALUE_TYPES), ("prefer", PREFERENCES)):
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


def to_intent(record: Mapping[str, Any]) -> Intent:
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
    check_keys(owner, entry, ["value", "synonyms"])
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


def to_record(label: Slot | Intent) -> dict[str, Any]:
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
