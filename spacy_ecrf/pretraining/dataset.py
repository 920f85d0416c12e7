"""The prepared pretraining data: tokenized domains, stored as compressed JSON."""

import json
import lzma
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..matching import Text


class Row(NamedTuple):
    # Words, each with its trailing space, joined by tabs: far smaller in memory than lists.
    tokens: str
    spans: list[tuple[int, int, str]]
    intents: list[str] | None
    requested: list[str]

    @property
    def text(self) -> Text:
        tokens = self.tokens.split("\t")
        return Text([t.rstrip(" ") for t in tokens], [" " * t.endswith(" ") for t in tokens])


@dataclass
class PreparedDomain:
    corpus: str
    name: str
    # From each name to its descriptions. The first is the one used in validation.
    slots: dict[str, list[str]]
    intents: dict[str, list[str]]
    intent_slots: dict[str, list[str]]
    rows: list[Row]
    role_groups: list[list[str]] = field(default_factory=list)
    # Whether each text by itself shows its intent.
    clear_intents: bool = True


def write_domains(domains: list[PreparedDomain], path: Path) -> None:
    path.write_bytes(lzma.compress(json.dumps([vars(d) for d in domains]).encode(), preset=3))


def read_prepared(path: Path) -> list[PreparedDomain]:
    domains = [
        PreparedDomain(**record) for record in json.loads(lzma.decompress(path.read_bytes()))
    ]
    for domain in domains:
        domain.rows = [Row(*row) for row in domain.rows]
    return domains
