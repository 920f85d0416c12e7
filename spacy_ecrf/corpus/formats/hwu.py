"""HWU64: semicolon-separated rows with `[slot : value]` markup."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..chunks import chunked_utterance
from ..json_records import expecting
from ..records import Dataset
from ..tables import table_rows

_MARKUP = re.compile(r"\[(\w+) : ([^\]]+)\]")


def read_hwu(path: Path) -> Dataset:
    dataset = Dataset()
    for origin, row in table_rows(path, ["answer_annotation"]):
        utterance = chunked_utterance(_chunks(row["answer_annotation"]), origin)
        with expecting("an HWU64 row", origin):
            utterance.domain = row["scenario"]
            utterance.intents = [f"{row['scenario']}_{row['intent']}"]
        dataset.utterances.append(utterance)
    return dataset


def _chunks(marked: str) -> Iterator[tuple[str, str | None]]:
    position = 0
    for match in _MARKUP.finditer(marked):
        yield marked[position : match.start()], None
        yield match[2], match[1]
        position = match.end()
    yield marked[position:], None
