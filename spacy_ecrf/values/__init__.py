"""Parsed values for typed slots. Nothing here imports spaCy or torch."""

from .context import parse_reference_time
from .parser import VALUE_TYPES, Value, ValueParser

__all__ = ["VALUE_TYPES", "Value", "ValueParser", "parse_reference_time"]
