"""Turn spaCy's Examples into lessons."""

import random
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from ..matching import Matcher
from ..nn.batch import Lesson
from ..schema import Schema
from ..windows import windows
from .tally import Tally
from .words import Words, read_words

# A step encodes every description that it sees, so a big schema is shown in part.
MAX_LABELS_PER_STEP = 96

# Set in the user data of a Doc that an augmenter made, which the counts leave out.
IS_COPY = "spacy_ecrf.copy"


def doc_input(example: Example, name: str) -> Any:
    """An input such as `requested_slots`, from whichever of the two Docs has it."""
    value = example.reference._.get(name)
    return example.predicted._.get(name) if value is None else value


def gold_intents(doc: Doc, names: list[str]) -> list[int] | None:
    """None if the Doc says nothing about these intents."""
    if not any(name in doc.cats for name in names):
        return None
    return [index for index, name in enumerate(names) if doc.cats.get(name, 0) >= 0.5]


class LessonMaker:
    def __init__(
        self, schema: Schema, key: str, exclusive_intents: bool, untaught: Collection[str] = ()
    ) -> None:
        """`untaught` names slots with no data so far: their absence must teach nothing."""
        self.schema, self.key, self.exclusive_intents = schema, key, exclusive_intents
        self.untaught = set(untaught)
        self.matcher = Matcher(schema)
        self.tally = Tally(key)

    def __call__(self, examples: list[Example], in_part: bool = True) -> list[Lesson]:
        for example in examples if self.untaught else ():
            self.untaught -= {span.label_ for span in example.reference.spans.get(self.key, ())}
        configured = self.schema, self.matcher
        if in_part and max(len(self.schema.slots), len(self.schema.intents)) > MAX_LABELS_PER_STEP:
            part = self._part_of_schema(examples)
            configured = part, Matcher(part)
        own: dict[str, tuple[Schema, Matcher]] = {}
        lessons: list[Lesson] = []
        for example in examples:
            data = doc_input(example, "slot_schema")
            if data is not None and repr(data) not in own:
                schema = Schema.parse(data).require_labels()
                own[repr(data)] = schema, Matcher(schema)
            lessons += self._lessons(example, *(configured if data is None else own[repr(data)]))
        return lessons

    def _lessons(self, example: Example, schema: Schema, matcher: Matcher) -> Iterator[Lesson]:
        whole = self.schema if doc_input(example, "slot_schema") is None else schema

        def indices(name: str) -> list[int] | None:
            names = doc_input(example, name)
            if names is None:
                return None
            whole.indices(names, f"doc._.{name}")
            return [schema.slot_index[slot] for slot in names if slot in schema.slot_index]

        words = read_words(example.predicted)
        tally = Tally(self.key) if IS_COPY in example.reference.user_data else self.tally
        spans, unknown = self._align(example.reference, words, schema, tally)
        intents = gold_intents(example.reference, [intent.name for intent in schema.intents])
        tally.docs += 1
        tally.docs_with_intents += bool(intents)
        if intents == []:
            tally.unknown_intents.update(n for n, p in example.reference.cats.items() if p >= 0.5)
        requested, annotated = indices("requested_slots") or [], indices("annotated_slots")
        if self.untaught and whole is self.schema:
            labelled = range(len(schema.slots)) if annotated is None else annotated
            annotated = [slot for slot in labelled if schema.slots[slot].name not in self.untaught]
        for start, end, _, _ in windows(words.text, words.sentence_starts) if words.tokens else ():
            text = words.text.part(start, end)
            inside = [(i - start, j - start, slot) for i, j, slot in spans if start <= i < j <= end]
            cut = [w for i, j, _ in spans if i < start < j or i < end < j for w in range(i, j)]
            hidden = [word - start for word in (*cut, *unknown) if start <= word < end]
            yield Lesson(
                text,
                schema,
                inside,
                intents,
                self.exclusive_intents,
                requested,
                matcher(text),
                annotated,
                hidden,
            )

    def _align(
        self, gold: Doc, words: Words, schema: Schema, tally: Tally
    ) -> tuple[list[tuple[int, int, int]], list[int]]:
        """The gold spans in words, and the words under those that do not line up."""
        if self.key not in gold.spans:
            tally.docs_without_key += 1
            tally.other_keys += Counter({key: len(group) for key, group in gold.spans.items()})
            tally.entities += len(gold.ents)
        # Offsets that skip whitespace agree even where the two Docs space their text differently.
        own_offsets = _offsets_without_spaces(words.text.words)
        word_at = {offset: word for word, offset in enumerate(own_offsets)}
        gold_offsets = _offsets_without_spaces([token.text for token in gold])
        spans, unknown, taken = [], [], set[int]()
        for span in sorted(gold.spans.get(self.key, ()), key=len, reverse=True):
            first, last = gold_offsets[span.start], gold_offsets[span.end]
            if span.label_ not in schema.slot_index:
                tally.unknown_labels[span.label_] += 1
            elif first not in word_at or last not in word_at or first == last:
                tally.misaligned += 1
                pairs = enumerate(zip(own_offsets, own_offsets[1:]))
                unknown += [word for word, (begin, end) in pairs if begin < last and first < end]
            elif taken.intersection(covered := range(word_at[first], word_at[last])):
                tally.overlapping += 1
            else:
                taken.update(covered)
                tally.usable[span.label_] += 1
                spans.append((covered.start, covered.stop, schema.slot_index[span.label_]))
        return spans, unknown

    def _part_of_schema(self, examples: list[Example]) -> Schema:
        """The labels that the examples use, and a random choice of the others."""
        docs = [example.reference for example in examples]
        used = {span.label_ for doc in docs for span in doc.spans.get(self.key, ())}
        used |= {name for doc in docs for name, score in doc.cats.items() if score >= 0.5}

        def choose(labels: tuple) -> list:
            others = [label for label in labels if label.name not in used]
            kept = [label for label in labels if label.name in used]
            room = max(0, MAX_LABELS_PER_STEP - len(kept))
            return kept + random.sample(others, min(room, len(others)))

        part = replace(self.schema, intents=tuple(choose(self.schema.intents)))
        return part.with_slots({slot.name for slot in choose(self.schema.slots)})


def _offsets_without_spaces(words: list[str]) -> list[int]:
    offsets = [0]
    for word in words:
        offsets.append(offsets[-1] + len("".join(word.split())))
    return offsets
