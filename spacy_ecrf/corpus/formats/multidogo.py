"""MultiDoGO: tab-separated rows with a bare label for each space-separated token."""

from pathlib import Path

from ..bio import tagged_utterance
from ..json_records import expecting
from ..records import Dataset
from ..tables import table_rows


def read_multidogo(path: Path) -> Dataset:
    dataset = Dataset()
    for origin, row in table_rows(path, ["slot_labels"]):
        with expecting("a MultiDoGO row", origin):
            tags = [tag if tag == "O" else f"I-{tag}" for tag in row["slot_labels"].split(" ")]
            # Labels count the empty tokens between double spaces too.
            utterance = tagged_utterance(row["utterance"].split(" "), tags, origin)
            utterance.intents = row["intent"].split("<div>")
        utterance.domain = path.parent.name
        dataset.utterances.append(utterance)
    return dataset
