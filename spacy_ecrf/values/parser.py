"""The entry point: text to tokens, tokens to symbols, symbols to a value."""

import decimal
from collections.abc import Callable
from datetime import datetime

from ..limits import MAX_VALUE_CHARS
from .context import Context
from .dates import parse_date
from .durations import parse_duration
from .lexicon import load_lexicon
from .locales import NEUTRAL_CODES, load_conventions, load_locale
from .money import parse_money
from .numbers import parse_integer, parse_number
from .times import parse_time
from .tokens import tokenize

Value = int | float | str | dict[str, str | None]

_GRAMMARS: dict[str, Callable[[str, Context], Value | None]] = {
    "integer": parse_integer,
    "number": parse_number,
    "date": parse_date,
    "time": parse_time,
    "duration": parse_duration,
    "money": parse_money,
}
_DIRECTIONS = {"future": 1, "past": -1}
VALUE_TYPES, PREFERENCES = tuple(_GRAMMARS), tuple(_DIRECTIONS)
# The application's own decimal precision must not round our amounts.
_ARITHMETIC = decimal.Context(prec=60, rounding=decimal.ROUND_HALF_EVEN)


class ValueParser:
    """Turns a span's text into JSON data. It holds only its locale's code.

    The locale gives the language, date order, number separators and currency. English words are
    understood under every locale, so an English pipeline can use another country's conventions.
    """

    def __init__(self, locale: str) -> None:
        if not isinstance(locale, str):
            raise ValueError(f"Unknown locale {locale!r}: use a string such as 'en_GB'.")
        self.locale = locale
        # The usual pipelines do not load Babel until they meet a typed slot.
        is_english = locale in ("en", *NEUTRAL_CODES) or load_locale(locale).language == "en"
        self._vocabularies = (locale,) if is_english else (locale, "en")

    def parse(
        self, text: str, type: str, reference: datetime, prefer: str = "future"
    ) -> Value | None:
        """The value of the whole of `text`, or None. Only a bad `type` or `prefer` raises."""
        if type not in _GRAMMARS:
            raise ValueError(f"Unknown type {type!r}: use one of {', '.join(VALUE_TYPES)}.")
        if prefer not in _DIRECTIONS:
            raise ValueError(f"Unknown prefer {prefer!r}: use 'future' or 'past'.")
        if len(text) > MAX_VALUE_CHARS:
            return None
        tokens = tokenize(text)
        for vocabulary in self._vocabularies:
            lexicon = load_lexicon(vocabulary, type)
            symbols = lexicon.translate(tokens)
            if symbols is None:
                continue
            conventions = load_conventions(self.locale)
            context = Context(conventions, reference, _DIRECTIONS[prefer], lexicon.language)
            try:
                with decimal.localcontext(_ARITHMETIC):
                    value = _GRAMMARS[type](symbols, context)
            except (ValueError, ArithmeticError):  # February 30, or a year past 9999
                value = None
            if value is not None:
                return value
        return None
