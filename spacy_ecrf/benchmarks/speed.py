"""Speed and memory, each beside its peer, on one thread. Needs en_core_web_sm and transformers."""

import platform
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any

import spacy
import torch

from ..nn.transformer import AdaptedLinear
from ..pipeline.model import holder_of
from ..pretraining.written.domains import read_domains
from ..pretraining.written.sources import Sources
from ..schema import name_to_words
from . import pairs, scaling
from .corpora import Corpora, Records
from .distilled import Distilled
from .peers import BareEncoder, GlinerShape, int8_operations_a_second
from .report import Figures, argument_parser, run_parts
from .timing import best_times, in_new_process, restart_on_one_thread
from .workload import Workload

# GLiNER is slow enough to be timed on few texts.
_GLINER_TEXTS = 64
_TYPES = {"timeRange": "date", "party_size_number": "integer", "rating_value": "integer"}
_LISTED = ("music_item", "object_type", "rating_unit", "service", "restaurant_type")
# Where the workflows of the thesis's systems leave their pipelines.
_OTHERS = [
    Path("training", run, "model-best")
    for run in (
        "capsule/scratch-0/0",
        "capsule/pretrained-0/0",
        "structured/sgd/pretrained-0",
    )
]
_MEASURE_TAGGING = """
import json, sys, time
from spacy_ecrf.benchmarks.timing import peak_megabytes
import spacy, torch
job = json.load(sys.stdin)
start = time.perf_counter()
nlp = spacy.blank("en")
nlp.add_pipe("ecrf", config=job["config"])
nlp("a first text")
ready = time.perf_counter()
for doc in nlp.pipe(job["texts"]):
    pass
print(ready - start, time.perf_counter() - ready, peak_megabytes())
"""
_MEASURE_BLANK = """
import time, spacy
start = time.perf_counter()
import spacy_ecrf.registry
print(time.perf_counter() - start)
"""


class Speed(Workload):
    @property
    def network(self) -> Any:
        component: Any = self.plain.get_pipe("ecrf")
        return holder_of(component.model).require_network()

    def peers(self) -> Figures:
        yield from self.against_ner(self.model, self.plain)
        ours, bare = best_times(self.piped(self.plain), partial(BareEncoder(), self.texts))
        yield "nlp.pipe, against the bare int8 MiniLM encoder", bare / ours
        yield from self._limit(len(self.texts) / ours)

    def _limit(self, rate: float) -> Figures:
        splitter, encoder = self.network.splitter, self.network.encoder
        words = ([token.text for token in doc] for doc in map(self.plain.make_doc, self.texts))
        n_pieces = sum(len(splitter.frame(splitter.split(own))) for own in words) / len(self.texts)
        n_weights = sum(m.weight.numel() for m in encoder.modules() if isinstance(m, AdaptedLinear))
        operations = int8_operations_a_second()
        limit = operations / (2 * n_weights * n_pieces)
        yield (
            "The processor's int8 matrix rate, in billions of operations a second",
            operations / 1e9,
        )
        yield "  the limit that it sets, in texts a second", limit
        yield "  nlp.pipe, against that limit", rate / limit

    def gliner(self) -> Figures:
        labels = [name_to_words(slot["name"]) for slot in self.ten_slots]
        peer, texts = GlinerShape(labels, self.network.splitter), self.texts[:_GLINER_TEXTS]
        for name in dict.fromkeys([self.model, "accurate"]):
            nlp = self.pipeline(slots=self.ten_slots, model={"name": name})
            ours, theirs = best_times(self.piped(nlp, texts), partial(peer, texts))
            yield f"{name}, on {len(texts)} texts: texts a second", len(texts) / ours
            yield f"  {name}, against GLiNER small's encoder", theirs / ours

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

    def others(self, paths: list[Path]) -> Figures:
        """Trained pipelines, such as those of `capsule_nlu` and `structured_intent`."""
        for path in filter(Path.exists, paths):
            yield from self.against_ner(str(path), spacy.load(path))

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
    parser.add_argument("--distilled", type=Path, default=Path("training/distilled"))
    parser.add_argument("--teacher", help="a trained pipeline to distil, in place of the model")
    parser.add_argument("--others", type=Path, nargs="*", default=_OTHERS, help="pipelines to time")
    arguments = parser.parse_args()
    restart_on_one_thread()
    print(platform.processor() or platform.machine(), torch.backends.cpu.get_cpu_capability())
    speed = Speed(Corpora(arguments.corpora, arguments.assets), arguments.model, arguments.texts)
    distilled = Distilled(
        speed,
        arguments.distilled / Path(arguments.teacher or arguments.model).name,
        arguments.teacher,
    )
    names = "peers gliner many_slots long_list features long_doc footprint"
    parts = {name: getattr(speed, name) for name in names.split()}
    parts |= {f"distilled_{x}": getattr(distilled, x) for x in ("accuracy", "speed", "stream")}
    parts["others"] = partial(speed.others, arguments.others)
    parts["pairs"] = partial(pairs.speed, arguments.corpora, arguments.model)
    parts |= {x: partial(getattr(scaling, x), speed) for x in ("processes", "command", "gpu")}
    run_parts(parts, arguments)


if __name__ == "__main__":
    main()
