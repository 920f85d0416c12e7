"""Turn labelled texts, each with a schema of its own, into tensors."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from ..matching import REQUESTED, Match, Text
from ..schema import Intent, Schema, Slot
from .chain import N_KINDS, span_kinds
from .pieces import Splitter


@dataclass
class Lesson:
    """One text and what is known about it. Slots and intents are indices into the schema."""

    text: Text
    schema: Schema
    spans: Sequence[tuple[int, int, int]] = ()
    # None if unknown; empty if the text fits no intent.
    intents: Sequence[int] | None = None
    exclusive_intents: bool = True
    requested: Sequence[int] = ()
    matches: Sequence[Match] = ()
    # The slots that the text was labelled for; None for all.
    annotated: Sequence[int] | None = None
    # Words whose tags are unknown.
    unknown: Sequence[int] = ()

    def joint_intent(self) -> int | None:
        """1 + the intent that is scored together with the spans, 0 for "no intent", else None."""
        intents = self.intents
        if intents is None or len(intents) > 1 or not self.exclusive_intents:
            return None
        if not intents:
            return 0 if self.schema.intents else None
        allowed = self.schema.intent_slots[intents[0]]
        outside = {slot for _, _, slot in self.spans} - set(self.requested)
        return intents[0] + 1 if allowed is None or outside <= allowed else None


class Pieces(NamedTuple):
    """Texts and then descriptions, as one encoder's pieces, end to end."""

    ids: Tensor
    lengths: list[int]
    n_texts: int
    # Where each piece of a text is added up: in its word, as an index into [texts * words], and
    # in its text. Framing pieces go to one spare word at the end.
    word: Tensor
    text: Tensor
    # [descriptions, pieces]: indices into `ids`, and which of them are real.
    described: Tensor
    described_mask: Tensor


class Batch(NamedTuple):
    """What does not depend on the encoder. Masks are True where a thing is real or allowed."""

    # Indices of descriptions. There is one row of them if all rows share a schema.
    slots: Tensor  # [rows, slots]
    intents: Tensor  # [rows, intents]
    intent_mask: Tensor
    allowed: Tensor  # [rows, words, tags]
    gold: Tensor  # [rows, words, tags]: every tag that the labels leave possible
    cues: Tensor  # [cues, 5]: row, word, slot, cue, kind
    cue_strengths: Tensor
    # A row's variants are its distinct slot sets. The first is for "no intent".
    variant_slots: Tensor  # [rows, variants, slots]
    variant_of: Tensor  # [rows, 1 + intents]
    strays: Tensor  # [rows, slots]: whose spans cost extra with no intent
    slot_spreads: Tensor  # [rows, 1, 1]
    joint_intent: Tensor  # [rows]: as in Lesson, with -1 for None
    intent_targets: Tensor  # [rows, intents]: 1, 0, or -1 if unknown


Tensors = TypeVar("Tensors", Pieces, Batch)


def to_device(tensors: Tensors, device: torch.device) -> Tensors:
    moved: list[Any] = [
        item.to(device, non_blocking=True) if isinstance(item, Tensor) else item for item in tensors
    ]
    return type(tensors)(*moved)


def _schemas(lessons: Sequence[Lesson]) -> dict[int, Schema]:
    return {id(lesson.schema): lesson.schema for lesson in lessons}


def split_lessons(lessons: Sequence[Lesson], splitter: Splitter) -> Pieces:
    labels = [label for schema in _schemas(lessons).values() for label in schema.labels]
    return split_pieces([lesson.text.words for lesson in lessons], labels, splitter)


def split_pieces(
    texts: Sequence[Sequence[str]], labels: Sequence[Slot | Intent], splitter: Splitter
) -> Pieces:
    n_words = max(map(len, texts), default=0)
    spare = len(texts) * n_words
    sequences: list[Sequence[int]] = []
    words: list[int] = []
    for row, text in enumerate(texts):
        split = splitter.split(text)
        sequences.append(splitter.frame(split))
        words += [spare] * len(splitter.prefix)
        words += [index for index, word in enumerate(split, row * n_words) for _ in word]
        words += [spare] * len(splitter.suffix)
    sequences += map(splitter.label, labels)
    lengths = np.array([len(sequence) for sequence in sequences])
    starts, label_lengths = (lengths.cumsum() - lengths)[len(texts) :], lengths[len(texts) :]
    steps = np.arange(label_lengths.max(initial=1))
    mask = steps < label_lengths[:, None]
    return Pieces(
        torch.from_numpy(np.fromiter(chain.from_iterable(sequences), np.int64)),
        lengths.tolist(),
        len(texts),
        torch.from_numpy(np.array(words, np.int64)),
        torch.from_numpy(np.repeat(np.arange(len(texts)), lengths[: len(texts)])),
        torch.from_numpy(starts[:, None] + steps * mask),
        torch.from_numpy(mask),
    )


