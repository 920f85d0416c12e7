"""Whole predictions, and the training loss, against enumeration of every legal reading."""

import math
import random
import re
from collections import defaultdict
from itertools import pairwise

import numpy as np
import pytest
import torch

from spacy_ecrf.decoding.prepared import Request
from spacy_ecrf.decoding.tagger import Tagger
from spacy_ecrf.matching import Text
from spacy_ecrf.nn.batch import Lesson, collate, split_lessons
from spacy_ecrf.nn.network import negative_log_likelihood
from spacy_ecrf.nn.storage import load_model
from spacy_ecrf.schema import Schema

VOCABULARY = ["from", "to", "leeds", "porto", "two", "7"]


def draw_problem(seed, constrained=True, with_intents=True):
    rng = random.Random(seed)
    words = rng.choices(VOCABULARY, k=rng.randint(1, 5))
    slots = []
    for name, word in zip("abc", rng.sample(VOCABULARY, 3)):
        slot = {"name": name, "description": f"{word} {rng.choice(VOCABULARY)}"}
        if constrained:
            slot["multiple"] = rng.random() < 0.4
            spans = [" ".join(words[i : i + rng.randint(1, 3)]) for i in range(len(words))]
            slot |= rng.choice(
                [{}, {}, {"values": spans}, {"examples": spans[:1]}, {"pattern": r"(t\w+ ?)+|\d"}]
            )
        slots.append(slot)
    intents = [
        {"name": word, "slots": rng.choice([None, rng.sample("abc", rng.randint(0, 2))])}
        for word in rng.sample(VOCABULARY, rng.choice([0, 3]) * with_intents)
    ]
    requested = rng.choice([[], [], [rng.randrange(3)]])
    return (
        Text(words, [" "] * len(words)),
        Schema.parse({"slots": slots, "intents": intents}),
        requested,
    )


def segmentations(start, length):
    if start == length:
        yield ()
        return
    yield from segmentations(start + 1, length)
    for end in range(start + 1, length + 1):
        for rest in segmentations(end, length):
            yield from (((start, end, slot), *rest) for slot in range(3))


def is_legal(spans, intent, text, schema, requested, counting):
    for start, end, index in spans:
        slot, words = schema.slots[index], " ".join(text.words[start:end])
        listed = intent and schema.intents[intent - 1].slots
        if (
            (slot.values and words not in [entry.value for entry in slot.values])
            or (slot.pattern and not re.fullmatch(slot.pattern, words))
            or (counting and not slot.multiple and sum(s[2] == index for s in spans) > 1)
            or (
                intent and listed is not None and slot.name not in listed and index not in requested
            )
        ):
            return False
    return True


@torch.no_grad()
def enumerate_readings(network, lesson, counting=True):
    """From (0 or 1 + intent, spans) to its probability, using the training path's raw scores."""
    text, schema = lesson.text, lesson.schema
    probe = Lesson(text, schema, intents=[], requested=lesson.requested, matches=lesson.matches)
    scores = network(split_lessons([probe], network.splitter), collate([probe]))
    stray_cost = network.head.text_weights().stray_cost.item() + schema.slot_spread
    nodes, edges = scores.nodes[:, 0, 0].numpy(), scores.edges[0].numpy()
    readings = {}
    for spans in segmentations(0, len(text.words)):
        tags = [0] * len(text.words)
        for start, end, slot in spans:
            kinds = [3] if end - start == 1 else [0, *[1] * (end - start - 2), 2]
            tags[start:end] = [1 + 4 * slot + kind for kind in kinds]
        score = sum(nodes[range(len(tags)), tags]) + sum(edges[x] for x in pairwise([0, *tags, 0]))
        n_strays = sum(slot not in lesson.requested for _, _, slot in spans)
        for intent, prior in enumerate(scores.intents[0].tolist()):
            if is_legal(spans, intent, text, schema, lesson.requested, counting):
                readings[intent, spans] = score + prior + bool(intent) * n_strays * stray_cost
    total = np.logaddexp.reduce(list(readings.values()))
    return {reading: math.exp(score - total) for reading, score in readings.items()}


@pytest.fixture(scope="module")
def tagger(tiny_model):
    return Tagger(load_model(str(tiny_model)), quantize=False)


