"""CoNLL: a token on each line, its tag in the last column, a blank line after each text."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ...files import read_text
from ..bio import TAG, check_tag, tagged_utterance
from ..records import Dataset

_INTENT_COMMENT = re.compile(r"#\s*intent\s*[=:]\s*(.+)", re.IGNORECASE)


class _Text(NamedTuple):
    rows: list[list[str]]
    intents: list[str] | None
    origin: str


def read_conll(path: Path) -> Dataset:
    texts = [text for block in _blocks(path) if (text := _text(path, block)).rows]
    # Alone, "1 NUM B-size" could be the first token or the token "1". The other texts tell.
    mostly_numbered = 2 * sum(_is_numbered(text.rows) for text in texts) > len(texts)
    dataset = Dataset()
    for rows, intents, origin in texts:
        column = int(_is_numbered(rows) and (mostly_numbered or len(rows) > 1))
        rows = [cells for cells in rows if cells[column]]
        tokens, tags = [cells[column] for cells in rows], [cells[-1] for cells in rows]
        dataset.utterances.append(utterance := tagged_utterance(tokens, tags, origin))
        utterance.intents = intents
    return dataset


def _blocks(path: Path) -> Iterator[list[tuple[int, str]]]:
    lines = enumerate((line.strip() for line in read_text(path).split("\n")), 1)
    for has_text, block in groupby(lines, key=lambda numbered: bool(numbered[1])):
        if has_text:
            yield list(block)


def _text(path: Path, block: list[tuple[int, str]]) -> _Text:
    rows, intents = [], None
    for number, line in block:
        cells = [cell.strip() for cell in line.split("\t" if "\t" in line else None)]
        # A hashtag is a token like any other, so "#" alone does not make a comment.
        if line.startswith("#") and (" = " in line or not TAG.fullmatch(cells[-1])):
            if comment := _INTENT_COMMENT.match(line):
                intents = [comment[1]]
        elif cells[0] != "-DOCSTART-":
            if len(cells) < 2:
                raise ValueError(
                    f"{path}:{number}: expected a token and a tag, found {line!r:.80}."
                )
            check_tag(cells[-1], f"{path}:{number}")
            rows.append(cells)
    return _Text(rows, intents, f"{path}:{block[0][0]}")


def _is_numbered(rows: list[list[str]]) -> bool:
    counts_from_start = rows[0][0].lstrip("0") in ("", "1")
    return counts_from_start and all(len(cells) > 2 and cells[0].isdigit() for cells in rows)
