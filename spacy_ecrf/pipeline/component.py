"""The `ecrf` and `capsule_nlu` pipeline component."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Model

from ..decoding.prepared import PreparedSchema, Reading, Request, Result
from ..limits import MAX_N_BEST
from ..nn.batch import Lesson
from ..nn.pieces import label_words
from ..schema import Schema, read_schema
from ..values import ValueParser, parse_reference_time
from .annotate import Prediction, annotate
from .engine import Engine
from .lessons import LessonMaker, doc_input
from .model import holder_of
from .torch_pipe import TorchPipe
from .words import Words, read_words

# A sourced component is not initialised, so its data is judged after this many Docs.
_DOCS_BEFORE_JUDGING = 200


class ElasticCRF(TorchPipe):
    """Fills slots and picks intents. It serves `capsule_nlu` too, with that model."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        labels: dict[str, Any],
        settings: dict[str, Any],
        scorer: Callable | None,
    ) -> None:
        self.schema = Schema.parse(labels)
        super().__init__(vocab, model, name, self.schema, settings)
        self.scorer = scorer
        if not 1 <= settings["n_best"] <= MAX_N_BEST:
            raise ValueError(f"n_best must be from 1 to {MAX_N_BEST}, not {settings['n_best']}.")
        # The slots that have training data, once `initialize` has checked it.
        self._taught: set[str] | None = None
        self._parser = settings["locale"], ValueParser(settings["locale"])
        self._lesson_maker: LessonMaker | None = None

    @property
    def key(self) -> str:
        return self.cfg["spans_key"]

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(slot.name for slot in self.schema.slots)

    @property
    def label_data(self) -> dict[str, Any]:
        return self.schema.to_data()

    def add_slot(self, name: str, description: str | None = None, **fields: Any) -> None:
        added = Schema.parse([{"name": name, "description": description, **fields}]).slots
        self.schema = replace(self.schema, slots=self.schema.slots + added).checked()

    def remove_slot(self, name: str) -> None:
        """Remove a slot, also from the intents that list it."""
        self.schema.indices([name], "remove_slot()")
        self.schema = self.schema.with_slots(set(self.labels) - {name})

    def add_label(self, label: str) -> int:
        if label in self.schema.slot_index:
            return 0
        self.add_slot(label)
        return 1

    def predict(self, docs: Iterable[Doc]) -> list[Prediction]:
        engine = holder_of(self.model).engine()
        own_schemas: dict[int, PreparedSchema] = {}
        requests = []
        inputs: list[tuple[Words, Schema, datetime | None]] = []
        # Own schemas are known by their ids, so no Doc may be freed before the end.
        for doc in list(docs):
            attributes, words = doc._, read_words(doc)
            if not words.tokens and attributes.slot_schema is None:
                inputs.append((words, self.schema, None))
                continue
            request = self._request(attributes, words, engine, own_schemas)
            schema = request.schema.schema
            time = parse_reference_time(attributes.reference_time) if schema.is_typed else None
            inputs.append((words, schema, time))
            if words.tokens:
                requests.append(request)
        results = iter(engine.tagger(requests, self.cfg["n_best"], self.cfg["exclusive_intents"]))
        return [
            Prediction(words, schema, time, next(results) if words.tokens else _nothing(schema))
            for words, schema, time in inputs
        ]

    def request(self, doc: Doc, words: Words) -> Request:
        """What the tagger is asked about a Doc."""
        return self._request(doc._, words, holder_of(self.model).engine(), {})

    def _request(
        self, attributes: Any, words: Words, engine: Engine, seen: dict[int, PreparedSchema]
    ) -> Request:
        own, names = attributes.slot_schema, attributes.requested_slots
        if own is not None and id(own) not in seen:
            seen[id(own)] = engine.own(own)
        prepared = engine.configured(self.schema) if own is None else seen[id(own)]
        requested = [] if names is None else prepared.schema.indices(names, "doc._.requested_slots")
        return Request(words.text, prepared, requested, words.sentence_starts)

    def set_annotations(self, docs: Iterable[Doc], predictions: list[Prediction]) -> None:
        if self._parser[0] != self.cfg["locale"]:
            self._parser = self.cfg["locale"], ValueParser(self.cfg["locale"])
        for doc, prediction in zip(docs, predictions):
            annotate(doc, prediction, self.key, self.cfg["threshold"], self._parser[1])

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        intents = [intent.name for intent in self.schema.intents]
        return self.scorer(examples, **{**self.cfg, "intents": intents, **settings})

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | None = None,
        schema_path: str | Path | None = None,
    ) -> None:
        """Settle the schema and check the data. Weights that are already there are kept.

        The schema comes from `schema_path`, else the config, else `labels`, else the data.
        """
        validate_get_examples(get_examples, "ElasticCRF.initialize")
        if schema_path is not None:
            self.schema = read_schema(schema_path)
        elif self.schema == Schema():
            self.schema = Schema.parse(labels or self._labels_in(get_examples()))
        maker = LessonMaker(self.schema, self.key, self.cfg["exclusive_intents"])
        holder = holder_of(self.model)
        is_new = holder.find_network() is None
        words = set(chain.from_iterable(map(label_words, self.schema.labels)))
        for examples in minibatch(get_examples(), size=256):
            lessons = maker(examples, in_part=False)
            if is_new:
                words.update(word for lesson in lessons for word in lesson.text.words)
        if is_new:
            holder.set_network(holder.source.untrained(words, self.schema))
        # Called with no data, nlp.initialize() passes one unannotated text.
        if maker.tally.docs == 1 and examples[0].reference.text.split() == ["x", "y", "z"]:
            return
        maker.tally.require_usable()
        maker.tally.warn(self.name)
        # New weights know nothing of a slot with no data. Left free, it would take any word.
        self._taught, self._lesson_maker = set(self.labels if is_new else maker.tally.usable), None

    def _labels_in(self, examples: Iterable[Example]) -> list[str]:
        docs = (e.reference for e in examples if doc_input(e, "slot_schema") is None)
        return sorted({span.label_ for doc in docs for span in doc.spans.get(self.key, ())})

    def lesson_maker(self) -> LessonMaker:
        if self._lesson_maker is None or self._lesson_maker.schema is not self.schema:
            untaught = set(self.labels) - (self._taught or set())
            settings = self.key, self.cfg["exclusive_intents"], untaught
            self._lesson_maker = LessonMaker(self.schema, *settings)
        return self._lesson_maker

    def _lessons(self, examples: list[Example]) -> list[Lesson]:
        maker = self.lesson_maker()
        lessons = maker(examples)
        if self._taught is None:
            if maker.tally.docs >= _DOCS_BEFORE_JUDGING or maker.tally.has_lost_spans:
                maker.tally.require_usable()
            maker.tally.warn(self.name)
        return lessons

    def _state(self) -> dict[str, Any]:
        return {
            "schema": self.schema.to_data(),
            "settings": self.cfg,
            "configured_schema": self._configured_labels.to_data(),
            "configured_settings": self._configured_settings,
        }

    def _restore(self, state: dict[str, Any]) -> None:
        before, schema = Schema.parse(state["configured_schema"]), Schema.parse(state["schema"])
        if self._merge_saved(state["settings"], before, state["configured_settings"]):
            schema = schema.overridden(before, self._configured_labels)
        self.schema = schema


def _nothing(schema: Schema) -> Result:
    return Result([Reading(1.0, None, [])], [], [0.0] * len(schema.intents))
