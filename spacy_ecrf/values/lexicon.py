"""Translates a span into the language-neutral symbols that the grammars match.

"half past six in the evening" becomes "HALF PAST 6 EVENING ". Every symbol ends in a space, so
that the grammars' optional parts need no special cases. words.py lists the symbols.
"""

import math
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from . import cldr, words
from .locales import load_locale
from .number_words import LANGUAGES, read_number_words
from .tokens import strip_accents, tokenize

Source = words.Words | Callable[[Any], cldr.Entries]

_SPAN_OF_TIME: list[Source] = [cldr.units, words.QUANTITY, words.DURATION]
_OFFSET: list[Source] = [cldr.offsets, *_SPAN_OF_TIME, words.OFFSET]
# Months are known to numbers only so that "3rd March" is not taken for a counted noun.
_NUMBER: list[Source] = [cldr.full_months, cldr.scales, words.QUANTITY, words.ORDINAL, words.NUMBER]
# Each type has its own lexicon, which settles whether "second" is 2 or a unit. Later sources win.
_SOURCES: dict[str, list[Source]] = {
    "integer": _NUMBER,
    "number": _NUMBER,
    "duration": _SPAN_OF_TIME,
    "time": [*_OFFSET, cldr.day_periods, words.TIME],
    "date": [
        cldr.weekdays,
        cldr.date_literals,
        *_OFFSET,
        cldr.months,
        cldr.relative_days,
        words.ORDINAL,
        words.DATE,
    ],
    "money": [
        lambda _: cldr.currency_symbols(load_locale("en")),
        cldr.currency_symbols,
        cldr.currency_names,
        cldr.scales,
        words.QUANTITY,
        words.MONEY,
    ],
}
_MISSPELT_SCALE = re.compile("hund|thous|(?:m|b|tr|z)il+i?on|lakh|crore")
_POWER_OF_TEN = re.compile("100+")


class Lexicon:
    """The words of one language for one type. It never changes, so threads can share it."""

    def __init__(self, locale_code: str, value_type: str) -> None:
        locale = load_locale(locale_code)
        self.language = locale.language
        sources = _SOURCES[value_type]
        self.ordinals = words.ORDINAL in sources
        counts_nouns = words.NUMBER in sources and self.language in words.PLURAL_NOUNS
        self.plural_noun = re.compile(words.PLURAL_NOUNS[self.language]) if counts_nouns else None

        meanings: dict[tuple[str, ...], str] = {}
        for source in sources:
            if callable(source):
                meanings |= _index(source(locale))
                continue
            for table in (source.get("*", {}), source.get(self.language, {})):
                meanings |= _index(
                    (p, meaning) for meaning in table for p in table[meaning].split("|")
                )
        unaccented = {tuple(map(strip_accents, phrase)): m for phrase, m in meanings.items()}
        self.meanings = {phrase: m.split() for phrase, m in (unaccented | meanings).items()}
        # For each first token, the length of its longest phrase.
        self.reach = {phrase[0]: len(phrase) for phrase in sorted(self.meanings, key=len)}

    def translate(self, tokens: list[str]) -> str | None:
        """The symbols for `tokens`, or None at the first unknown word."""
        symbols: list[str] = []
        start = 0
        while start < len(tokens):
            end = self._read_phrase(tokens, start, symbols)
            end = end or self._read_number(tokens, start, symbols)
            if not end and not self._read_noun(tokens[start], symbols):
                return None
            start = end or start + 1
        while symbols and symbols[-1] == "EDGE":
            symbols.pop()
        while symbols and symbols[0] == "EDGE":
            del symbols[0]
        return " ".join(symbols) + " " if symbols else None

    def _read_phrase(self, tokens: list[str], start: int, symbols: list[str]) -> int | None:
        for end in range(min(start + self.reach.get(tokens[start], 0), len(tokens)), start, -1):
            meaning = self.meanings.get(tuple(tokens[start:end]))
            if meaning is not None:
                # "million two hundred" has to be read as a whole.
                if meaning and meaning[0].startswith("X") and end == start + 1 < len(tokens):
                    return self._read_number(tokens, start, symbols) or _add(symbols, meaning, end)
                return _add(symbols, meaning, end)
        return None

    def _read_number(self, tokens: list[str], start: int, symbols: list[str]) -> int | None:
        if "0" <= tokens[start][-1] <= "9":
            return _add(symbols, [tokens[start]], start + 1)
        if self.language not in LANGUAGES:
            return None
        # In "two point five million", the million belongs to the whole.
        in_decimals = "POINT" in symbols and not symbols[-1].startswith("X")
        number = (
            in_decimals and self._spelled(tokens, start, below=100) or self._spelled(tokens, start)
        )
        if not number:
            return None
        value, is_ordinal, end = number
        first_word = self._spelled(tokens[: start + 1], start) if value >= 100 else None
        if first_word and not is_ordinal and _POWER_OF_TEN.fullmatch(str(first_word[0])):
            if _POWER_OF_TEN.fullmatch(str(value)):
                return _add(symbols, [f"X{value}"], end)
            if symbols[-1:] == ["A"]:  # "a hundred and five"
                symbols.pop()
        return _add(symbols, [str(value), "TH"] if is_ordinal else [str(value)], end)

    def _spelled(
        self, tokens: list[str], start: int, below: float = math.inf
    ) -> tuple[int, bool, int] | None:
        return read_number_words(tokens, start, self.language, ordinals=self.ordinals, below=below)

    def _read_noun(self, word: str, symbols: list[str]) -> bool:
        if not (self.plural_noun and symbols and word.isalpha()) or _MISSPELT_SCALE.match(word):
            return False
        is_singular = symbols[-1] in ("1", "TH") and len(word) > 2
        if is_singular or self.plural_noun.fullmatch(word):
            symbols.append("NOUN")
            return True
        return False


load_lexicon = cache(Lexicon)


def _add(symbols: list[str], meaning: list[str], end: int) -> int:
    symbols.extend(meaning)
    return end


def _index(entries: Iterable[tuple[str, str]]) -> dict[tuple[str, ...], str]:
    meanings: dict[tuple[str, ...], str] = {}
    for text, meaning in entries:
        for phrase in {tuple(tokenize(text)), tuple(tokenize(text.rstrip(".")))} - {()}:
            # Hindi has one word for yesterday and tomorrow.
            if meanings.setdefault(phrase, meaning) != meaning:
                meanings[phrase] = "VAGUE"
    return meanings
