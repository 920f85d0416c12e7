"""Count what training data can and cannot be used, and say so."""

from collections import Counter
from dataclasses import dataclass, field

from spacy.util import logger


@dataclass
class Tally:
    key: str
    docs: int = 0
    docs_without_key: int = 0
    docs_with_intents: int = 0
    usable: Counter[str] = field(default_factory=Counter)
    misaligned: int = 0
    overlapping: int = 0
    unknown_labels: Counter[str] = field(default_factory=Counter)
    unknown_intents: Counter[str] = field(default_factory=Counter)
    # In Docs without the key.
    other_keys: Counter[str] = field(default_factory=Counter)
    entities: int = 0
    _reported: set[int] = field(default_factory=set)

    @property
    def has_lost_spans(self) -> bool:
        """Entities do not count, since they may be there for `ner`."""
        return bool(self.misaligned or self.unknown_labels or self.other_keys)

    def warn(self, component: str) -> None:
        """Log each kind of problem once."""
        for kind, problem in self._problems().items():
            if kind not in self._reported:
                self._reported.add(kind)
                usable = f"{self.usable.total():,} spans in {self.docs:,} Docs are usable"
                logger.warning("%s: %s (%s).", component, problem, usable)

    def require_usable(self) -> None:
        # Data for intents alone is fine, unless it has spans that were meant to be used.
        if not self.usable and (self.has_lost_spans or not self.docs_with_intents):
            raise ValueError(
                f"There is nothing to train on: {self.docs:,} Docs have 0 usable spans in "
                f"doc.spans['{self.key}']. "
                + "".join(f"{problem}. " for problem in self._problems().values())
                + "Set the component's spans_key, or run `python -m spacy_ecrf check` on the data."
            )

    def _problems(self) -> dict[int, str]:
        missing = f"Docs have no doc.spans['{self.key}'], and count as having no span"
        found = [
            (self.misaligned, "spans are off token boundaries, and are skipped"),
            (self.overlapping, "spans overlap a longer one, and are skipped"),
            _listing(self.unknown_labels, "spans have labels with no slot"),
            _listing(self.unknown_intents, "Docs count as having no intent, but have a category"),
            (self.docs_without_key, missing),
            _listing(self.other_keys, "spans of those Docs are under other keys"),
            (self.entities, "spans of those Docs are in doc.ents"),
        ]
        return {kind: f"{n:,} {problem}" for kind, (n, problem) in enumerate(found) if n}


def _listing(counts: Counter[str], problem: str) -> tuple[int, str]:
    commonest = ", ".join(f"'{name}' ({count:,})" for name, count in counts.most_common(10))
    return counts.total(), f"{problem}: {commonest}"
