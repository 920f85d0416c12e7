"""The splits have the properties that section 4 states."""

from random import Random

import pytest

from spacy_ecrf.corpus.records import Mention, Utterance
from spacy_ecrf.paper.tasks import Task, accuracies, all_values, cross_domain, in_domain, values_of


def corpus(slots, size=1500):
    rng, utterances = Random(0), []
    for _ in range(size):
        chosen = rng.sample(slots, rng.randint(0, 2))
        text = " ".join(f"{int(rng.paretovariate(0.4)) % 90:02}" for _ in chosen) + " please"
        mentions = [Mention(3 * n, 3 * n + 2, slot) for n, slot in enumerate(chosen)]
        utterances.append(Utterance(text, mentions))
    return utterances


@pytest.mark.parametrize("unknown_share", [0.25, 0.5, 0.75])
def test_the_value_ratio_and_the_validation_set(unknown_share):
    utterances = corpus(["time", "date", "movie"])
    train, dev, test, known = task = in_domain(utterances, unknown_share, Random(1))
    assert sorted(map(id, train + dev + test)) == sorted(map(id, utterances))
    assert known == all_values(train + dev)
    n_unknown = len(all_values(test) - known)
    assert n_unknown / (n_unknown + len(known)) == pytest.approx(unknown_share, abs=0.03)
    assert len(train) / len(dev) == pytest.approx(4, abs=0.05)
    unseen = [bool(values_of(utterance) - all_values(train)) for utterance in dev]
    assert sum(unseen) / len(dev) == pytest.approx(0.5, abs=0.08)
    assert task == in_domain(utterances, unknown_share, Random(1))
    assert task != in_domain(utterances, unknown_share, Random(2))


def test_across_domains_only_shared_slots_are_known():
    target = corpus(["time", "meal"], 50)
    task = cross_domain(corpus(["time", "movie"]), target, Random(0))
    assert task.test == target and task.known == {"time", "movie"}


def test_accuracy_and_precision_count_exact_spans():
    test = [Utterance("aa bb cc", [Mention(0, 2, "x"), Mention(3, 5, "x"), Mention(6, 8, "y")])]
    predicted = {(0, 2, "x"), (3, 8, "x"), (6, 8, "y"), (0, 2, "y")}
    assert accuracies(Task([], [], test, {("x", "aa")}), [predicted]) == pytest.approx(
        {
            "known accuracy": 1,
            "known precision": 1,
            "unknown accuracy": 1 / 2,
            "unknown precision": 1 / 3,
            "total accuracy": 2 / 3,
            "total precision": 2 / 4,
        }
    )
