"""Speed and memory, each beside its peer, on one thread. Needs en_core_web_sm."""

import json
import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cached_property
from itertools import cycle, islice
from random import Random
from typing import Any

import numpy as np
import spacy
import torch
from spacy.language import Language

from ..pretraining.written.domains import read_domains
from ..pretraining.written.sources import Sources
from .bare_encoder import BareEncoder
from .corpora import Corpora, Records, sample
from .report import Figures, argument_parser, run_parts

_REPEATS = 3
_TYPES = {"timeRange": "date", "party_size_number": "integer", "rating_value": "integer"}
_LISTED = ("music_item", "object_type", "rating_unit", "service", "restaurant_type")
_MEASURE_TAGGING = """
import json, resource, sys, time
import spacy, torch
job = json.load(sys.stdin)
start = time.perf_counter()
nlp = spacy.blank("en")
nlp.add_pipe("ecrf", config=job["config"])
nlp("a first text")
ready = time.perf_counter()
for doc in nlp.pipe(job["texts"]):
    pass
print(ready - start, time.perf_counter() - ready, resource.getrusage(0).ru_maxrss / 1024)
"""
_MEASURE_BLANK = """
import time, spacy
start = time.perf_counter()
import spacy_ecrf.registry
print(time.perf_counter() - start)
"""


def best_times(*jobs: Callable[[], Any]) -> list[float]:
    """Jobs take turns after a warm-up, so that a busy spell slows them all."""
    times = np.empty((1 + _REPEATS, len(jobs)))
    for repeat, index in np.ndindex(times.shape):
        start = time.process_time()
        jobs[index]()
        times[repeat, index] = time.process_time() - start
    return times[1:].min(0).tolist()


def in_new_process(code: str, job: Any = None) -> list[float]:
    command = [sys.executable, "-c", code]
    done = subprocess.run(
        command, input=json.dumps(job), text=True, capture_output=True, check=True
    )
    return [float(number) for number in done.stdout.split()]


