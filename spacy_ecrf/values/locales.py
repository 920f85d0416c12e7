"""A locale's number separators, date order and currency, from Babel's CLDR data."""

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from babel import Locale

# spaCy's codes that CLDR lacks: multi-language and Ancient Greek.
NEUTRAL_CODES = ("xx", "grc")


class Conventions(NamedTuple):
    numeral: re.Pattern[str]  # its groups are the whole part and the decimals
    day_first: bool | None  # None where the locale does not say
    year_first: bool
    dotted_dates: bool
    first_weekday: int
    currency: str | None


@cache
def load_locale(code: str) -> "Locale":
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse("en" if code in NEUTRAL_CODES else code.replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        raise ValueError(
            f"Unknown locale {code!r}: use a code such as 'en', 'en_GB', 'de' or 'xx'."
        ) from None


@cache
def load_conventions(code: str) -> Conventions:
    locale = load_locale(code)
    numeral = _numeral_pattern(locale)
    if code in NEUTRAL_CODES:
        return Conventions(numeral, None, False, False, 0, None)
    date_format = locale.date_formats["short"].pattern
    return Conventions(
        numeral,
        day_first=date_format.index("d") < date_format.index("M"),
        year_first=date_format.index("y") < date_format.index("M"),
        dotted_dates="." in date_format,
        first_weekday=locale.first_week_day,
        currency=_local_currency(locale),
    )


def _numeral_pattern(locale: "Locale") -> re.Pattern[str]:
    if locale.number_symbols["latn"]["decimal"] == ",":
        # People type "2.5" everywhere. Only before three digits can the point be a separator.
        group, point = r"[.']", r"(?:,|\.(?!\d{3}$))"
    else:
        group, point = r"[,']", r"\."
    thousands = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+"
    lakhs = rf"[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    return re.compile(rf"({thousands}|{lakhs}|\d{{0,24}})(?:{point}(\d{{1,24}}))?")


def _local_currency(locale: "Locale") -> str | None:
    from babel.core import get_global, parse_locale
    from babel.numbers import get_territory_currencies

    likely_locale = get_global("likely_subtags").get(locale.language, locale.language)
    territory = locale.territory or parse_locale(likely_locale)[1]
    currencies = get_territory_currencies(territory) if territory else []
    return currencies[0] if currencies else None
