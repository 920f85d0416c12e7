"""Read delimited files as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from ..files import read_text
from ..limits import MAX_CELL_CHARS

_DELIMITERS = ",;\t|"
# With one column, a comma in a text is only a comma.
_NO_DELIMITER = "\x1f"
_LINES_ABOVE_HEADER = 50


def column_key(heading: str) -> str:
    """A heading without its letter case, padding and choice of separator."""
    return re.sub(r"[\s_-]+", "_", heading.strip().casefold())


def table_rows(
    path: Path,
    columns: Sequence[str],
    *,
    optional: Sequence[str] = (),
    quoted: bool = True,
    remedy: str = "",
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield "file:line" and the cells by `column_key`, for each row that is not blank.

    The header is a row that names any of `columns`. It also settles the delimiter.
    """
    lines = io.StringIO(read_text(path)).readlines()
    found = find_header(lines, columns)
    if found is None:
        names = " or ".join(map(repr, columns))
        raise ValueError(f"{path}:1: no header row names a column {names}. {remedy}".strip())
    header_line, delimiter, header = found
    if repeated := [name for name in (*columns, *optional) if header.count(column_key(name)) > 1]:
        raise ValueError(f"{path}:{header_line}: two columns are named {repeated[0]!r}.")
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
            # Files that were pasted together repeat their header.
            is_header = len(cells) > 1 and all(
                column_key(cell) == key for cell, key in zip(cells, header)
            )
            if not is_header and any(cell.strip() for cell in cells):
                yield f"{path}:{line}", dict.fromkeys(header, "") | dict(zip(header, cells))
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        too_long = f"a cell is over the limit of {MAX_CELL_CHARS:,} characters"
        cause = too_long if "field limit" in str(error) else error
        raise ValueError(f"{path}:{line}: broken row ({cause}). Check its quotes.") from None


def find_header(lines: list[str], columns: Sequence[str]) -> tuple[int, str, list[str]] | None:
    """The line number, delimiter and keys of the first row that names any of `columns`."""
    wanted = {column_key(column) for column in columns}
    for number, line in enumerate(lines[:_LINES_ABOVE_HEADER], 1):
        readings = [(delimiter, _headings(line, delimiter)) for delimiter in _DELIMITERS]
        if matches := [reading for reading in readings if wanted.intersection(reading[1])]:
            delimiter, header = max(matches, key=lambda reading: len(reading[1]))
            return number, delimiter if len(header) > 1 else _NO_DELIMITER, header
    return None


def _headings(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line[:MAX_CELL_CHARS]], delimiter=delimiter))
    return [column_key(cell) for cell in cells]
