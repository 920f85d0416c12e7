"""The time type."""

import re
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from .context import Context
from .durations import read_offset

# The hours [from, to) that each part of the day may cover.
_PERIODS = {
    "AM": (0, 12),
    "PM": (12, 24),
    "MORNING": (0, 12),
    "NOON": (11, 15),
    "AFTERNOON": (12, 22),
    "EVENING": (15, 25),
    "NIGHT": (18, 29),
    "MIDNIGHT": (23, 25),
}
_PERIOD = "|".join(_PERIODS)
_TIME = re.compile(
    rf"(?:(?P<before>{_PERIOD}) (?:EDGE )*(?=\d|HALF|QUARTER))?"
    r"(?P<clock>.+? )(?<!TO )(?<!AGO )(?<!PAST )"
    rf"(?:(?P<meridiem>AM|PM) )?(?:(?P<after>{_PERIOD}) )?(?:EDGE )*"
    # Without "UTC", a minus must follow seconds: "7:00-10:00" is a range.
    r"(?:Z(?P<zone>\S+) |(?P<utc>UTC )?"
    r"(?:(?P<sign>PLUS|(?:(?<=UTC )|(?<=:\d\d:\d\d ))MINUS) "
    r"(?P<hours>[01]?\d)(?(utc)(?::?(?P<minutes>[0-5]\d))?|:(?P<bare_minutes>[0-5]\d)) )?)"
    r"(?:EDGE )*"
)
_DIGITAL = re.compile(
    r"(?P<hour>\d\d?)(?:[:.](?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))? (?:HOUR |OCLOCK )?"
    # "2030" is taken for a time, but "2027" for a year.
    r"|(?P<joined>[0-5]\d)(?<!(?:19|20)\d[^05]) (?:HOUR |OCLOCK )?"
    r"| (?:OCLOCK )?(?:(?P<spoken>[0-5]\d|0 \d|(?<=OCLOCK )\d) (?:MINUTE )?)?)"
)
_MINUTES = r"(?:(?:A )?(?P<part>HALF|QUARTER)|(?P<minutes>[1-5]?\d)(?: MINUTE)?) "
# German "vor" is both "to" and "ago". British "half six" is half past.
_MINUTES_FIRST = re.compile(rf"{_MINUTES}(?:PAST |(?P<back>TO |AGO )|(?<=HALF ))(?P<hour>.+)")
_HOUR_FIRST = re.compile(rf"(?P<hour>\w+ (?:OCLOCK )?)(?:AND|(?P<back>LESS)) {_MINUTES}")
_NAMED_HOURS = {"NOON ": 12, "MIDNIGHT ": 0}
_HALF_DAY, _DAY = 12 * 3600, 24 * 3600


def parse_time(symbols: str, context: Context) -> str | None:
    moment = _read_relative(symbols, context) or _read_absolute(symbols, context.reference)
    return moment.time().isoformat("seconds") if moment else None


def add_seconds(reference: datetime, seconds: float) -> datetime:
    """Elapsed time, which differs from wall-clock time when daylight saving starts or ends."""
    elapsed = timedelta(seconds=seconds)
    if reference.tzinfo is None:
        return reference + elapsed
    return (reference.astimezone(UTC) + elapsed).astimezone(reference.tzinfo)


def _read_relative(symbols: str, context: Context) -> datetime | None:
    if symbols == "NOW ":
        return context.reference
    offset = read_offset(symbols.replace("HOUR_OR_OCLOCK", "HOUR"), context)
    if not offset or offset.months or offset.days:
        return None
    return add_seconds(context.reference, float(offset.seconds))


def _read_absolute(symbols: str, reference: datetime) -> datetime | None:
    match = _TIME.fullmatch(symbols.replace("HOUR_OR_OCLOCK", "OCLOCK"))
    clock = match and _read_clock(match["clock"])
    if not match or not clock:
        return None
    seconds, is_12_hour = clock
    readings = [seconds % _DAY, (seconds + _HALF_DAY) % _DAY] if is_12_hour else [seconds % _DAY]
    for period in filter(None, match.group("before", "meridiem", "after")):
        start, end = _PERIODS[period]
        readings = [at for at in readings if (at / 3600 - start) % 24 < end - start]
    if not readings:
        return None
    moment = datetime.combine(reference, time()) + timedelta(seconds=readings[0])
    try:
        zone = _read_zone(match)
    except ZoneInfoNotFoundError:  # a system with no zone database
        return None
    return moment.replace(tzinfo=zone).astimezone(reference.tzinfo) if zone else moment


def _read_clock(symbols: str) -> tuple[int, bool] | None:
    """Seconds since midnight as written, and whether twelve hours on would be written the same."""
    if symbols in _NAMED_HOURS:
        return _NAMED_HOURS[symbols] * 3600, False
    if match := _DIGITAL.fullmatch(symbols):
        hour = int(match["hour"])
        minute = (match["minute"] or match["joined"] or match["spoken"] or "0").replace(" ", "")
        seconds = hour * 3600 + int(minute) * 60 + int(match["second"] or 0)
        return (seconds, 1 <= hour <= 12) if seconds <= _DAY else None
    match = _MINUTES_FIRST.fullmatch(symbols) or _HOUR_FIRST.fullmatch(symbols)
    base = match and _read_clock(match["hour"])
    # Only a whole hour, or German "fünf vor halb", can be counted from.
    if not match or not base or (base[0] % 3600 and not match["hour"].startswith("HALF TO")):
        return None
    minutes = {"HALF": 30, "QUARTER": 15}.get(match["part"]) or int(match["minutes"])
    # People count back in fives, so "7 to 9" is a range, unless it says "minutes".
    if match["back"] and (minutes > 30 or minutes % 5) and "MINUTE" not in symbols:
        return None
    seconds = base[0] + minutes * (-60 if match["back"] else 60)
    # "Quarter to one" is 12:45.
    return (seconds + _HALF_DAY if base[1] and seconds < 3600 else seconds), base[1]


def _read_zone(match: re.Match[str]) -> tzinfo | None:
    if name := match["zone"]:
        return ZoneInfo(name) if "/" in name else time.fromisoformat(f"00:00{name}").tzinfo
    if match["sign"]:
        minutes = int(match["hours"]) * 60 + int(match["minutes"] or match["bare_minutes"] or 0)
        return timezone(timedelta(minutes=minutes if match["sign"] == "PLUS" else -minutes))
    return UTC if match["utc"] else None
