"""What every corpus reader returns. Plain data, free of spaCy."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Mention(NamedTuple):
    """A labelled span, in characters."""

    start: int
    end: int
    label: str


class Dropped(NamedTuple):
    """Something in the source that was left out."""

    reason: str
    origin: str
    detail: str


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
    # The slots that the text was labelled for; None when it was labelled for all.
    annotated: list[str] | None = None


@dataclass
class Dataset:
    """Utterances, with the slot and intent records that the source declares."""

    utterances: list[Utterance] = field(default_factory=list)
    slots: list[dict[str, Any]] = field(default_factory=list)
    intents: list[dict[str, Any]] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)

    def extend(self, other: "Dataset") -> None:
        self.utterances += other.utterances
        self.slots += other.slots
        self.intents += other.intents
        self.dropped += other.dropped

    def intent_names(self) -> list[str]:
        """The declared intents, then any others that the utterances have."""
        used = (intent for utterance in self.utterances for intent in utterance.intents or ())
        return list(dict.fromkeys([*(record["name"] for record in self.intents), *used]))
