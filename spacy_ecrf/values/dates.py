"""The date type. An impossible date raises ValueError, which the parser turns into None."""

import re
from calendar import monthrange
from datetime import date, timedelta

from .context import Context
from .durations import Duration, read_duration, read_offset
from .times import add_seconds

_SHIFTS = {"LAST": -1, "THIS": 0, "NEXT": 1}
_SHIFT = "(?P<shift>LAST|THIS|NEXT)"
_DAY = r"(?P<day>\d\d?) (?:TH )?(?:DAY )?"
_MONTH = r"M(?P<month>\d+) "
_YEAR = rf"(?:(?P<year>\d{{4}}|(?:19|20) \d\d) (?:YEAR )?|{_SHIFT} YEAR )"

_FROM_TODAY = re.compile(r"D(-?\d) ")
_TIME_OF_DAY = re.compile(r"(?:IN |EDGE )?PERIOD $")
_WEEKDAY = re.compile(r"(?P<before>.*?)W(?P<weekday>\d) (?P<after>.*)")
_WEEK = re.compile(r"(LAST|THIS|NEXT) WEEK (?:EDGE )?|WEEK (LAST|NEXT) ")
_NUMERIC = re.compile(r"(\d{1,4})([./ ]| MINUS )(\d\d?)(?:\2(\d{1,4}))? ")
_FROM_DATE = re.compile(r"(?:IN )?(.+?)(?:AFTER |(BEFORE )|(?=D[01] ))(.+)")
_NAMED_MONTH = [
    re.compile(rf"(?:{_DAY}|END ){_MONTH}{_YEAR}?"),
    re.compile(rf"{_MONTH}{_DAY}{_YEAR}?"),
    re.compile(rf"{_DAY}{_MONTH}(?:MINUS )?(?P<year>\d\d|\d{{4}}) "),
    re.compile(rf"(?P<year>\d{{4}}) (?:YEAR )?{_MONTH}{_DAY}"),
]
_SHIFTED_MONTH = [
    re.compile(rf"(?:{_DAY}|END )(?:{_SHIFT} )?MONTH "),
    re.compile(rf"(?:{_DAY}|END )MONTH {_SHIFT} "),
    re.compile(rf"{_SHIFT} MONTH (?:EDGE )?{_DAY}"),
]
_DAY_ALONE = re.compile(r"(\d\d?) (?:TH (?:DAY )?)?")
_BARE_ARTICLE = re.compile(r"THE (\d\d?) $")


def parse_date(symbols: str, context: Context) -> str | None:
    # "le 3" is a date, though "3" is not.
    symbols = _BARE_ARTICLE.sub(r"\1 TH ", symbols).replace("THE ", "")
    found = _read_date(_TIME_OF_DAY.sub("", symbols), context)
    return found.isoformat() if found else None


def _read_date(symbols: str, context: Context) -> date | None:
    today = context.reference.date()
    if symbols == "NOW ":
        return today
    if match := _FROM_TODAY.fullmatch(symbols):
        return today + timedelta(int(match[1]))
    if match := _NUMERIC.fullmatch(symbols):
        return _read_numeric(match, context)
    if offset := read_offset(symbols, context):
        return _move(add_seconds(context.reference, float(offset.seconds)).date(), offset)
    if (match := _FROM_DATE.fullmatch(symbols)) and (gap := read_duration(match[1], context)):
        start = None if gap.seconds else _read_date(match[3], context)
        return start and _move(start, gap, -1 if match[2] else 1)
    if match := _WEEKDAY.fullmatch(symbols):
        return _read_weekday(int(match["weekday"]), match["before"], match["after"], context)
    return _read_day_of_month(symbols, context)