class Speed:
    def __init__(self, corpora: Corpora, model: str, n_texts: int) -> None:
        self.corpora, self.model = corpora, model
        self.texts = [u.text for u in sample(corpora.utterances("snips", "dev"), n_texts)]
        self.ten_slots = corpora.snips_slots()["BookRestaurant"][:10]

    def pipeline(self, **config: Any) -> Language:
        nlp = spacy.blank("en")
        nlp.add_pipe("ecrf", config={"model": {"name": self.model}, **config})
        return nlp

    @cached_property
    def plain(self) -> Language:
        return self.pipeline(slots=self.ten_slots)

    def piped(self, nlp: Language, texts: list[str] | None = None) -> Callable[[], Any]:
        return lambda: list(nlp.pipe(texts or self.texts))

    def relative(self, ours: Language, other: Language) -> float:
        own_time, other_time = best_times(self.piped(ours), self.piped(other))
        return other_time / own_time

    def peers(self) -> Figures:
        ner = spacy.load("en_core_web_sm", enable=["ner"])
        bare = BareEncoder()
        turns = [u.text for u in sample(self.corpora.utterances("sgd", "dev"), len(self.texts))]
        paragraphs = [" ".join(turns[start : start + 30]) for start in range(0, len(turns), 30)]
        jobs = {
            "ecrf, nlp.pipe": self.piped(self.plain),
            "bare int8 encoder": lambda: bare(self.texts),
            "ner, nlp.pipe": self.piped(ner),
            "ecrf, one call at a time": lambda: list(map(self.plain, self.texts)),
            "ner, one call at a time": lambda: list(map(ner, self.texts)),
        }
        piped, encoder, ner_piped, called, ner_called = times = best_times(*jobs.values())
        for name, seconds in zip(jobs, times):
            yield f"Texts a second: {name}", len(self.texts) / seconds
        yield "nlp.pipe, against the bare encoder", encoder / piped
        yield "nlp.pipe, against ner", ner_piped / piped
        yield "One call at a time, against ner", ner_called / called
        for name, texts in (("SGD turns", turns), ("paragraphs", paragraphs)):
            ours, theirs = best_times(self.piped(self.plain, texts), self.piped(ner, texts))
            yield f"nlp.pipe on {name}, against ner", theirs / ours

    def many_slots(self) -> Figures:
        nlp = self.pipeline(slots=written_slots(self.corpora, 490) + self.ten_slots)
        yield "500 slots, against 10", self.relative(nlp, self.plain)

    def long_list(self) -> Figures:
        rng = Random(0)
        words = sorted(
            {w for u in self.corpora.utterances("snips", "train") for w in u.text.split()}
        )
        values = [" ".join(rng.choices(words, k=rng.randint(2, 3))) for _ in range(100_000)]
        slots = [self.ten_slots[0] | {"values": values}, *self.ten_slots[1:]]
        start = time.process_time()
        nlp = self.pipeline(slots=slots)
        nlp(self.texts[0])
        yield "100,000 values: seconds until the first result", time.process_time() - start
        yield "100,000 values, against none", self.relative(nlp, self.plain)

    def features(self) -> Figures:
        """Seven intents, five lists, a pattern and three types; some or all slots one-value."""
        schema, values = self.corpora.snips_schema(), {slot: set[str]() for slot in _LISTED}
        for utterance in self.corpora.utterances("snips", "train"):
            for start, end, name in utterance.mentions:
                values.get(name, set()).add(utterance.text[start:end])
        plain = self.pipeline(slots=schema["slots"])
        for which, singles in (("those 9", {*_LISTED, *_TYPES, "best_rating"}), ("all 39", None)):
            for slot in schema["slots"]:
                name = slot["name"]
                slot.update(multiple=bool(singles and name not in singles), type=_TYPES.get(name))
                slot.update(values=sorted(values[name]) if name in values else None)
                slot.update(pattern=r"\d+" if name == "best_rating" else None)
            label = f"Intents, constraints and types, {which} slots one-value, against plain"
            yield label, self.relative(self.pipeline(**schema), plain)

    def long_doc(self) -> Figures:
        measured = []
        for n_words in (10_000, 100_000):
            words = islice(cycle(" . ".join(self.texts).split()), n_words)
            measured.append(self._tag_in_new_process([" ".join(words)]))
        (_, short_time, short_memory), (_, long_time, long_memory) = measured
        yield "100,000 words against 10,000: time", long_time / short_time
        yield "100,000 words against 10,000: more MB", long_memory - short_memory

    def footprint(self) -> Figures:
        start_up, _, memory = self._tag_in_new_process(self.texts * 3)
        yield "Peak MB while tagging", memory
        yield "Seconds from the imports to the first result", start_up
        yield "Seconds added to a pipeline without the component", in_new_process(_MEASURE_BLANK)[0]

    def _tag_in_new_process(self, texts: list[str]) -> list[float]:
        config = {"slots": self.ten_slots, "model": {"name": self.model}}
        return in_new_process(_MEASURE_TAGGING, {"config": config, "texts": texts})


def written_slots(corpora: Corpora, count: int) -> Records:
    sources = Sources(corpora.assets / "written/lists.txt")
    files = sorted((corpora.assets / "written/domains").glob("*.txt"))
    slots = [
        {"name": f"{domain.name}.{name}", "description": descriptions[1]}
        for path in files
        for domain in read_domains(path, sources)
        for name, descriptions in domain.slots.items()
    ]
    return Random(0).sample(slots, count)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--texts", type=int, default=700)
    arguments = parser.parse_args()
    if os.environ.get("OMP_NUM_THREADS") != "1":
        # Libraries read this when they are imported, which has already happened here.
        command = [sys.executable, *sys.orig_argv[1:]]
        sys.exit(subprocess.call(command, env=os.environ | {"OMP_NUM_THREADS": "1"}))
    print(platform.processor() or platform.machine(), torch.backends.cpu.get_cpu_capability())
    speed = Speed(Corpora(arguments.corpora, arguments.assets), arguments.model, arguments.texts)
    names = "peers many_slots long_list features long_doc footprint"
    run_parts({name: getattr(speed, name) for name in names.split()}, arguments)


if __name__ == "__main__":
    main()
