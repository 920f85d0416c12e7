"""Write a decoded result onto its Doc."""

from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup

from .. import SPANS_KEY
from ..decoding.prepared import Result
from ..extensions import DETAILS, span_key
from ..schema import Schema, Slot, normalize
from ..values import ValueParser
from .words import Words


class Prediction(NamedTuple):
    words: Words
    schema: Schema
    # None if the schema has no typed slot.
    reference_time: datetime | None
    result: Result


def annotate(
    doc: Doc, prediction: Prediction, key: str, threshold: float, parser: ValueParser
) -> None:
    words, schema, reference_time, result = prediction
    spans, scores, details = [], [], {}
    span_id = 0 if key == SPANS_KEY else key
    intents = [intent.name for intent in schema.intents]
    if key in doc.spans and (earlier := doc.spans[key].attrs.get("intents")):
        doc.cats = {name: score for name, score in doc.cats.items() if name not in earlier}
        doc._.intent = None
    for (start, end, index), score in zip(result.readings[0].spans, result.scores):
        # Rounded first, so that the threshold sees the very number that users do.
        score = float(np.float32(score))
        if score >= threshold:
            slot = schema.slots[index]
            first, last = words.tokens[start], words.tokens[end - 1]
            spans.append(Span(doc, first, last + 1, slot.name, span_id=span_id))
            scores.append(score)
            value = _value(words.text.slice(start, end), slot, parser, reference_time)
            details[span_key(*words.characters(start, end), slot.name)] = [score, value]
    attrs = {"scores": np.array(scores, np.float32), DETAILS: details, "intents": intents}
    doc.spans[key] = SpanGroup(doc, name=key, attrs=attrs, spans=spans)

    readings = [
        {
            "probability": probability,
            "intent": None if intent is None else schema.intents[intent].name,
            "spans": [[*words.characters(i, j), schema.slots[slot].name] for i, j, slot in found],
        }
        for probability, intent, found in result.readings
    ]
    attributes = doc._
    attributes.slot_readings = readings
    if schema.intents:
        doc.cats.update(zip(intents, result.intent_probabilities))
        attributes.intent = readings[0]["intent"]


def _value(text: str, slot: Slot, parser: ValueParser, reference_time: datetime | None) -> Any:
    if slot.canonical:
        text = slot.canonical.get(normalize(text), text)
    if slot.type is None or reference_time is None:
        return text
    return parser.parse(text, slot.type, reference_time, slot.prefer)
