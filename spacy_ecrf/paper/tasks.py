"""The splits of section 4, and its exact-match accuracy."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from ..corpus.records import Utterance

# A slot, and a text that fills it.
Value = tuple[str, str]
_VALIDATION_SHARE = 0.2


class Task(NamedTuple):
    train: list[Utterance]
    dev: list[Utterance]
    test: list[Utterance]
    # What counts as known at test time: values in a domain, and slots across domains.
    known: set[Value] | set[str]


def values_of(utterance: Utterance) -> set[Value]:
    return {(slot, utterance.text[start:end]) for start, end, slot in utterance.mentions}


def all_values(utterances: Iterable[Utterance]) -> set[Value]:
    return {value for utterance in utterances for value in values_of(utterance)}


def in_domain(utterances: Sequence[Utterance], unknown_share: float, rng: Random) -> Task:
    """Withhold random values, with every utterance that has one, until that share is unknown."""
    counts = Counter(value for utterance in utterances for value in values_of(utterance))
    withheld: set[int] = set()
    for holders in _holders_in_random_order(utterances, rng):
        if sum(not count for count in counts.values()) >= unknown_share * len(counts):
            break
        for index in holders - withheld:
            counts.subtract(values_of(utterances[index]))
        withheld |= holders
    # Utterances with no value are shared out like the others, so that precision counts them.
    blank = [index for index, utterance in enumerate(utterances) if not utterance.mentions]
    share = len(withheld) / (len(utterances) - len(blank))
    withheld.update(rng.sample(blank, round(share * len(blank))))
    rest, test = _split(utterances, withheld)
    return Task(*with_validation(rest, rng), test, all_values(rest))


def cross_domain(source: Sequence[Utterance], target: Sequence[Utterance], rng: Random) -> Task:
    return Task(*with_validation(source, rng), list(target), {s for s, _ in all_values(source)})


def with_validation(
    utterances: Sequence[Utterance], rng: Random
) -> tuple[list[Utterance], list[Utterance]]:
    """Split 4:1, so that about half of the smaller part has a value that the larger one lacks."""
    size = round(_VALIDATION_SHARE * len(utterances))
    chosen: set[int] = set()
    for holders in _holders_in_random_order(utterances, rng):
        if len(chosen | holders) <= size // 2:
            chosen |= holders
    others = [index for index in range(len(utterances)) if index not in chosen]
    return _split(utterances, chosen | set(rng.sample(others, size - len(chosen))))


def _holders_in_random_order(utterances: Sequence[Utterance], rng: Random) -> Iterator[set[int]]:
    """For each value, the indices of the utterances that have it."""
    holders = defaultdict(set)
    for index, utterance in enumerate(utterances):
        for value in values_of(utterance):
            holders[value].add(index)
    return (holders[value] for value in rng.sample(sorted(holders), len(holders)))


def _split(
    utterances: Sequence[Utterance], chosen: Collection[int]
) -> tuple[list[Utterance], list[Utterance]]:
    rest = [utterance for index, utterance in enumerate(utterances) if index not in chosen]
    return rest, [utterances[index] for index in sorted(chosen)]


def accuracies(task: Task, predictions: Iterable[set[tuple[int, int, str]]]) -> dict[str, float]:
    """The share of gold spans found exactly, and the precision, by kind of value or slot."""
    tally: Counter[tuple[str, str]] = Counter()
    for utterance, predicted in zip(task.test, predictions, strict=True):
        gold = set(utterance.mentions)
        for count, spans in (("gold", gold), ("found", predicted), ("right", gold & predicted)):
            for start, end, slot in spans:
                is_known = slot in task.known or (slot, utterance.text[start:end]) in task.known
                tally.update([("known" if is_known else "unknown", count), ("total", count)])
    return {
        f"{kind} {name}": tally[kind, "right"] / max(1, tally[kind, count])
        for kind in ("known", "unknown", "total")
        for name, count in (("accuracy", "gold"), ("precision", "found"))
    }
