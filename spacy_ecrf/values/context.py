"""What a span's value depends on, besides its words."""

from datetime import datetime
from typing import NamedTuple

from .locales import Conventions


class Context(NamedTuple):
    conventions: Conventions
    reference: datetime
    direction: int  # 1 to prefer the future, -1 the past
    language: str


def parse_reference_time(value: str | datetime | None) -> datetime:
    """Read an ISO 8601 reference time. None is now, in the machine's zone."""
    if value is None:
        return datetime.now().astimezone()
    if isinstance(value, datetime):
        return value
    try:
        return datetime.fromisoformat(value)
    except (TypeError, ValueError):
        raise ValueError(
            f"Bad reference time {value!r:.80}: use ISO 8601, such as '2027-01-02T09:30:00+01:00'."
        ) from None
