"""Schema files, in JSON or YAML."""

import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from .. import limits
from ..files import read_text
from .labels import SchemaError
from .records import brief
from .whole import Schema

Parsed = TypeVar("Parsed")


def read_schema(path: Path | str) -> Schema:
    return read_schema_file(path, lambda data: Schema.parse(data).require_labels())


def read_schema_file(path: Path | str, parse: Callable[[Any], Parsed]) -> Parsed:
    """Read a JSON or YAML file, and name it in any error."""
    import srsly
    import yaml

    path = Path(path)
    text = read_text(path)
    try:
        if path.suffix.lower() == ".json":
            return parse(json.loads(text, cls=StrictDecoder))
        limits.check_yaml(text)
        return parse(srsly.yaml_loads(text))
    except (ValueError, yaml.YAMLError) as error:
        raise SchemaError(f"{path}: {error}") from None


class StrictDecoder(limits.BoundedDecoder):
    """Also refuses a repeated key, whose first value would be lost without a word."""

    def __init__(self, **options: Any) -> None:
        super().__init__(object_pairs_hook=_unique, **options)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(data := dict(pairs)) < len(pairs):
        ((key, count),) = Counter(key for key, _ in pairs).most_common(1)
        raise SchemaError(f"The key {brief(key)} is used {count} times. Rename or remove one.")
    return data
