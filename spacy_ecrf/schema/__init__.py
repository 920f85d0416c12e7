"""Slots and intents: what users describe, checked and made immutable."""

from .labels import Entry, Intent, SchemaError, Slot, name_to_words, normalize
from .reading import StrictDecoder, read_schema, read_schema_file
from .records import brief, flaw_in
from .whole import Schema

__all__ = [
    "Entry",
    "Intent",
    "Schema",
    "SchemaError",
    "Slot",
    "StrictDecoder",
    "brief",
    "flaw_in",
    "name_to_words",
    "normalize",
    "read_schema",
    "read_schema_file",
]
