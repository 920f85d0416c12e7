"""Doccano JSONL, from its sequence labelling, relation, and intent and slot projects."""

from pathlib import Path

from ..json_records import expecting, json_records
from ..records import Dataset, Mention, Utterance

# Which of these holds the spans, and which the classes, depends on version and project type.
LABEL_FIELDS = ("label", "labels", "entities", "cats")


def read_doccano(path: Path) -> Dataset:
    dataset = Dataset()
    for origin, record in json_records(path):
        with expecting("a Doccano example", origin):
            key = "data" if "data" in record and "text" not in record else "text"
            utterance = Utterance(record[key], origin=origin)
            intents = []
            for field in LABEL_FIELDS:
                entries = record.get(field) or []
                for entry in [entries] if isinstance(entries, str) else entries[:]:
                    if isinstance(entry, str):
                        intents.append(entry)
                    elif isinstance(entry, dict):
                        span = entry["start_offset"], entry["end_offset"], entry["label"]
                        utterance.mentions.append(Mention(*span))
                    else:
                        utterance.mentions.append(Mention(*entry))
            utterance.intents = intents or None
        dataset.utterances.append(utterance)
    return dataset
