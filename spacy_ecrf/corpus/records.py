"""What every corpus reader returns. Plain data, free of spaCy."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Mention(NamedTuple):
    """A labelled span, in characters."""

    start: int
    end: int
    label: str


@dataclass
class Utterance:
    text: str
    mentions: list[Mention] = field(default_factory=list)
    # None when the source has no intents; empty when the text fits none of them.
    intents: list[str] | None = None
    # The slots that the assistant had just asked for.
    requested: list[str] = field(default_factory=list)
    # The service, file or topic that the text belongs to, where the source has several.
    domain: str = ""
    # Where it was read, as "file:line", for messages.
    origin: str = ""


@dataclass
class Dataset:
    """Utterances, with the slot and intent records that the source declares."""

    utterances: list[Utterance] = field(default_factory=list)
    slots: list[dict[str, Any]] = field(default_factory=list)
    intents: list[dict[str, Any]] = field(default_factory=list)
