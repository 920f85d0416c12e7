"""Spans from annotation tools, which may quote their text beside their offsets."""

import re
from bisect import bisect_left
from functools import lru_cache
from typing import Any

from .records import Mention, Utterance
from .tidy import offset


def add_span(utterance: Utterance, span: dict[str, Any], label: str) -> None:
    """Add a `{"start", "end", "text"}` span, making sure that its offsets select its text."""
    start, end = (offset(span[key], utterance.origin) for key in ("start", "end"))
    text, quoted = utterance.text, span.get("text")
    if quoted is not None and not _same(selected := text[start:end], quoted):
        # JavaScript counts an emoji as two characters.
        start, end = (n - bisect_left(_emoji_units(text), n - 1) for n in (start, end))
        if not _same(text[start:end], quoted):
            raise ValueError(
                f"{utterance.origin}: the offsets of {quoted!r:.80} select {selected!r:.80}. "
                "Was the text edited after it was labelled?"
            )
    utterance.mentions.append(Mention(start, end, label))


@lru_cache(maxsize=1)
def _emoji_units(text: str) -> list[int]:
    """The UTF-16 offset of each character that takes two units."""
    wide = re.finditer("[\U00010000-\U0010ffff]", text)
    return [match.start() + earlier for earlier, match in enumerate(wide)]


def _same(selected: str, quoted: str) -> bool:
    # Label Studio quotes a line break as a backslash and an "n".
    return selected.replace("\\n", " ").split() == quoted.replace("\\n", " ").split()
