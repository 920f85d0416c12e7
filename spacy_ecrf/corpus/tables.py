"""Read delimited files as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from spacy_ecrf.files import read_text

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 50


def column_key(heading: str) -> str:
    """A heading without its letter case, padding and choice of separator."""
    return re.sub(r"[\s_-]+", "_", heading.strip().casefold())


def table_rows(
    path: Path, columns: Sequence[str], *, quoted: bool = True
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield "file:line" and the cells by `column_key`, for each row that is not blank.

    The header is a row that names any of `columns`. It also settles the delimiter.
    """
    lines = io.StringIO(read_text(path)).readlines()
    header_line, delimiter, header = _find_header(path, lines, columns)
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(lines[header_line:], delimiter=delimiter, quoting=quoting, strict=True)
    line = header_line + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise ValueError(
                    f"{path}:{line}: {len(cells)} cells under {len(header)} headings. "
                    f"Put double quotes around a text that holds {delimiter!r}."
                )
            if any(cell.strip() for cell in cells):
                yield f"{path}:{line}", dict.fromkeys(header, "") | dict(zip(header, cells))
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{path}:{line}: broken row ({error}). Check its quotes.") from None


def _find_header(
    path: Path, lines: list[str], columns: Sequence[str]
) -> tuple[int, str, list[str]]:
    wanted = {column_key(column) for column in columns}
    for number, line in enumerate(lines[:_LINES_ABOVE_HEADER], 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter))
            header = [column_key(cell) for cell in cells]
            if wanted.intersection(header):
                return number, delimiter, header
    raise ValueError(f"{path}:1: no header row names a column {' or '.join(map(repr, columns))}.")
