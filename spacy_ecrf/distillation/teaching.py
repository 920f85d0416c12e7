"""Turn a teacher's readings of texts into lessons."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from random import Random
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..matching import Matcher
from ..nn.batch import Lesson
from ..nn.rehearsal import random_episode
from ..pipeline.augment import ValueSwapper
from ..pipeline.component import ElasticCRF
from ..pipeline.lessons import LessonMaker

_REQUESTED_SHARE = 0.08
_BARE_ANSWER_SHARE = 0.03
# A known intent rules out other intents' slots, so the student would never learn to score them
# low, and the decoder could prune none.
_HIDDEN_INTENT_SHARE = 0.25


class Teacher:
    def __init__(self, nlp: Language, component: ElasticCRF, rng: Random) -> None:
        self.nlp, self.component, self.rng = nlp, component, rng
        self._swap = ValueSwapper(1.0, rng)

    def read(self, texts: Iterable[str], n_best: int = 1) -> Iterator[Doc]:
        configured, self.component.cfg["n_best"] = self.component.cfg["n_best"], n_best
        try:
            yield from self.component.pipe(map(self.nlp.make_doc, texts), batch_size=512)
        finally:
            self.component.cfg["n_best"] = configured

    def example(self, doc: Doc, reading: dict[str, Any]) -> Example:
        """One reading of a tagged Doc, as if it were gold. No threshold applies."""
        gold: Any = self.nlp.make_doc(doc.text)
        gold.spans[self.component.key] = [gold.char_span(*span) for span in reading["spans"]]
        gold.cats = dict(doc.cats)
        if self.component.cfg["exclusive_intents"]:
            gold.cats = {name: float(name == reading["intent"]) for name in doc.cats}
        return Example(self.nlp.make_doc(doc.text), gold)

    def best_examples(self, texts: Iterable[str]) -> Iterator[Example]:
        return (self.example(doc, doc._.slot_readings[0]) for doc in self.read(texts))

    def sampled_examples(self, texts: Iterable[str]) -> Iterator[Example]:
        """Readings drawn by their probability, which show how unsure the teacher is."""
        for doc in self.read(texts, n_best=30):
            readings = doc._.slot_readings
            weights = [reading["probability"] + 1e-300 for reading in readings]
            yield from (self.example(doc, r) for r in self.rng.choices(readings, weights, k=3))

    def maker(self, untaught: Iterable[str] = ()) -> LessonMaker:
        component = self.component
        exclusive = component.cfg["exclusive_intents"]
        return LessonMaker(component.schema, component.key, exclusive, set(untaught))

    def varied(
        self, examples: Iterable[Example], maker: LessonMaker, n_copies: int
    ) -> Iterator[Lesson]:
        """Each example `n_copies` times, and as often with other values in its slots."""
        for example in examples:
            swapped = [
                x for _ in range(n_copies) for x in islice(self._swap(self.nlp, example), 1, None)
            ]
            own = maker([example], in_part=False) * n_copies
            for lesson in own + maker(swapped, in_part=False):
                is_hidden = self.rng.random() < _HIDDEN_INTENT_SHARE
                shown = replace(lesson, intents=None) if is_hidden else lesson
                yield from self._with_questions(shown, maker.matcher)

    def _with_questions(self, lesson: Lesson, matcher: Matcher) -> Iterator[Lesson]:
        """Plain lines have no requested slots, so some are made up, with bare answers too."""
        draw = self.rng.random() if lesson.spans and not lesson.requested else 1
        if draw >= _REQUESTED_SHARE:
            yield lesson
            return
        start, end, slot = self.rng.choice(lesson.spans)
        yield replace(lesson, requested=[slot])
        if draw < _BARE_ANSWER_SHARE:
            text, spans = lesson.text.part(start, end), [(0, end - start, slot)]
            yield Lesson(text, lesson.schema, spans, requested=[slot], matches=matcher(text))

    def foreign_texts(self, count: int) -> list[str]:
        """Texts from other domains. Without them a student would find an intent in anything."""
        texts: list[str] = []
        while len(texts) < count:
            lesson = self.rng.choice(random_episode(self.rng))
            texts.append(lesson.text.slice(0, len(lesson.text.words)))
        return texts
