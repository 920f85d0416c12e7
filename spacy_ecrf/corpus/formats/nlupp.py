"""NLU++: folds of examples in a folder for each domain, and an `ontology.json` above them."""

from pathlib import Path

from ..json_records import expecting, json_records
from ..records import Dataset, Mention, Utterance


def read_nlupp_fold(path: Path) -> Dataset:
    dataset = Dataset()
    for origin, record in json_records(path):
        with expecting("an NLU++ example", origin):
            slots = record.get("slots", {})
            utterance = Utterance(
                record["text"],
                [Mention(slot["span"][0], slot["span"][1], name) for name, slot in slots.items()],
                intents=record.get("intents", []),
                domain=path.parent.name,
                origin=origin,
            )
        dataset.utterances.append(utterance)
    return dataset


def read_nlupp_ontology(path: Path) -> Dataset:
    dataset = Dataset()
    for origin, ontology in json_records(path):
        with expecting("the NLU++ ontology", origin):
            for key, records in (("slots", dataset.slots), ("intents", dataset.intents)):
                for name, entry in ontology[key].items():
                    records.append({"name": name, "description": entry["description"]})
    return dataset
