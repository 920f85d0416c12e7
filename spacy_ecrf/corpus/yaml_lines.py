"""Read YAML with every scalar as text that knows its line."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from ..files import read_text
from ..limits import check_yaml


class Located(str):
    """A scalar. Reading all as text keeps an intent named "yes" from turning into True."""

    line: int


class _Loader(yaml.CBaseLoader):
    def construct_scalar(self, node: Any) -> Located:
        scalar = Located(node.value)
        # The text of a block starts on the line after its "|".
        scalar.line = node.start_mark.line + (2 if node.style in ("|", ">") else 1)
        return scalar

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Hashable, Any]:
        # PyYAML would keep the last of two equal keys, and lose the first without a word.
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(
                    problem="a key must be text", problem_mark=key.start_mark
                )
            if key.value in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"the key {key.value!r:.80} is repeated", problem_mark=key.start_mark
                )
            seen.add(key.value)
        return super().construct_mapping(node, deep)


def yaml_documents(path: Path) -> list[Any]:
    text = read_text(path)
    try:
        check_yaml(text)
        return [document for document in yaml.load_all(text, _Loader) if document]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ValueError(f"{path}:{line}: broken YAML: {error.problem}.") from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise ValueError(f"{path}:{line}: broken YAML: {error.reason}.") from None
