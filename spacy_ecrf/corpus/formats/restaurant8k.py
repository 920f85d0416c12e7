"""PolyAI's span-extraction JSON, which leaves out every field that is zero or empty."""

from pathlib import Path

from ..json_records import expecting, json_records
from ..records import Dataset, Mention, Utterance


def read_restaurant8k(path: Path) -> Dataset:
    dataset = Dataset()
    for origin, record in json_records(path):
        with expecting("a restaurant8k example", origin):
            spans = [(label["valueSpan"], label["slot"]) for label in record.get("labels", [])]
            utterance = Utterance(
                record["userInput"].get("text", ""),
                [
                    Mention(span.get("startIndex", 0), span["endIndex"], slot)
                    for span, slot in spans
                ],
                requested=record.get("context", {}).get("requestedSlots", []),
                origin=origin,
            )
        dataset.utterances.append(utterance)
    return dataset
