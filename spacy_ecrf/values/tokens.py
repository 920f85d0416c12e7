"""Splits spans, and the phrases that they are matched against, in the same way."""

import re
import unicodedata

_SYMBOLS = r"!-@\[-`{-~¡-©«-¿×\u2010-\u2bff、。"
# A word is defined by what it is not, since \w leaves out the vowel signs of Indic scripts.
_WORD = rf"[^\s{_SYMBOLS}]+"
_TOKEN = re.compile(rf"(?:(?<![\w.])\.)?[0-9]+(?:[.,:/'][0-9]+)*|{_WORD}|\S")
# The hyphens in "twenty-two" and "2-hour" and the apostrophe in "o'clock" only separate words.
_JOINER = re.compile(r"(?<=\w)[-'](?=[^\W\d])")
_SPACED_THOUSANDS = re.compile(r"(?<![\d.,:/])[1-9]\d{0,2}(?: \d{3})+(?!\d)")
_FOREIGN_DIGIT = re.compile(r"(?![0-9])\d")
_REPLACEMENTS = str.maketrans(
    dict.fromkeys("’‘ʼ´", "'")
    | dict.fromkeys("‐‑–−", "-")
    | dict.fromkeys("\u200b\u200e\u200f\u061c\ufeff", "")
    # NFKC alone would turn "3ª" into "3a", "2½" into "21/2" and "10²" into "102".
    | dict.fromkeys("ºª", "°")
    | {sign: " " + unicodedata.normalize("NFKC", sign).replace("⁄", "/") for sign in "½⅓⅔¼¾⅛"}
    | dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹", "^")
)


def tokenize(text: str) -> list[str]:
    """Lower-case words, numerals with their separators, and single symbols."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_REPLACEMENTS))
        text = _FOREIGN_DIGIT.sub(lambda digit: str(int(digit[0])), text)
    text = _SPACED_THOUSANDS.sub(lambda numeral: numeral[0].replace(" ", "'"), text)
    return _TOKEN.findall(_JOINER.sub(" ", text.casefold()))


def strip_accents(word: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
