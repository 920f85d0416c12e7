"""Parsed values for typed slots. Nothing here imports spaCy or torch."""

from .context import parse_reference_time
from .parser import PREFERENCES, VALUE_TYPES, Value, ValueParser

__all__ = ["PREFERENCES", "VALUE_TYPES", "Value", "ValueParser", "parse_reference_time"]
