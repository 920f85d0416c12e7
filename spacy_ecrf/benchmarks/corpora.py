"""The benchmarks' texts and schemas."""

from collections import defaultdict
from pathlib import Path
from random import Random
from typing import Any

import srsly

from ..corpus.public import read_corpus
from ..corpus.records import Utterance

Records = list[dict[str, Any]]


class Corpora:
    def __init__(self, root: Path, assets: Path) -> None:
        self.root, self.assets = root, assets
        self._read: dict[tuple[str, str], list[Utterance]] = {}

    def utterances(self, name: str, split: str) -> list[Utterance]:
        if (name, split) not in self._read:
            self._read[name, split] = read_corpus(name, self.root, split).utterances
        return self._read[name, split]

    def described(self, name: str, kind: str = "slots") -> dict[str, str]:
        return srsly.read_yaml(self.assets / "benchmarks" / f"{name}.yml")[kind]

    def slots(self, name: str) -> Records:
        return [{"name": slot, "description": text} for slot, text in self.described(name).items()]

    def snips_slots(self, n_examples: int = 0) -> dict[str, Records]:
        """Each intent's slots, with values drawn at random from the training files."""
        rng, described = Random(0), self.described("snips")
        return {
            intent: [
                {
                    "name": slot,
                    "description": described[slot],
                    "examples": rng.sample(seen, n_examples),
                }
                for slot, seen in sorted(values.items())
            ]
            for intent, values in values_by_intent(self.utterances("snips", "train")).items()
        }

    def snips_schema(self) -> dict[str, Records]:
        """All 39 slots, and the seven intents with their own."""
        own = self.snips_slots()
        intents = [
            {"name": name, "description": text, "slots": [slot["name"] for slot in own[name]]}
            for name, text in self.described("snips", "intents").items()
        ]
        return {"slots": self.slots("snips"), "intents": intents}


def values_by_intent(utterances: list[Utterance]) -> dict[str, dict[str, list[str]]]:
    values: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for utterance in utterances:
        for start, end, slot in utterance.mentions:
            values[(utterance.intents or [""])[0]][slot].append(utterance.text[start:end])
    return values


def sample(utterances: list[Utterance], limit: int | None) -> list[Utterance]:
    return Random(0).sample(utterances, limit) if limit and len(utterances) > limit else utterances
