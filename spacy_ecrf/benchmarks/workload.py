"""The texts, slots and pipelines that the speed benchmark's parts share."""

from collections import deque
from collections.abc import Callable
from functools import cached_property
from typing import Any

import spacy
from spacy.language import Language

from .corpora import Corpora, sample
from .report import Figures
from .timing import best_times

_PARAGRAPH_WORDS = 300


class Workload:
    def __init__(self, corpora: Corpora, model: str, n_texts: int) -> None:
        self.corpora, self.model = corpora, model
        self.texts = [u.text for u in sample(corpora.utterances("snips", "dev"), n_texts)]
        self.ten_slots = corpora.snips_slots()["BookRestaurant"][:10]

    def pipeline(self, **config: Any) -> Language:
        nlp = spacy.blank("en")
        nlp.add_pipe("ecrf", config={"model": {"name": self.model}, **config})
        return nlp

    @cached_property
    def plain(self) -> Language:
        return self.pipeline(slots=self.ten_slots)

    @cached_property
    def ner(self) -> Language:
        return spacy.load("en_core_web_sm", enable=["ner"])

    @cached_property
    def other_texts(self) -> dict[str, list[str]]:
        """Texts that the code was not tuned on."""
        turns = [u.text for u in sample(self.corpora.utterances("sgd", "dev"), len(self.texts))]
        words = " ".join(turns).split()
        starts = range(0, len(words), _PARAGRAPH_WORDS)
        paragraphs = [" ".join(words[start : start + _PARAGRAPH_WORDS]) for start in starts]
        return {"SGD turns": turns, "paragraphs": paragraphs}

    def piped(self, nlp: Language, texts: list[str] | None = None, **options: Any) -> Callable:
        return lambda: deque(nlp.pipe(texts or self.texts, **options), 0)

    def relative(self, ours: Language, other: Language, texts: list[str] | None = None) -> float:
        own_time, other_time = best_times(self.piped(ours, texts), self.piped(other, texts))
        return other_time / own_time

    def against_ner(self, name: str, nlp: Language) -> Figures:
        ways: dict[str, Callable] = {
            "nlp.pipe": self.piped,
            "one call at a time": lambda pipeline: lambda: deque(map(pipeline, self.texts), 0),
        }
        for way, job in ways.items():
            ours, theirs = best_times(job(nlp), job(self.ner))
            yield f"{name}, {way}: texts a second", len(self.texts) / ours
            yield f"  ner beside {name}, {way}", len(self.texts) / theirs
            yield f"  {name}, {way}, against ner", theirs / ours
        for kind, texts in self.other_texts.items():
            yield f"{name}, nlp.pipe on {kind}, against ner", self.relative(nlp, self.ner, texts)
