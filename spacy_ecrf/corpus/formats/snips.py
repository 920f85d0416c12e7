"""Snips JSON: the benchmark's `{intent: [utterance]}`, and the datasets of Snips NLU."""

from pathlib import Path
from typing import Any

from ..chunks import chunked_utterance
from ..json_records import expecting, json_records, typed
from ..records import Dataset


def read_snips(path: Path) -> Dataset:
    dataset = Dataset()
    # Snips wrote emoji as pairs of surrogates, which strict UTF-8 forbids.
    for origin, record in json_records(path, errors="surrogatepass"):
        with expecting("Snips intents", origin):
            if "intents" in record:
                examples = {name: body["utterances"] for name, body in record["intents"].items()}
            else:
                examples = record
            for intent, entries in examples.items():
                _add_intent(dataset, intent, entries, path)
            if "entities" in record:
                dataset.slots += _slots(examples, record["entities"])
    return dataset


def _add_intent(dataset: Dataset, intent: str, entries: list[Any], path: Path) -> None:
    for number, entry in enumerate(entries, 1):
        origin = f"{path}, utterance {number} of {intent}"
        with expecting("a Snips utterance", origin):
            chunks = [(_join_surrogates(chunk["text"]), _label(chunk)) for chunk in entry["data"]]
        utterance = chunked_utterance(chunks, origin)
        utterance.intents, utterance.domain = [intent], intent
        dataset.utterances.append(utterance)


def _label(chunk: dict[str, str]) -> str | None:
    return chunk.get("slot_name") or chunk.get("entity")


def _join_surrogates(text: str) -> str:
    return typed(text, str).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _slots(examples: dict[str, Any], entities: dict[str, Any]) -> list[dict[str, Any]]:
    entity_of_slot = {
        _label(chunk): entities.get(chunk.get("entity"), {})
        for entries in examples.values()
        for entry in entries
        for chunk in entry["data"]
        if _label(chunk)
    }
    slots = []
    for name, entity in entity_of_slot.items():
        slot: dict[str, Any] = {"name": name}
        if entries := [_entry(entry, entity) for entry in entity.get("data", [])]:
            # Only an entity that Snips would not extend is a closed list.
            slot["examples" if entity.get("automatically_extensible", True) else "values"] = entries
        slots.append(slot)
    return slots


def _entry(entry: dict[str, Any], entity: dict[str, Any]) -> str | dict[str, Any]:
    value = _join_surrogates(entry["value"])
    if entry.get("synonyms") and entity.get("use_synonyms", True):
        synonyms = [_join_surrogates(form) for form in typed(entry["synonyms"], list)]
        return {"value": value, "synonyms": synonyms}
    return value
