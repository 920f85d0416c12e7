"""Read JSON and JSONL files record by record, knowing the line that each starts on."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from ..files import read_text
from ..schema import StrictDecoder, brief

_SPACE = re.compile(r"\s*")
_DECODER = StrictDecoder()

_KINDS = {list: "a list", dict: "a mapping", str: "a string", bool: "true or false"}

Kind = TypeVar("Kind", list, dict, str, bool)


def json_records(path: Path, errors: str = "strict") -> Iterator[tuple[str, Any]]:
    """Yield "file:line" and the record, for each item of an array or each top-level object.

    Only one record is parsed at a time: a whole export takes ten times its size as objects.
    """
    text = read_text(path, errors)
    line, counted = 1, 0
    try:
        for position, record in _scan(text):
            line += text.count("\n", counted, position)
            counted = position
            yield f"{path}:{line}", record
    except json.JSONDecodeError as error:
        raise ValueError(
            f"{path}:{error.lineno}: broken JSON at column {error.colno}: "
            f"{error.msg.removesuffix(' at').removesuffix(' starting').rstrip('.')}."
        ) from None


@contextmanager
def expecting(shape: str, origin: str) -> Iterator[None]:
    """Report a record that lacks a field, or has one of the wrong type, with its place."""
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{origin}: expected {shape}, but {error} is missing.") from None
    except (AttributeError, IndexError, TypeError) as error:
        raise ValueError(f"{origin}: expected {shape}, but its shape differs: {error}.") from None


def typed(value: Any, kind: type[Kind]) -> Kind:
    """Inside `expecting`. Unchecked, a string would pass for a list of its letters."""
    if not isinstance(value, kind):
        raise TypeError(f"{brief(value)} is not {_KINDS[kind]}")
    return value


def _decode(text: str, position: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, position)
    except json.JSONDecodeError:
        raise
    except ValueError as error:  # Too deep, a repeated key, or a number with thousands of digits.
        raise json.JSONDecodeError(str(error), text, position) from None


def _scan(text: str) -> Iterator[tuple[int, Any]]:
    position = _skip_space(text, 0)
    if text.startswith("[", position):
        yield from _scan_array(text, position)
        return
    while position < len(text):
        try:
            record, end = _decode(text, position)
        except json.JSONDecodeError as error:
            # An unclosed JSONL record is only noticed on the next line: blame its own.
            line_end = text.find("\n", position)
            if text.startswith("{", _skip_space(text, line_end)) and 0 < line_end < error.pos:
                raise json.JSONDecodeError("The record is not closed", text, line_end) from None
            raise
        yield position, record
        position = _skip_space(text, end)


def _scan_array(text: str, opening: int) -> Iterator[tuple[int, Any]]:
    position = _skip_space(text, opening + 1)
    while not text.startswith("]", position):
        record, end = _decode(text, position)
        yield position, record
        position = _skip_space(text, end)
        if text.startswith(",", position):
            position = _skip_space(text, position + 1)
        elif not text.startswith("]", position):
            raise json.JSONDecodeError("Expecting ',' or ']'", text, position)
    if (rest := _skip_space(text, position + 1)) < len(text):
        raise json.JSONDecodeError("Extra data", text, rest)


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position
