"""Draft a schema from a dataset, for its owner to edit."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from ..schema import Schema, SchemaError, name_to_words, normalize, read_schema_file
from .records import Dataset, Utterance

_EXAMPLES_FROM_DATA = 3
_TEXTS_PER_INTENT = 5
_LONGEST_EXAMPLE_TEXT = 100

Record = dict[str, Any]


def draft_schema(dataset: Dataset, training: list[Utterance], edited: Schema | None) -> Schema:
    """A record for everything that the dataset declares or uses, after those of `edited`.

    Slots without examples get their commonest values in `training`, and intents a few of its
    texts. Dev data must stay unseen.
    """
    labels = (label for item in dataset.utterances for _, _, label in item.mentions)
    slots = _merged([*dataset.slots, *({"name": label} for label in dict.fromkeys(labels))])
    values = _value_counts(training)
    for name, slot in slots.items():
        if "values" in slot:
            slot["values"] = _distinct(slot["values"])
            continue
        entries = _distinct(slot.get("examples", []))
        commonest = [value for value, _ in values[name].most_common(2 * _EXAMPLES_FROM_DATA)]
        slot["examples"] = _distinct(entries + commonest)[: max(len(entries), _EXAMPLES_FROM_DATA)]
    intents = _merged([*dataset.intents, *({"name": name} for name in dataset.intent_names())])
    for name, texts in _short_texts(training).items():
        spread = texts[:: max(1, len(texts) // _TEXTS_PER_INTENT)]
        intents[name].setdefault("examples", spread[:_TEXTS_PER_INTENT])

    kept = edited.to_data() if edited else {}
    data = {}
    for key, drafted in (("slots", slots), ("intents", intents)):
        records = kept.get(key) or []
        names = {record["name"] for record in records}
        data[key] = [*records, *(record for name, record in drafted.items() if name not in names)]
    return Schema.parse(data)


def lost_descriptions(path: Path, drafted: Schema) -> list[str]:
    """The labels whose descriptions someone wrote in the file that `drafted` would replace."""
    try:
        earlier = read_schema_file(path, Schema.parse) if path.exists() else Schema()
    except SchemaError as error:
        raise SchemaError(f"{error}\nThat file would be replaced. Correct or delete it.") from None
    kept = {(label.name, label.description) for label in drafted.labels}
    return [
        label.name
        for label in earlier.labels
        if label.description != name_to_words(label.name)
        and (label.name, label.description) not in kept
    ]


def schema_text(schema: Schema, *, as_json: bool) -> str:
    if as_json:
        return json.dumps(schema.to_data(), ensure_ascii=False, indent=2) + "\n"
    return yaml.dump(schema.to_data(), Dumper=_Dumper, allow_unicode=True, sort_keys=False)


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        # YAML versions disagree on whether "1e3" and "08" are numbers.
        needs_quotes = tag.endswith(":str") and not value[:1].isalpha()
        return super().represent_scalar(tag, value, "'" if needs_quotes else style)


def _merged(records: Iterable[Record]) -> dict[str, Record]:
    """One record for each name. Readers add a further record for each synonym or table."""
    merged: dict[str, Record] = {}
    for record in records:
        fields = merged.setdefault(record["name"], {})
        for key, value in record.items():
            if key == "examples":
                fields.setdefault(key, []).extend(value)
            else:
                fields.setdefault(key, value)
    return merged


def _value_counts(utterances: list[Utterance]) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for utterance in utterances:
        for start, end, label in utterance.mentions:
            counts[label][utterance.text[start:end]] += 1
    return counts


def _short_texts(utterances: list[Utterance]) -> dict[str, list[str]]:
    """For each intent, the distinct texts that have no other."""
    texts: dict[str, dict[str, str]] = defaultdict(dict)
    for utterance in utterances:
        text = " ".join(utterance.text.split())
        if utterance.intents and len(utterance.intents) == 1 and len(text) <= _LONGEST_EXAMPLE_TEXT:
            texts[utterance.intents[0]].setdefault(normalize(text), text)
    return {name: list(filter(None, own.values())) for name, own in texts.items()}


def _distinct(entries: list[str | Record]) -> list[str | Record]:
    """Entries in which each form, ignoring case, appears once and so has one canonical value."""
    synonyms: dict[str, list[str]] = {}
    canonical: dict[str, str] = {}
    # Entries with synonyms go first, so that a bare "NYC" does not become a value of its own.
    for entry in sorted(entries, key=lambda entry: isinstance(entry, str)):
        record: Record = {"value": entry, "synonyms": []} if isinstance(entry, str) else entry
        if not record["value"].strip():
            continue
        value = canonical.setdefault(normalize(record["value"]), record["value"])
        forms = synonyms.setdefault(value, [])
        for form in record["synonyms"]:
            if form.strip() and normalize(form) not in canonical:
                canonical[normalize(form)] = value
                forms.append(form)
    return [{"value": v, "synonyms": forms} if forms else v for v, forms in synonyms.items()]
