"""Speed beyond one call on one core: processes, the command line, long streams and the GPU."""

import multiprocessing
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import spacy
import srsly
import torch

from ..decoding.prepared import Request
from ..pipeline.model import holder_of
from ..pipeline.words import read_words
from .report import Figures
from .timing import best_times
from .workload import Workload

_MANY_TEXTS = 4000
_GPU_TEXTS = 20_000


def processes(work: Workload) -> Figures:
    texts = list(islice(cycle(work.texts), _MANY_TEXTS))
    jobs = [work.piped(work.plain, texts, n_process=n, batch_size=200) for n in (1, 2)]
    one, two = best_times(*jobs, clock=time.perf_counter)
    yield "Two processes, against one", one / two
    with multiprocessing.Pool(2) as pool:
        loops = (lambda: pool.map(_multiply, [400])), (lambda: pool.map(_multiply, [200, 200], 1))
        one, two = best_times(*loops, clock=time.perf_counter)
    yield "  a plain matrix loop's gain", one / two


def _multiply(n_times: int) -> None:
    matrix = np.ones((512, 512), np.float32)
    for _ in range(n_times):
        matrix @ matrix


def command(work: Workload) -> Figures:
    """A file of one line shows what start-up costs, which a large file makes negligible."""
    texts = [" ".join(text.split()) for text in islice(cycle(work.texts), 2 * _MANY_TEXTS)]
    with TemporaryDirectory() as folder:
        schema, lines = Path(folder, "schema.json"), Path(folder, "lines.txt")
        srsly.write_json(schema, work.ten_slots)
        options = ["--schema", str(schema), "--input", str(lines), "--model", work.model]
        seconds = []
        for part in (texts[:1], texts):
            lines.write_text("\n".join(part), "utf-8")
            start = time.perf_counter()
            tag = [sys.executable, "-m", "spacy_ecrf", "tag", *options]
            subprocess.run(tag, stdout=subprocess.DEVNULL, check=True)
            seconds.append(time.perf_counter() - start)
    work.piped(work.plain)()
    start = time.perf_counter()
    work.piped(work.plain, texts)()
    piped = time.perf_counter() - start
    yield "`tag --input`: seconds to start", seconds[0]
    yield "`tag --input` after starting, against nlp.pipe", piped / (seconds[1] - seconds[0])


def gpu(work: Workload) -> Figures:
    """Prints nothing without a GPU. It comes last, since the choice of device is global."""
    if not (torch.cuda.is_available() and spacy.prefer_gpu()):
        return
    nlp, texts = work.pipeline(slots=work.ten_slots), list(islice(cycle(work.texts), _GPU_TEXTS))
    component: Any = nlp.get_pipe("ecrf")
    engine = holder_of(component.model).engine()
    schema = engine.configured(component.schema)
    requests = [Request(read_words(nlp.make_doc(text)).text, schema) for text in texts]
    jobs = (lambda: engine.tagger(requests)), work.piped(nlp, texts, batch_size=len(texts))
    for name, seconds in zip(
        ("model and decoder", "nlp.pipe"), best_times(*jobs, clock=time.perf_counter)
    ):
        yield f"{torch.cuda.get_device_name()}, {name}: texts a second", len(texts) / seconds