def _read_weekday(weekday: int, before: str, after: str, context: Context) -> date | None:
    today = context.reference.date()
    qualifier = before + after
    if week := _WEEK.fullmatch(qualifier):
        first = context.conventions.first_weekday
        days = (weekday - first) % 7 - (today.weekday() - first) % 7
        return today + timedelta(days, weeks=_SHIFTS[week[1] or week[2]])
    # The direction to look in, and how many days away the search starts.
    search = {
        "": (context.direction, 1),
        "THIS ": (context.direction, 0),
        "NEXT ": (1, 1),
        "LAST ": (-1, 1),
        "AFTER NEXT ": (1, 8),
        "BEFORE LAST ": (-1, 8),
    }.get(qualifier)
    if search:
        direction, nearest = search
        days = nearest + ((weekday - today.weekday()) * direction - nearest) % 7
        return today + timedelta(days * direction)
    if _DAY_ALONE.fullmatch(before):  # "the second Tuesday of March" is not March 2
        return None
    # In "Friday, March 5" the weekday only has to agree.
    if after.strip().isdigit():
        qualifier += "TH "
    found = _read_date(qualifier if before not in ("THIS ", "NEXT ", "LAST ") else after, context)
    return found if found and found.weekday() == weekday else None


def _read_numeric(match: re.Match[str], context: Context) -> date | None:
    first, separator, second, third = match.groups()
    conventions = context.conventions
    if third and len(third) <= 2 and (len(first) == 4 or conventions.year_first):
        return date(_read_year(first, context), int(second), int(third))
    # With no year, "2.5" is a number and "3-4" a range.
    if not third and separator != "/" and not (separator == "." and conventions.dotted_dates):
        return None
    if separator == " " and len(third) != 4:  # "1, 2, 27" is a list
        return None
    month, day = sorted((int(first), int(second)))
    if day <= 12 and day != month:  # both orders are dates
        if conventions.day_first is None:
            return None
        day, month = map(int, (first, second) if conventions.day_first else (second, first))
    return date(_read_year(third, context), month, day) if third else _nearest(day, month, context)


def _read_day_of_month(symbols: str, context: Context) -> date | None:
    today = context.reference.date()
    if (match := _DAY_ALONE.fullmatch(symbols)) and "TH" in symbols:
        return _nearest(int(match[1]), None, context)
    match = next(
        filter(None, (form.fullmatch(symbols) for form in _NAMED_MONTH + _SHIFTED_MONTH)), None
    )
    if not match:
        return None
    fields = match.groupdict()
    day = int(fields["day"]) if fields["day"] else None
    shift = _SHIFTS[fields.get("shift") or "THIS"]
    if "month" not in fields:
        return _day_in(*_add_months(today, shift), day)
    month = int(fields["month"])
    if fields["year"]:
        return _day_in(_read_year(fields["year"].replace(" ", ""), context), month, day)
    if fields.get("shift"):
        return _day_in(today.year + shift, month, day)
    return _nearest(day, month, context)


def _read_year(digits: str, context: Context) -> int:
    if len(digits) == 4:
        return int(digits)
    if len(digits) != 2:
        raise ValueError(f"not a year: {digits}")
    latest = context.reference.year + (50 if context.direction > 0 else 10)
    return latest - (latest - int(digits)) % 100


def _nearest(day: int | None, month: int | None, context: Context) -> date | None:
    """The first such date in the preferred direction, today included."""
    today = context.reference.date()
    for step in range(0, 9 * context.direction, context.direction):  # leap days: up to 8 years
        year, in_month = _add_months(today, step) if month is None else (today.year + step, month)
        if day is None or day <= monthrange(year, in_month)[1]:
            found = _day_in(year, in_month, day)
            if (found - today).days * context.direction >= 0:
                return found
    return None


def _day_in(year: int, month: int, day: int | None) -> date:
    """With no day, the month's last."""
    return date(year, month, monthrange(year, month)[1] if day is None else day)


def _add_months(start: date, months: int) -> tuple[int, int]:
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    return year, month + 1


def _move(start: date, gap: Duration, direction: int = 1) -> date:
    month_end = _day_in(*_add_months(start, gap.months * direction), None)
    return month_end.replace(day=min(start.day, month_end.day)) + timedelta(gap.days * direction)
