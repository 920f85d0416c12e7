"""What rescoring the n best readings by their slot sequence gains, and what it costs."""

import argparse
import time
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Any

from spacy.scorer import PRFScore

from ..corpus.docs import to_docs
from ..corpus.records import Dataset
from ..decoding.prepared import Reading, Request
from ..decoding.tagger import Tagger
from ..nn.batch import Lesson
from ..nn.storage import load_model
from ..paper.rescoring import Choice, fit_rescorer
from ..pipeline.corpus import make_example
from ..pipeline.lessons import LessonMaker
from ..pipeline.model import holder_of
from ..pretraining.dataset import read_prepared
from ..pretraining.sampler import plain_lessons
from ..schema import Schema
from .corpora import Corpora, sample
from .paper import PUBLISHED, Experiments
from .report import Figures, argument_parser, run_parts

_N_SEEDS = 3
_TEST_TEXTS = 1500


def _choices(tagger: Tagger, groups: Iterable[list[Lesson]], n_best: int) -> list[Choice]:
    """The lessons of a group share a schema."""
    choices = []
    for lessons in groups:
        schema = tagger.prepare(replace(lessons[0].schema, intents=()))
        results = tagger([Request(lesson.text, schema) for lesson in lessons], n_best)
        choices += [Choice(schema, r.readings, set(x.spans)) for r, x in zip(results, lessons)]
    return choices


def _f1(choices: Sequence[Choice], readings: Iterable[Reading]) -> float:
    score = PRFScore()
    for choice, reading in zip(choices, readings):
        score.score_set(set(reading.spans), choice.gold)
    return 100 * score.fscore


def _compare(name: str, tagger: Tagger, train: list, test: list, settings: dict) -> Figures:
    n_best, seconds = settings["n_best"], []
    known = _choices(tagger, train, n_best)
    # The first round encodes the descriptions.
    for count in (1, 1, n_best):
        start = time.process_time()
        choices = _choices(tagger, test, count)
        seconds.append(time.process_time() - start)
    rescorers = [fit_rescorer(known, seed, **settings["rescorer"]) for seed in range(_N_SEEDS)]
    start = time.process_time()
    scores = [_f1(choices, rescorer.best(choices)) for rescorer in rescorers]
    seconds[2] += (time.process_time() - start) / _N_SEEDS
    yield f"{name}: F1", _f1(choices, (choice.readings[0] for choice in choices))
    yield f"{name}: rescored", mean(scores)
    yield f"{name}: its range over seeds", max(scores) - min(scores)
    yield f"{name}: its speed, as a share", seconds[1] / seconds[2]


def zero_shot(arguments: argparse.Namespace, settings: dict[str, Any]) -> Figures:
    """Learn on the training domains, and measure on those set aside."""
    train, dev = (
        read_prepared(arguments.prepared / f"{name}.json.xz") for name in ("train", "dev")
    )
    known = [plain_lessons(domain, 12, 0) for domain in train[::3] if domain.slots]
    unseen = [plain_lessons(domain, 20, 0) for domain in dev if domain.slots]
    tagger = Tagger(load_model(arguments.model))
    return _compare("Domains set aside", tagger, known, unseen, settings)


def cross_domain(arguments: argparse.Namespace, settings: dict[str, Any]) -> Figures:
    """For the paper's eCRF: learn on its validation set, and measure in the other domain."""
    corpora = Corpora(arguments.corpora, arguments.assets)
    experiments = Experiments(corpora, arguments.settings.parent, arguments.runs, {})
    for row in list(PUBLISHED)[-2:]:
        experiments.figures(row, "ecrf", 0)
        (task, *domains), nlp = experiments.task(row, 0), experiments.pipeline(row, "ecrf", 0)
        groups = []
        for utterances, domain in zip((task.dev, sample(task.test, _TEST_TEXTS)), domains):
            examples = [make_example(nlp, doc) for doc in to_docs(Dataset(utterances), nlp)]
            groups.append(
                [LessonMaker(Schema.parse(experiments.slots(domain)), "slots", True)(examples)]
            )
        component: Any = nlp.get_pipe("ecrf")
        tagger = holder_of(component.model).engine().tagger
        yield from _compare(row, tagger, groups[0], groups[1], settings)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--settings", type=Path, default=Path("configs/paper/rescoring.toml"))
    parser.add_argument("--prepared", type=Path, default=Path("corpus/pretrain"))
    parser.add_argument("--runs", type=Path, default=Path("training/paper"))
    arguments = parser.parse_args()
    settings = tomllib.loads(arguments.settings.read_text("utf-8"))
    parts = {
        "zero_shot": lambda: zero_shot(arguments, settings),
        "cross_domain": lambda: cross_domain(arguments, settings),
    }
    run_parts(parts, arguments)


if __name__ == "__main__":
    main()
