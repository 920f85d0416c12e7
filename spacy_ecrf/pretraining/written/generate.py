"""Expand written domains into labelled utterances."""

import re
from collections.abc import Iterator
from random import Random

from ...corpus.records import Mention, Utterance
from .domains import Domain
from .patterns import Field, Pattern, choose, parse_pattern
from .sources import Sources

_REPLY = parse_pattern(
    "({x}|{x}|{x}|[(um|oh|ok|well|yes|sure|hmm|no)[,] ]"
    "(it's |that would be |I think |probably |let's say |make it |just |I'd like |go with |try |)"
    "{x}[( please|, thanks| I think| is fine| would be great| if possible| I guess| works)])"
)
_OPENER = parse_pattern(
    "(hi|hey|hello|ok|so|um|please|actually|right|sorry|good morning|quick one|yes|no)[,] "
)
_CLOSER = parse_pattern("[,] (please|thanks|thank you|cheers|if you can|for me|ok|asap)")


def generate(domain: Domain, sources: Sources, count: int, rng: Random) -> Iterator[Utterance]:
    """Yield `count` utterances. In a domain with intents, an eighth answer a question."""
    for _ in range(count):
        if domain.intents and rng.random() < 0.125:
            yield _reply(domain, sources, rng)
            continue
        intent, pattern = rng.choice(domain.patterns)
        if intent and rng.random() < 0.15:
            pattern = _OPENER + pattern if rng.random() < 0.5 else pattern + _CLOSER
        utterance = _fill(pattern, domain, sources, rng)
        # A slotless `none` text is often on topic, but still asks for nothing.
        utterance.intents = [intent] if intent else [] if domain.intents else None
        if domain.intents and rng.random() < 0.1:
            # People often ignore the question, or answer it along with much else.
            utterance.requested = [rng.choice(list(domain.slots))]
        yield utterance


def _reply(domain: Domain, sources: Sources, rng: Random) -> Utterance:
    slot = rng.choice(list(domain.slots))
    parts = choose(_REPLY, rng)
    pattern: Pattern = [Field(slot, "") if isinstance(part, Field) else part for part in parts]
    utterance = _fill(pattern, domain, sources, rng)
    has_twin = any(slot in group for group in domain.role_groups())
    if has_twin or rng.random() < 0.85:
        utterance.requested = [slot]
    return utterance


def _fill(pattern: Pattern, domain: Domain, sources: Sources, rng: Random) -> Utterance:
    text, mentions = "", []
    sloppy = rng.random() < 0.1
    for part in choose(pattern, rng):
        if isinstance(part, str):
            words = re.sub(" +", " ", part.lstrip() if text[-1:] in ("", " ") else part)
        elif part.name.startswith("@"):
            words = sources.draw(part.name, rng)
        else:
            words = part.literal or sources.draw(rng.choice(domain.values[part.name]), rng)
        if text.endswith(" a ") and re.match("[aeio]", words, re.IGNORECASE):
            text = text[:-1] + "n "
        if sloppy:
            words = re.sub("[a-z]{4,}", lambda word: _misspell(word[0], rng), words)
        if isinstance(part, Field) and part.name in domain.slots:
            mentions.append(Mention(len(text), len(text) + len(words), part.name))
        text += words
    return Utterance(text.rstrip(), mentions, domain=domain.name)


def _misspell(word: str, rng: Random) -> str:
    if rng.random() > 0.2:
        return word
    at = rng.randrange(1, len(word) - 1)
    head, first, second, tail = word[:at], word[at], word[at + 1], word[at + 2 :]
    return head + rng.choice([second, second + first, first + first + second]) + tail
