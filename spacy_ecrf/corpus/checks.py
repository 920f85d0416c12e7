"""What is wrong with training data or its schema."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Literal, NamedTuple
from zlib import crc32

import numpy as np

from ..schema import Intent, Schema, Slot, normalize
from .gold_data import GoldData
from .records import Mention, Utterance
from .splitting import text_key
from .tidy import in_context

_SIMILAR_DESCRIPTIONS = 0.9
# difflib is too slow for every pair of thousands of labels.
_CANDIDATES, _HINTED_NAMES = 3, 20
_TRIGRAM_BUCKETS = 1024
_FILLER_WORDS = {"a", "an", "the", "of", "s"}


class Finding(NamedTuple):
    """An error is a label that training cannot use. A warning costs accuracy or honesty."""

    severity: Literal["error", "warning"]
    problem: str
    remedy: str
    cases: list[str]


def find_problems(training: GoldData, dev: GoldData | None, schema: Schema | None) -> list[Finding]:
    """Errors first, then warnings."""
    findings: list[Finding] = []
    for data in filter(None, (training, dev)):
        findings += _check_spans_key(data)
        findings += _check_spans(data)
        findings += _check_conflicts(data)
        findings += _check_against_schema(data, schema)
    if dev:
        findings.append(_check_leaks(training, dev))
    if schema:
        findings.append(_check_coverage(training, schema))
        findings.append(_check_descriptions(schema))
    return sorted((item for item in findings if item.cases), key=lambda item: item.severity)


def _check_spans_key(data: GoldData) -> Iterator[Finding]:
    place = f"doc.spans[{data.spans_key!r}]"
    elsewhere = [f"{data.path}: {n:,} in {key}" for key, n in data.other_spans.items() if n]
    has_spans = any(utterance.mentions for utterance in data.utterances)
    has_intents = any(utterance.intents for utterance in data.utterances)
    if not data.utterances:
        yield Finding("error", "No Docs", "Convert the data again.", [str(data.path)])
    elif not has_spans and elsewhere:
        remedy = f"Move them to {place}, or set --spans-key and the component's spans_key."
        yield Finding("error", f"Spans under another key than {place}", remedy, elsewhere)
    elif not has_spans:
        severity: Literal["error", "warning"] = "warning" if has_intents else "error"
        remedy = "Training would learn to find no slots. Label some values."
        yield Finding(severity, f"No spans in {place}", remedy, [str(data.path)])
    else:
        cases = [item.origin for item in data.utterances if item.origin in data.unlabelled]
        remedy = "Give a text that holds no slots an empty group."
        yield Finding("warning", f"Docs without {place}", remedy, cases)


def _check_spans(data: GoldData) -> Iterator[Finding]:
    overlapping, undeclared = [], []
    for utterance in data.utterances:
        reach = 0
        for mention in utterance.mentions:
            if mention.start < reach:
                overlapping.append(_case(utterance, mention))
            reach = max(reach, mention.end)
            if utterance.annotated is not None and mention.label not in utterance.annotated:
                undeclared.append(_case(utterance, mention))
    remedy = "A token can have only one slot. Keep one span of each pair."
    yield Finding("error", "Overlapping spans", remedy, overlapping)
    remedy = "They start or end inside a token. Widen them, or change the tokenizer."
    yield Finding("error", "Misaligned spans", remedy, data.misaligned)
    remedy = "Add their labels to the Doc's list."
    yield Finding("error", "Spans outside doc._.annotated_slots", remedy, undeclared)


def _check_conflicts(data: GoldData) -> Iterator[Finding]:
    # A different question or schema is a reason for different labels.
    copies = defaultdict(list)
    for item in data.utterances:
        if item.origin not in data.unlabelled and item.origin not in data.own_schemas:
            annotated = None if item.annotated is None else frozenset(item.annotated)
            copies[normalize(item.text), frozenset(item.requested), annotated].append(item)
    cases = []
    for group in copies.values():
        by_spans = {_span_labels(item): item for item in group}
        by_intents = {frozenset(item.intents): item for item in group if item.intents is not None}
        if len(by_spans) > 1 or len(by_intents) > 1:
            first, second, *_ = by_spans.values() if len(by_spans) > 1 else by_intents.values()
            cases.append(f"{first.text!r:.80}: {_reading(first)}, but {_reading(second)}")
    remedy = "Choose one reading for each, or set doc._.requested_slots to tell them apart."
    yield Finding("warning", "Texts labelled in two ways", remedy, cases)


def _span_labels(utterance: Utterance) -> tuple[tuple[str, str], ...]:
    return tuple((normalize(utterance.text[a:b]), label) for a, b, label in utterance.mentions)


def _reading(utterance: Utterance) -> str:
    spans = [f"{label}={value!r}" for value, label in _span_labels(utterance)]
    return f"{' '.join([*(utterance.intents or ()), *spans]) or 'nothing'} ({utterance.origin})"


def _check_against_schema(data: GoldData, shared: Schema | None) -> Iterator[Finding]:
    unknown_slots: Counter[str] = Counter()
    unknown_intents: Counter[str] = Counter()
    forbidden: list[str] = []
    for utterance, schema in _with_schemas(data, shared):
        labels = Counter(mention.label for mention in utterance.mentions)
        named = {*labels, *utterance.requested, *(utterance.annotated or ())}
        unknown_slots.update(name for name in named if name not in schema.slot_index)
        intents = [item for item in schema.intents if item.name in (utterance.intents or ())]
        # A schema without intents leaves doc.cats to other components.
        if schema.intents:
            unknown_intents.update(set(utterance.intents or ()) - {item.name for item in intents})
        for mention in utterance.mentions:
            if (index := schema.slot_index.get(mention.label)) is not None:
                value = utterance.text[mention.start : mention.end]
                # A requested slot is allowed under every intent.
                binding = [] if mention.label in utterance.requested else intents
                if rule := _broken_rule(schema.slots[index], value, labels, binding):
                    forbidden.append(f"{_case(utterance, mention)} {rule}")
    remedy = "Add them to the schema, or correct the data."
    cases = _unknown_names(data, unknown_slots, shared.slots if shared else ())
    yield Finding("error", "Labels with no slot", remedy, cases)
    cases = _unknown_names(data, unknown_intents, shared.intents if shared else ())
    yield Finding("error", "Intents missing from the schema", remedy, cases)
    remedy = "They can never be predicted. Loosen the schema, or correct the data."
    yield Finding("warning", "Spans that the schema forbids", remedy, forbidden)


def _with_schemas(data: GoldData, shared: Schema | None) -> Iterator[tuple[Utterance, Schema]]:
    parsed: dict[str, Schema] = {}
    for utterance in data.utterances:
        if (own := data.own_schemas.get(utterance.origin)) is not None:
            try:
                if (key := repr(own)) not in parsed:
                    parsed[key] = Schema.parse(own)
            except (ValueError, RecursionError) as error:
                raise ValueError(f"{utterance.origin}: doc._.slot_schema: {error}") from None
            yield utterance, parsed[key]
        elif shared:
            yield utterance, shared


def _broken_rule(slot: Slot, value: str, labels: Counter[str], intents: list[Intent]) -> str | None:
    if slot.values and normalize(value) not in slot.forms:
        return "is not among the slot's values"
    if slot.pattern is not None and not re.fullmatch(slot.pattern, value):
        return "does not match the slot's pattern"
    if not slot.multiple and labels[slot.name] > 1:
        return "is one of several, but the slot has multiple: false"
    if intents and all(item.slots is not None and slot.name not in item.slots for item in intents):
        return f"is not among the slots of {intents[0].name}"
    return None


def _unknown_names(
    data: GoldData, counts: Counter[str], known: tuple[Slot | Intent, ...]
) -> list[str]:
    names = {item.name.lower(): item.name for item in known}
    cases: list[str] = []
    for name, count in counts.most_common():
        close = get_close_matches(name.lower(), names, n=1) if len(cases) < _HINTED_NAMES else []
        hint = f" (did you mean {names[close[0]]!r}?)" if close else ""
        cases.append(f"{name!r} in {count:,} of the Docs of {data.path}{hint}")
    return cases


def _check_leaks(training: GoldData, dev: GoldData) -> Finding:
    seen = {text_key(utterance.text) for utterance in training.utterances}
    return Finding(
        "warning",
        "Dev texts that also occur in training",
        "They flatter the scores. Remove them from one side, as `convert --dev` does.",
        [f"{i.origin}: {i.text!r:.80}" for i in dev.utterances if text_key(i.text) in seen],
    )


def _check_coverage(training: GoldData, schema: Schema) -> Finding:
    labels = {label for item in training.utterances for _, _, label in item.mentions}
    intents = {intent for item in training.utterances for intent in item.intents or ()}
    return Finding(
        "warning",
        "Slots and intents with no data",
        "They rest on their descriptions alone. Add examples, or remove unwanted ones.",
        [f"slot {slot.name!r}" for slot in schema.slots if slot.name not in labels]
        + [f"intent {intent.name!r}" for intent in schema.intents if intent.name not in intents],
    )


def _check_descriptions(schema: Schema) -> Finding:
    cases = [*_near_identical(schema.slots), *_near_identical(schema.intents)]
    remedy = "The model tells labels apart by their descriptions. Say how they differ."
    return Finding("warning", "Near-identical descriptions", remedy, cases)


def _near_identical(labels: tuple[Slot | Intent, ...]) -> Iterator[str]:
    texts = [_content_words(label.description) for label in labels]
    for label, text, indices in zip(labels, texts, _likest_earlier(texts)):
        earlier = {texts[index]: labels[index] for index in indices}
        for close in get_close_matches(text, earlier, n=1, cutoff=_SIMILAR_DESCRIPTIONS):
            first = earlier[close]
            yield (
                f"{first.name!r} ({first.description!r}) and {label.name!r} ({label.description!r})"
            )


def _likest_earlier(texts: list[str]) -> Iterator[np.ndarray]:
    """For each text, the few before it that share most of their letter trigrams with it."""
    vectors = np.zeros((len(texts), _TRIGRAM_BUCKETS), np.float32)
    for vector, text in zip(vectors, texts):
        padded = f"  {text} ".encode()
        hashes = [crc32(padded[i : i + 3]) % _TRIGRAM_BUCKETS for i in range(len(padded) - 2)]
        np.add.at(vector, hashes, 1)
        vector /= np.linalg.norm(vector)
    for index, likeness in enumerate(vectors @ vectors.T):
        yield np.argsort(-likeness[:index])[:_CANDIDATES]


def _content_words(description: str) -> str:
    """Sorted, so that "city of departure" equals "departure city"."""
    words = (text_key(word) for word in re.split(r"[\s'_-]+", normalize(description)))
    return " ".join(sorted(word for word in words if word not in _FILLER_WORDS))


def _case(utterance: Utterance, mention: Mention) -> str:
    return f"{utterance.origin}: {in_context(utterance, mention)}"
