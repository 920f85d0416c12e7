"""Tables 1 and 2 and Figures 4 to 6 of the elastic CRF paper. Finished runs are not repeated."""

import argparse
import shutil
from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random
from statistics import mean, stdev
from typing import Any
from zlib import crc32

import spacy
import srsly
from spacy.cli.train import train

from ..corpus.records import Utterance
from ..files import replacing
from ..nn.pieces import label_words
from ..paper.glove import train_glove
from ..paper.tasks import Task, accuracies, cross_domain, in_domain
from ..pipeline.scorer import labelled_spans
from ..reports.drawing import drawing
from ..schema import Schema, name_to_words
from ..tokenizer import blank_pipeline
from .corpora import Corpora, Records
from .spacy_train import TEMPLATES, write_inputs

DOMAINS = ("sim-R", "sim-M")
# The paper's accuracies on known, unknown and all values, for BT, CT and the eCRF.
PUBLISHED = {
    "sim-R 75:25": ((959, 555, 765), (993, 753, 862), (982, 791, 875)),
    "sim-R 50:50": ((968, 361, 639), (994, 474, 677), (984, 618, 754)),
    "sim-R 25:75": ((967, 365, 554), (999, 441, 575), (985, 516, 624)),
    "sim-M 75:25": ((951, 843, 914), (982, 876, 930), (984, 905, 953)),
    "sim-M 50:50": ((941, 655, 803), (982, 723, 840), (975, 841, 910)),
    "sim-M 25:75": ((948, 519, 662), (991, 611, 718), (988, 682, 784)),
    "sim-M to sim-R": ((980, 136, 502), (974, 121, 491), (988, 243, 566)),
    "sim-R to sim-M": ((814, 165, 508), (915, 246, 599), (926, 377, 667)),
}
_MODEL = "components.ecrf.model"
_BASE = "sentence-transformers/all-MiniLM-L6-v2"
# The dialogues are templates, so a tenth of the usual steps learns them.
_SHORT_RUN = {"training.max_steps": 120, "training.eval_frequency": 60, "corpora.dev.limit": 400}
# Each model's config, and what is changed in it.
MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "bt": ("bt.cfg", {}),
    "ct": ("ct.cfg", {}),
    "ecrf": ("ecrf.cfg", {}),
    "ecrf-no-edges": ("ecrf.cfg", {f"{_MODEL}.steps_without_edges": 10**9}),
    "default": ("", _SHORT_RUN),
    "default-unpretrained": ("", _SHORT_RUN | {f"{_MODEL}.name": None, f"{_MODEL}.base": _BASE}),
}
_QUICK = ["--rows", "sim-M 50:50", "sim-R to sim-M", "--models", "bt", "ct", "ecrf", "--seeds", "1"]
_KINDS = ("known", "unknown", "total")


