"""Finds where a spelled-out number ends; text2num gives its value."""

import re

LANGUAGES = ("da", "de", "en", "es", "fr", "it", "nl", "pt")

# Plural endings are left out: "thirds" comes back as "3rds", and is no ordinal.
_DIGITS = re.compile(r"([0-9]+)(st|nd|rd|th|\.|e|er|ère|ème|º|ª)?")


def read_number_words(
    tokens: list[str], start: int, language: str, *, ordinals: bool, below: float
) -> tuple[int, bool, int] | None:
    """The longest number under `below` at `start`: its value, whether ordinal, and its end."""
    from text_to_num import alpha2digit

    longest = None
    end = reached = start
    # One step may fail, on the "and" of "hundred and five".
    while end < min(len(tokens), reached + 2 if longest else start + 1):
        end += 1
        if tokens[end - 1] == "," and longest and longest[0] % 1000 == 0:  # "two thousand, five"
            continue
        if not tokens[end - 1].isalpha():
            break
        phrase = " ".join(tokens[start:end]).replace(" ,", "")
        match = _DIGITS.fullmatch(alpha2digit(phrase, language, 0))
        if match and (ordinals or not match[2]) and int(match[1]) < below:
            longest, reached = (int(match[1]), bool(match[2]), end), end
            if match[1] == "0":  # "oh five" is two digits
                break
    return longest
