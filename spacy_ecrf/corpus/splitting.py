"""Split a dev set off the training data."""

import random
import re
from collections import Counter, defaultdict

from .records import Utterance

_NOT_A_WORD = re.compile(r"[\s!-/:-@\[-`{-~‘’“”…¿¡。、，！？]+")


def text_key(text: str) -> str:
    """Equal for texts that differ only in letter case, spaces and punctuation."""
    return _NOT_A_WORD.sub("", text.casefold()) or text


def split_dev(
    utterances: list[Utterance], share: float, seed: int
) -> tuple[list[Utterance], list[Utterance]]:
    """Return training and dev utterances, each in their original order.

    Copies of a text stay together, every intent and slot gives about the same share,
    and none loses its last training example.
    """
    if not 0 < share < 1:
        raise ValueError(f"The dev share must lie between 0 and 1, not {share}.")
    copies = defaultdict(list)
    for utterance in utterances:
        copies[text_key(utterance.text)].append(utterance)
    groups = list(copies.values())
    random.Random(seed).shuffle(groups)
    # Taking at even steps through groups sorted by their labels stratifies the sample.
    groups.sort(key=lambda group: sorted(_labels(group)))

    in_training = Counter(label for group in groups for label in _labels(group))
    dev_ids: set[int] = set()
    passed = 0
    for group in groups:
        passed += len(group)
        labels = _labels(group)
        is_due = len(dev_ids) + len(group) / 2 <= share * passed
        if is_due and all(in_training[label] > 1 for label in labels):
            in_training.subtract(labels)
            dev_ids.update(map(id, group))
    if not 0 < len(dev_ids) < len(utterances):
        raise ValueError(f"{len(copies)} distinct texts are too few for a dev share of {share}.")
    return (
        [utterance for utterance in utterances if id(utterance) not in dev_ids],
        [utterance for utterance in utterances if id(utterance) in dev_ids],
    )


def _labels(group: list[Utterance]) -> set[tuple[str, str]]:
    intents = {("intent", intent) for utterance in group for intent in utterance.intents or ()}
    return intents | {("slot", label) for item in group for _, _, label in item.mentions}