class Experiments:
    def __init__(self, corpora: Corpora, configs: Path, folder: Path, overrides: dict) -> None:
        self.corpora, self.configs, self.folder, self.overrides = (
            corpora,
            configs,
            folder,
            overrides,
        )

    def utterances(self, domain: str) -> list[Utterance]:
        """The paper's models see neither intents nor what the system asked."""
        splits = (self.corpora.utterances(domain, split) for split in ("train", "dev", "test"))
        return [replace(u, intents=None, requested=[]) for split in splits for u in split]

    def slots(self, domain: str) -> Records:
        """Described as in the paper, so a slot that both domains have is known in both."""
        names = self.corpora.described(domain)
        return [
            {"name": name, "description": name_to_words(name.replace("num_", "number_of_"))}
            for name in names
        ]

    def task(self, row: str, seed: int) -> tuple[Task, str, str]:
        """A row's task, and the domains that it trains and tests on."""
        source, *_, last = row.split()
        rng, utterances = Random(seed), self.utterances(source)
        if last in DOMAINS:
            return cross_domain(utterances, self.utterances(last), rng), source, last
        return in_domain(utterances, int(last.split(":")[1]) / 100, rng), source, source

    def glove(self) -> Path:
        path = self.folder / "glove.json"
        if not path.exists():
            nlp = blank_pipeline("en")
            files = sorted((self.corpora.root / "sim").glob("sim-?/*.json"))
            turns = (turn for file in files for d in srsly.read_json(file) for turn in d["turns"])
            sides = "system_utterance", "user_utterance"
            docs = nlp.pipe(turn[side]["text"] for turn in turns for side in sides if side in turn)
            texts = [[token.lower_ for token in doc] for doc in docs]
            slots = (s for d in DOMAINS for s in Schema.parse(self.slots(d)).slots)
            with replacing(path) as temporary:
                srsly.write_json(
                    temporary, train_glove(texts + list(map(label_words, slots)), 50, 0)
                )
        return path

    def run_folder(self, row: str, model: str, seed: int) -> Path:
        """Runs with other overrides are kept apart, so that none is taken for another."""
        variant = f"-{crc32(repr(self.overrides).encode()):x}" if self.overrides else ""
        return self.folder / row.replace(" ", "_").replace(":", "-") / f"{model}-{seed}{variant}"

    def pipeline(self, row: str, model: str, seed: int) -> spacy.Language:
        """A trained run, with the slots of its test domain."""
        nlp = spacy.load(self.run_folder(row, model, seed) / "model-best")
        component: Any = nlp.get_pipe("ecrf")
        component.schema = Schema.parse(self.slots(self.task(row, seed)[2]))
        return nlp

    def figures(self, row: str, model: str, seed: int) -> dict[str, float]:
        run = self.run_folder(row, model, seed)
        if not (run / "figures.json").exists():
            (task, source, _), (config, changes) = self.task(row, seed), MODELS[model]
            settings = write_inputs(run, list(task[:2]), {"slots": self.slots(source)})
            settings |= {"paths.glove": str(self.glove())} if config else {}
            path = self.configs / config if config else TEMPLATES / "finetune.cfg"
            train(path, run, overrides=settings | changes | self.overrides | {"system.seed": seed})
            docs = self.pipeline(row, model, seed).pipe({u.text for u in task.test})
            found = {doc.text: labelled_spans(doc, "slots") for doc in docs}
            figures = accuracies(task, (found[u.text] for u in task.test))
            shutil.rmtree(run / "model-last")
            with replacing(run / "figures.json") as temporary:
                srsly.write_json(temporary, figures)
        return srsly.read_json(run / "figures.json")

    def table(self, rows: list[str], models: list[str], n_seeds: int) -> str:
        """Each cell has the accuracy, then the precision in brackets."""
        lines = [["Task", "Model", *map(str.title, _KINDS), "The paper's"], ["---"] * 6]
        for row, model in product(rows, models):
            runs = [self.figures(row, model, seed) for seed in range(n_seeds)]
            cells = []
            for kind in _KINDS:
                own, precise = ([r[f"{kind} {x}"] for r in runs] for x in ("accuracy", "precision"))
                deviation = f" ± {stdev(own):.3f}" if n_seeds > 1 else ""
                cells.append(f"{mean(own):.3f}{deviation} ({mean(precise):.3f})")
            published = dict(zip(MODELS, PUBLISHED[row])).get(model, ())
            lines.append([row, model, *cells, " / ".join(f"{n / 1000:.3f}" for n in published)])
        return "".join(f"| {' | '.join(line)} |\n" for line in lines)

    def draw(self) -> None:
        """The first test text with a date, a number of tickets and a theatre of several words."""
        row, wanted = "sim-R to sim-M", {"date", "num_tickets", "theatre_name"}
        text = next(
            u.text
            for u in self.utterances("sim-M")
            if {slot for _, _, slot in u.mentions} == wanted
            and any(slot == "theatre_name" and " " in u.text[i:j] for i, j, slot in u.mentions)
        )
        for model, name in (("ecrf", "figures-4-5.svg"), ("ct", "figure-6.svg")):
            if (self.run_folder(row, model, 0) / "figures.json").exists():
                nlp = self.pipeline(row, model, 0)
                image = drawing(nlp.get_pipe("ecrf"), nlp.make_doc(text), as_page=False)
                (self.folder / name).write_text(image, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds the public corpora")
    parser.add_argument("output", type=Path)
    parser.add_argument("--assets", type=Path, default=Path("assets"))
    parser.add_argument("--configs", type=Path, default=Path("configs/paper"))
    parser.add_argument("--rows", nargs="+", choices=PUBLISHED, default=list(PUBLISHED))
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--overrides", type=srsly.json_loads, default={}, help="as JSON")
    parser.add_argument("--quick", action="store_true", help="two rows and one seed")
    arguments = parser.parse_args()
    if arguments.quick:
        parser.parse_args([str(arguments.corpora), str(arguments.output), *_QUICK], arguments)
    corpora = Corpora(arguments.corpora, arguments.assets)
    experiments = Experiments(corpora, arguments.configs, arguments.output, arguments.overrides)
    table = experiments.table(arguments.rows, arguments.models, arguments.seeds)
    (arguments.output / "tables.md").write_text(table, "utf-8")
    experiments.draw()
    print(table)


if __name__ == "__main__":
    main()
