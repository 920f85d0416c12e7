"""What `distill` costs and gives, from the SNIPS training texts without their labels."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean
from typing import Any

import spacy
import srsly

from ..schema import Schema
from .report import Figures
from .timing import THREADS, in_new_process
from .workload import Workload
from .zero_shot import right_intents, slot_f1

_MEASURE_STREAM = """
import itertools, json, sys, spacy
from spacy_ecrf.benchmarks.timing import peak_megabytes
job = json.load(sys.stdin)
nlp = spacy.load(job["pipeline"])
# The number makes a new word in every text.
texts = (f"{text} {n}" for n, text in enumerate(itertools.cycle(job["texts"])))
for part in range(job["n_texts"] // 1000):
    with nlp.memory_zone():
        for doc in nlp.pipe(itertools.islice(texts, 1000)):
            pass
    print(peak_megabytes())
"""


class Distilled:
    def __init__(self, work: Workload, folder: Path, teacher: str | None) -> None:
        """`folder` keeps the student, which is made only if it is not there."""
        self.work, self.folder, self.teacher = work, folder, teacher
        self.student = folder / "student"

    def make(self) -> Figures:
        if self.student.exists():
            return
        corpora, folder = self.work.corpora, self.folder
        folder.mkdir(parents=True, exist_ok=True)
        lines = [utterance.text for utterance in corpora.utterances("snips_goo", "train")]
        (folder / "lines.txt").write_text("\n".join(lines), "utf-8")
        srsly.write_json(folder / "schema.json", corpora.snips_schema())
        options = ["--schema", str(folder / "schema.json"), "--model", self.work.model]
        options = ["--pipeline", self.teacher] if self.teacher else options
        command: list[Any] = [
            sys.executable,
            "-m",
            "spacy_ecrf",
            "distill",
            folder / "lines.txt",
            self.student,
        ]
        start = time.perf_counter()
        subprocess.run([*command, *options], env=os.environ | {THREADS: "2"}, check=True)
        yield "Seconds to distil, on two threads", time.perf_counter() - start

    def accuracy(self) -> Figures:
        yield from self.make()
        yield "Distilled: MB", sum(path.stat().st_size for path in self.student.rglob("*")) / 1e6
        corpora, teacher = self.work.corpora, self.teacher
        test = corpora.utterances("snips_goo", "test")
        taught = spacy.load(teacher) if teacher else self.work.pipeline(**corpora.snips_schema())
        for name, nlp in (("Its teacher", taught), ("Distilled", spacy.load(self.student))):
            docs = list(nlp.pipe(utterance.text for utterance in test))
            yield f"{name}: slot F1", slot_f1(test, docs)
            yield f"{name}: intent accuracy", 100 * mean(right_intents(test, docs))

    def speed(self) -> Figures:
        yield from self.make()
        nlp = spacy.load(self.student)
        yield from self.work.against_ner("Distilled, 39 slots and 7 intents", nlp)
        yield from self.work.against_ner("Distilled, 10 slots", self._with_ten_slots())

    def _with_ten_slots(self) -> spacy.Language:
        nlp = spacy.load(self.student)
        component: Any = nlp.get_pipe("ecrf")
        ten = component.schema.with_slots({slot["name"] for slot in self.work.ten_slots})
        component.schema = Schema(ten.slots)
        return nlp

    def stream(self) -> Figures:
        yield from self.make()
        self._with_ten_slots().to_disk(path := self.folder / "ten_slots")
        job = {"pipeline": str(path), "texts": self.work.texts, "n_texts": 1_000_000}
        peaks = in_new_process(_MEASURE_STREAM, job)
        yield "Peak MB after 100,000 texts in memory zones", peaks[len(peaks) // 10]
        yield "Peak MB after 1,000,000", peaks[-1]
