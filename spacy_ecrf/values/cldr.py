"""Vocabulary that CLDR has for every language, as (phrase, meaning) pairs.

Babel has no public way to list units, relative dates or plural currency names, hence `_data`.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

Entries = Iterator[tuple[str, str]]

_UNITS = ("year", "month", "week", "day", "hour", "minute", "second")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_SHIFTS = {-1: "LAST", 0: "THIS", 1: "NEXT"}
_NAME_STYLES = [
    (use, width) for use in ("format", "stand-alone") for width in ("wide", "abbreviated")
]


def months(locale: "Locale") -> Entries:
    for use, width in _NAME_STYLES:
        for month, name in locale.months[use][width].items():
            if not name.isdigit():
                yield name, f"M{month}"


def full_months(locale: "Locale") -> Entries:
    for month, name in locale.months["format"]["wide"].items():
        yield name, f"M{month}"


def weekdays(locale: "Locale") -> Entries:
    for use, width in _NAME_STYLES:
        for weekday, name in locale.days[use][width].items():
            yield name, f"W{weekday}"


def date_literals(locale: "Locale") -> Entries:
    """The fixed words of a written date, such as Spanish "de" and Japanese "年"."""
    for quoted, bare in re.findall(
        r"'([^']+)'|([^\x00-\x7f]+)", locale.date_formats["long"].pattern
    ):
        yield quoted or bare, ""


def day_periods(locale: "Locale") -> Entries:
    for use, width in _NAME_STYLES:
        for period, name in locale.day_periods[use][width].items():
            yield name, period.rstrip("12").upper()


def units(locale: "Locale") -> Entries:
    for unit in _UNITS:
        for width in ("long", "short"):
            for plural, pattern in (
                locale._data["unit_patterns"][f"duration-{unit}"].get(width, {}).items()
            ):
                if plural != "per" and pattern.startswith("{0}"):
                    yield pattern.removeprefix("{0}"), unit.upper()


def relative_days(locale: "Locale") -> Entries:
    """Words for "tomorrow", "next Friday" and "last month"."""
    fields = locale._data["date_fields"]
    for days, phrase in fields["day"].get("relative", {}).items():
        yield phrase, f"D{days}"
    meanings = {name: f"W{weekday}" for weekday, name in enumerate(_WEEKDAYS)}
    for field, meaning in (meanings | {unit: unit.upper() for unit in _UNITS[:3]}).items():
        for shift, phrase in fields.get(field, {}).get("relative", {}).items():
            if shift in _SHIFTS:
                yield phrase, f"{_SHIFTS[shift]} {meaning}"


def offsets(locale: "Locale") -> Entries:
    """The words around the number in "in 3 days" and "3 days ago"."""
    fields = locale._data["date_fields"]
    yield fields["second"].get("relative", {}).get(0, ""), "NOW"
    for unit in _UNITS:
        for tense, direction in (("future", "IN"), ("past", "AGO")):
            for pattern in fields[unit].get(tense, {}).values():
                before, number, after = (part.strip() for part in pattern.partition("{0}"))
                if number and before and after:
                    yield before, direction
                    yield after, unit.upper()
                elif number and after:
                    yield after, f"{unit.upper()} {direction}"


def scales(locale: "Locale") -> Entries:
    """Multipliers such as "million", "Mio." and "万"."""
    for width in ("long", "short"):
        for patterns in locale.compact_decimal_formats.get(width, {}).values():
            for magnitude, pattern in patterns.items():
                match = re.fullmatch(r"0\s*(\D+)", pattern.pattern.replace("'", ""))
                # "2m" may be metres, so lone Latin letters are left to the tables in words.py.
                if match and not re.fullmatch("[A-Za-z]", match[1]):
                    yield match[1], f"X{magnitude}"


def currency_symbols(locale: "Locale") -> Entries:
    for code, symbol in locale.currency_symbols.items():
        yield symbol, f"¤{code}"


def currency_names(locale: "Locale") -> Entries:
    for code, name in locale.currencies.items():
        for phrase in (code, name, *locale._data["currency_names_plural"].get(code, {}).values()):
            yield phrase, f"¤{code}"
