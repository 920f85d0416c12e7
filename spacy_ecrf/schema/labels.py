"""One slot or intent, made immutable."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple


class SchemaError(ValueError):
    pass


class Entry(NamedTuple):
    value: str
    synonyms: tuple[str, ...] = ()


def normalize(text: str) -> str:
    """The form in which texts are compared with listed values."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("’", "'")
    return " ".join(text.casefold().split())


def name_to_words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return re.sub(r"[\s_.:/-]+", " ", spaced).strip().lower() or name


@dataclass(frozen=True)
class Slot:
    name: str
    description: str
    examples: tuple[Entry, ...] = ()
    values: tuple[Entry, ...] = ()
    pattern: str | None = None
    multiple: bool = True
    type: str | None = None
    prefer: str = "future"

    @property
    def is_bound(self) -> bool:
        """Whether only certain spans may fill it."""
        return bool(self.values) or self.pattern is not None

    @cached_property
    def canonical(self) -> dict[str, str]:
        """From each normalised value or synonym to its value."""
        table: dict[str, str] = {}
        for value, synonyms in self.values + self.examples:
            for form in (value, *synonyms):
                known = table.setdefault(normalize(form), value)
                if known is not value and normalize(known) != normalize(value):
                    raise SchemaError(
                        f"Slot '{self.name}': '{form}' stands for both '{known}' and '{value}'. "
                        "Keep it under one of them."
                    )
        return table

    @cached_property
    def forms(self) -> Collection[str]:
        """The normalised texts to look for. Examples must not widen a closed list."""
        return (replace(self, examples=()) if self.values and self.examples else self).canonical


@dataclass(frozen=True)
class Intent:
    name: str
    description: str
    examples: tuple[Entry, ...] = ()
    # None allows every slot.
    slots: tuple[str, ...] | None = None
