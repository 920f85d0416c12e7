"""The duration type, and the offsets in "in two weeks" and "an hour ago"."""

import re
from decimal import Decimal
from typing import NamedTuple

from .context import Context
from .numbers import read_quantity

# Months and days are kept apart from seconds, since neither has a fixed length.
_MONTHS = {"YEAR": 12, "MONTH": 1}
_DAYS = {"FORTNIGHT": 14, "WEEK": 7, "DAY": 1}
_SECONDS = {"HOUR": 3600, "MINUTE": 60, "SECOND": 1}
_UNITS = [*_MONTHS, *_DAYS, *_SECONDS]

_TERM = re.compile(
    rf"(?:AND )*(?P<count>(?:\S+ )*?)(?P<unit>{'|'.join(_UNITS)}) "
    r"(?P<fraction>AND (?:A |[13] )?(?:HALF|QUARTER) $)?"
)
_STOPWATCH = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d) | HOUR )")
_UNNAMED_MINUTES = re.compile(r"(.*HOUR [0-5]?\d )")
_OFFSET = re.compile(r"(IN |AGO )?(.+?)(IN |AGO )?")


class Duration(NamedTuple):
    months: int
    days: int
    seconds: Decimal


def read_duration(symbols: str, context: Context) -> Duration | None:
    if stopwatch := _STOPWATCH.fullmatch(symbols):
        symbols = "{} HOUR {} MINUTE {} SECOND ".format(*stopwatch.groups("0"))
    elif _UNNAMED_MINUTES.fullmatch(symbols):  # "1h30"
        symbols += "MINUTE "
    months = days = seconds = Decimal(0)
    position, previous_rank = 0, -1
    while position < len(symbols):
        term = _TERM.match(symbols, position)
        if not term:
            return None
        unit = term["unit"]
        # "hour and a half" needs no count.
        count = read_quantity(term["count"] or ("1 " if term["fraction"] else ""), context)
        fraction = (
            read_quantity(term["fraction"].removeprefix("AND "), context) if term["fraction"] else 0
        )
        # Units must get smaller: "2 hours, 3 hours" is a list and not a sum.
        if count is None or fraction is None or count < 0 or _UNITS.index(unit) <= previous_rank:
            return None
        count += fraction
        months += count * _MONTHS.get(unit, 0)
        days += count * _DAYS.get(unit, 0)
        seconds += count * _SECONDS.get(unit, 0)
        position, previous_rank = term.end(), _UNITS.index(unit)
    if months % 1:
        return None
    return Duration(int(months), int(days), round(seconds + days % 1 * 86400, 6))


def read_offset(symbols: str, context: Context) -> Duration | None:
    """A duration from now, negative if it points back."""
    if "IN " not in symbols and "AGO " not in symbols:
        return None
    match = _OFFSET.fullmatch(symbols)
    if not match or len({match[1], match[3]} - {None}) != 1:
        return None
    duration = read_duration(match[2], context)
    if duration and "AGO " in (match[1], match[3]):
        return Duration(-duration.months, -duration.days, -duration.seconds)
    return duration


def parse_duration(symbols: str, context: Context) -> str | None:
    duration = read_duration(symbols, context)
    if not duration:
        return None
    years, months = divmod(duration.months, 12)
    minutes, seconds = divmod(duration.seconds, 60)
    hours, minutes = divmod(minutes, 60)
    calendar = _designate(Y=years, M=months, D=duration.days)
    clock = _designate(H=hours, M=minutes, S=seconds)
    return f"P{calendar}" if calendar and not clock else f"P{calendar}T{clock or '0S'}"


def _designate(**counts: int | Decimal) -> str:
    return "".join(
        f"{Decimal(count).normalize():f}{unit}" for unit, count in counts.items() if count
    )
