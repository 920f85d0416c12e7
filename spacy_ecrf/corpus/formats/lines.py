"""Plain text: an utterance on each line, with `[value](slot)` markup."""

from pathlib import Path

from ...files import read_text
from ..markup import add_marked_text
from ..records import Dataset


def read_lines(path: Path) -> Dataset:
    dataset = Dataset()
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            add_marked_text(dataset, line.strip(), f"{path}:{number}")
    return dataset