def cue_entries(
    n_words: int, matches: Sequence[Match], requested: Sequence[int]
) -> dict[tuple[int, int, int, int], float]:
    """From (word, slot, cue, kind of tag) to the cue's strength there."""
    entries = {
        (word, slot, REQUESTED, kind): 1.0
        for slot in requested
        for word in range(n_words)
        for kind in range(N_KINDS)
    }
    for start, end, slot, cue, strength in matches:
        if strength:
            for word, kind in enumerate(span_kinds(end - start), start):
                entries[word, slot, cue, kind] = strength
    return entries


def collate(lessons: Sequence[Lesson]) -> Batch:
    schemas = _schemas(lessons)
    n_rows, n_words = len(lessons), max(len(lesson.text.words) for lesson in lessons)
    n_slots = max(1, *(len(schema.slots) for schema in schemas.values()))
    n_intents = max(len(schema.intents) for schema in schemas.values())
    n_variants = 1 + max(len(set(schema.intent_slots)) for schema in schemas.values())
    sizes = [len(schema.labels) for schema in schemas.values()]
    first_label = dict(zip(schemas, np.cumsum([0, *sizes])))

    slots, intents = np.zeros((n_rows, n_slots), int), np.zeros((n_rows, n_intents), int)
    intent_mask = np.zeros((n_rows, n_intents), bool)
    allowed, gold = np.zeros((2, n_rows, n_words, 1 + n_slots * N_KINDS), bool)
    allowed[..., 0] = gold[..., 0] = True
    variant_slots = np.ones((n_rows, n_variants, n_slots), bool)
    variant_of = np.zeros((n_rows, 1 + n_intents), int)
    strays = np.zeros((n_rows, n_slots), bool)
    joint_intent, intent_targets = np.full(n_rows, -1), np.full((n_rows, n_intents), -1)
    cues: dict[tuple[int, ...], float] = {}
    for row, lesson in enumerate(lessons):
        schema, length = lesson.schema, len(lesson.text.words)
        own_slots, own_intents = len(schema.slots), len(schema.intents)
        labels = first_label[id(schema)] + np.arange(own_slots + own_intents)
        slots[row, :own_slots], intents[row, :own_intents] = labels[:own_slots], labels[own_slots:]
        intent_mask[row, :own_intents] = True
        _mark_tags(lesson, allowed[row, :length], gold[row, :length])
        for entry, strength in cue_entries(length, lesson.matches, lesson.requested).items():
            cues[row, *entry] = strength
        if lesson.intents is not None:
            intent_targets[row, :own_intents] = 0
            intent_targets[row, list(lesson.intents)] = 1
        if (intent := lesson.joint_intent()) is not None:
            joint_intent[row] = intent
            masks, variants = schema.slot_sets
            variant_slots[row, : len(masks), :own_slots] = masks
            variant_of[row, : len(variants)] = variants
            strays[row] = True
            variant_slots[row, :, list(lesson.requested)] = True
            strays[row, list(lesson.requested)] = False
    if len(schemas) == 1:
        slots, intents = slots[:1], intents[:1]
    arrays = (slots, intents, intent_mask, allowed, gold, np.array(list(cues), int).reshape(-1, 5))
    strengths = np.array(list(cues.values()), np.float32)
    spreads = np.array([[[lesson.schema.slot_spread]] for lesson in lessons], np.float32)
    joint = (variant_slots, variant_of, strays, spreads, joint_intent, intent_targets)
    return Batch(*map(torch.from_numpy, (*arrays, strengths, *joint)))


def _mark_tags(lesson: Lesson, allowed: np.ndarray, gold: np.ndarray) -> None:
    slots = lesson.schema.slots

    def tags_of(flags: Sequence[bool]) -> np.ndarray:
        return 1 + np.flatnonzero(np.repeat(np.array(flags, bool), N_KINDS))

    allowed[:, tags_of([not slot.is_bound for slot in slots])] = True
    for start, end, slot in (*(match[:3] for match in lesson.matches), *lesson.spans):
        for word, kind in enumerate(span_kinds(end - start), start):
            allowed[word, 1 + slot * N_KINDS + kind] = True
    if lesson.annotated is not None:
        gold[:, tags_of([index not in lesson.annotated for index in range(len(slots))])] = True
    gold[list(lesson.unknown)] = True
    for start, end, slot in lesson.spans:
        gold[start:end] = False
        for word, kind in enumerate(span_kinds(end - start), start):
            gold[word, 1 + slot * N_KINDS + kind] = True
