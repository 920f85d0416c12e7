"""Find where a schema's examples, values and patterns occur in a text."""

import re
from bisect import bisect_left
from typing import NamedTuple

from .limits import MAX_PATTERN_TOKENS
from .schema import Schema, normalize

# What a match, or a question, tells the model. Each cue has its own learned score.
REQUESTED, HINTED, LISTED = range(3)
N_CUES = 3


class Text(NamedTuple):
    """A text's tokens, without those that are only whitespace."""

    words: list[str]
    # The whitespace that follows each word.
    gaps: list[str]

    def part(self, start: int, end: int) -> "Text":
        return Text(self.words[start:end], self.gaps[start:end])

    def slice(self, start: int, end: int) -> str:
        pairs = zip(self.words[start : end - 1], self.gaps[start : end - 1])
        return "".join(word + gap for word, gap in pairs) + self.words[end - 1]


class Match(NamedTuple):
    """Words `start` to `end` fit a slot. For a bound slot, no other span may fill it."""

    start: int
    end: int
    slot: int
    cue: int
    strength: float = 1.0


class Matcher:
    def __init__(self, schema: Schema) -> None:
        self._patterns = {
            index: re.compile(slot.pattern)
            for index, slot in enumerate(schema.slots)
            if slot.pattern is not None
        }
        self._open_patterns = [index for index in self._patterns if not schema.slots[index].values]
        self._owners: dict[str, tuple[tuple[int, int], ...]] = {}
        for index, slot in enumerate(schema.slots):
            owner = ((index, LISTED if slot.values else HINTED),)
            for form in slot.forms:
                self._owners[form] = self._owners.get(form, ()) + owner
        self._sorted_forms = sorted(self._owners)
        self.can_match = bool(self._owners or self._patterns)

    def __call__(self, text: Text) -> list[Match]:
        matches = self._find_forms(text) if self._owners else []
        for slot in self._open_patterns:
            hinted = {match[:3] for match in matches if match.slot == slot}
            matches += [m for m in self._find_pattern(text, slot) if m[:3] not in hinted]
        return matches

    def _find_forms(self, text: Text) -> list[Match]:
        forms = self._sorted_forms
        words = [normalize(word) for word in text.words]
        matches = []
        for start, form in enumerate(words):
            for end in range(start + 1, len(words) + 1):
                position = bisect_left(forms, form)
                if position == len(forms) or not forms[position].startswith(form):
                    break
                for slot, cue in self._owners.get(form, ()):
                    pattern = self._patterns.get(slot)
                    if pattern is None or pattern.fullmatch(text.slice(start, end)):
                        matches.append(Match(start, end, slot, cue))
                if end < len(words):
                    form += " " + words[end] if text.gaps[end - 1] else words[end]
        return matches

    def _find_pattern(self, text: Text, slot: int) -> list[Match]:
        fullmatch, (words, gaps) = self._patterns[slot].fullmatch, text
        spans = []
        for start in range(len(words)):
            before = ""
            for last in range(start, min(start + MAX_PATTERN_TOKENS, len(words))):
                before += words[last]
                if fullmatch(before):
                    spans.append((start, last + 1))
                before += gaps[last]
        # A pattern that singles a span out is a hint. One that fits its neighbours too says
        # nothing about which of them is meant.
        starts = [start for start, _ in spans]
        matches = []
        for start, end in spans:
            n_near = bisect_left(starts, end + 5) - bisect_left(starts, start - 5)
            is_telling = n_near == 1 and any(not word.isalpha() for word in words[start:end])
            matches.append(Match(start, end, slot, HINTED, float(is_telling)))
        return matches