def decode(tagger, problem, n_best):
    text, schema, requested = problem
    prepared = tagger.prepare(schema)
    (result,) = tagger([Request(text, prepared, requested)], n_best)
    lesson = Lesson(text, schema, requested=requested, matches=prepared.matcher(text))
    return result, enumerate_readings(tagger.network, lesson)


def key(reading):
    return 0 if reading.intent is None else reading.intent + 1, tuple(reading.spans)


def span_probability(expected, span):
    return sum(p for (_, spans), p in expected.items() if span in spans)


@pytest.mark.parametrize("seed", range(15))
def test_plain_slots_are_exact(tagger, seed):
    result, expected = decode(tagger, draw_problem(seed, False, False), 1)
    assert key(result.readings[0]) == max(expected, key=expected.get)
    assert result.readings[0].probability == pytest.approx(max(expected.values()), abs=1e-4)
    marginals = [span_probability(expected, span) for span in result.readings[0].spans]
    assert result.scores == pytest.approx(marginals, abs=1e-4)


@pytest.mark.parametrize("n_best", [1, 5])
@pytest.mark.parametrize("seed", range(60))
def test_constraints_and_intents(tagger, seed, n_best):
    result, expected = decode(tagger, draw_problem(seed), n_best)
    intents = defaultdict(float)
    for (intent, _), probability in expected.items():
        intents[intent] += probability
    winner = max(intents, key=intents.get)
    best = max((reading for reading in expected if reading[0] == winner), key=expected.get)
    # A winner that lacks the likeliest reading is raised until it has it.
    lift = max(expected.values()) / expected[best]
    total = 1 + intents[winner] * (lift - 1)
    expected = {r: p * (lift if r[0] == winner else 1) / total for r, p in expected.items()}

    found = [key(reading) for reading in result.readings]
    assert found[0] == best
    assert len(set(found)) == len(found) == min(n_best, len(expected))
    ranked = sorted(expected.values(), reverse=True)[:n_best]
    assert [expected[reading] for reading in found] == pytest.approx(ranked, rel=0.03)
    assert [r.probability for r in result.readings] == pytest.approx(ranked, abs=0.02)
    assert result.scores == pytest.approx(
        [span_probability(expected, s) for s in best[1]], abs=0.02
    )
    for index, probability in enumerate(result.intent_probabilities, 1):
        own = sum(p for (intent, _), p in expected.items() if intent == index)
        assert probability == pytest.approx(own, abs=0.02)


@pytest.mark.parametrize("seed", range(20))
def test_the_loss_sums_over_what_was_not_labelled(tagger, seed):
    text, schema, requested = draw_problem(seed, constrained=False)
    lesson = Lesson(text, schema, requested=requested)
    expected = enumerate_readings(tagger.network, lesson)
    rng = random.Random(seed)
    intent, spans = rng.choice(sorted(expected))
    lesson.annotated = annotated = rng.sample(range(3), rng.randint(1, 3))
    lesson.spans = [span for span in spans if span[2] in annotated]
    lesson.intents = [intent - 1] if intent else []
    agreeing = sum(
        p
        for (other, own), p in expected.items()
        if other == intent and [span for span in own if span[2] in annotated] == lesson.spans
    )
    # In a batch with another schema, and without the term for intents scored one by one.
    other_text, other_schema, _ = draw_problem(seed + 100)
    lessons = [lesson, Lesson(other_text, other_schema)]
    batch = collate(lessons)
    batch.intent_targets.fill_(-1)
    scores = tagger.network(split_lessons(lessons, tagger.network.splitter), batch)
    loss = negative_log_likelihood(scores, batch)[0].item()
    assert loss == pytest.approx(-math.log(agreeing), abs=1e-3)


@pytest.mark.parametrize("n_best", [1, 3])
def test_decoding_in_torch_as_on_a_gpu_agrees_with_numpy(tagger, n_best):
    problems, results = [draw_problem(seed) for seed in range(20)], []
    for own in (tagger, Tagger(tagger.network, device=torch.device("cpu"))):
        requests = [Request(text, own.prepare(schema), asked) for text, schema, asked in problems]
        results.append(own(requests, n_best))
    for expected, result in zip(*results):
        assert list(map(key, result.readings)) == list(map(key, expected.readings))
        assert result.scores == pytest.approx(expected.scores, abs=1e-4)
        assert result.intent_probabilities == pytest.approx(expected.intent_probabilities, abs=1e-4)
