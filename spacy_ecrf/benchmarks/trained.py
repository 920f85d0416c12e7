"""Accuracy after `spacy train` with the shipped config, beside spaCy's `ner` on the same data."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from itertools import count
from pathlib import Path
from random import Random
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

import spacy
import srsly
from spacy.cli.init_config import init_config
from spacy.cli.train import train
from spacy.tokens import Doc

from ..corpus.importing import read_data
from ..corpus.records import Dataset, Utterance
from ..corpus.schema_draft import draft_schema
from ..corpus.splitting import split_dev
from .corpora import Corpora
from .report import Figures, argument_parser, run_parts
from .spacy_train import TEMPLATES, write_inputs
from .zero_shot import ZeroShot, calibration_error, right_intents, slot_f1

N_FOLDS = 5


@dataclass
class Run:
    """What every training of a benchmark shares."""

    config: str = "finetune.cfg"
    overrides: dict[str, Any] = field(default_factory=dict)
    model: str = "default"
    seed: int = 0
    on_dev: bool = False
    gpu_id: int = -1


class Trained:
    def __init__(self, corpora: Corpora, folder: Path, run: Run) -> None:
        self.corpora, self.run = corpora, run
        self.folders = (folder / str(number) for number in count())

    def train(self, parts: list[list[Utterance]], schema: dict | None) -> spacy.Language:
        """Train on the first part and stop on the second. With no schema, train `ner`."""
        folder = next(self.folders)
        overrides = write_inputs(folder, parts, schema) | {"system.seed": self.run.seed}
        if schema is None:
            path = folder / "ner.cfg"
            ner = init_config(lang="en", pipeline=["ner"], optimize="efficiency", silent=True)
            ner["nlp"]["tokenizer"] = {"@tokenizers": "spacy_ecrf.SplitTokenizer.v1"}
            ner.to_disk(path)
            overrides |= {"training.eval_frequency": 50, "training.patience": 400}
        else:
            path = TEMPLATES / self.run.config
            overrides |= self.run.overrides
            if self.run.config == Run.config:
                overrides["components.ecrf.model.name"] = self.run.model
        train(path, folder, use_gpu=self.run.gpu_id, overrides=overrides)
        return spacy.load(folder / "model-best")

    def tag(self, nlp: spacy.Language, utterances: list[Utterance]) -> list[Doc]:
        docs = list(nlp.pipe(utterance.text for utterance in utterances))
        for doc in docs if "ner" in nlp.pipe_names else ():
            doc.spans["slots"] = doc.ents
        return docs

    def judge(self, name: str, nlp: spacy.Language, test: list[Utterance]) -> Figures:
        self.tag(nlp, test[:1])
        start = time.perf_counter()
        docs = self.tag(nlp, test)
        yield f"{name}: texts a second", len(test) / (time.perf_counter() - start)
        yield f"{name}: slot F1", slot_f1(test, docs)
        if "ner" not in nlp.pipe_names:
            intents = right_intents(test, docs)
            slots = [
                [(s.start_char, s.end_char, s.label_) for s in doc.spans["slots"]] == u.mentions
                for u, doc in zip(test, docs)
            ]
            yield f"{name}: intent accuracy", 100 * mean(intents)
            yield f"{name}: whole sentences", 100 * mean(map(min, intents, slots))
            yield f"{name}: expected calibration error", calibration_error(test, docs)

    def splits(self, corpus: str) -> list[list[Utterance]]:
        """Training, validation and what is scored. Joined intents count as one, as is usual."""
        names = ("train", "dev", "dev" if self.run.on_dev else "test")
        return [
            [
                replace(u, intents=["#".join(u.intents or ())])
                for u in self.corpora.utterances(corpus, x)
            ]
            for x in names
        ]

    def few_snips(self, per_intent: int) -> list[list[Utterance]]:
        """A sample for each intent, of which a fifth decides when to stop, and the test set."""
        everything, _, test = self.splits("snips_goo")
        by_intent, rng = defaultdict(list), Random(self.run.seed)
        for utterance in everything:
            by_intent[utterance.domain].append(utterance)
        few = [u for own in by_intent.values() for u in rng.sample(own, per_intent)]
        return [*split_dev(few, 0.2, 0), test]

    def snips(self) -> Figures:
        *parts, test = self.splits("snips_goo")
        nlp = self.train(parts, self.corpora.snips_schema())
        yield from self.judge("SNIPS", nlp, test)

    def atis(self) -> Figures:
        """Slots and intents are described by their names."""
        *parts, test = self.splits("atis")
        slots = sorted({mention.label for utterance in parts[0] for mention in utterance.mentions})
        intents = [{"name": name} for name in Dataset(parts[0]).intent_names()]
        yield from self.judge("ATIS", self.train(parts, {"slots": slots, "intents": intents}), test)

    def snips_10(self, per_intent: int = 10) -> Figures:
        *parts, test = self.few_snips(per_intent)
        name, start = f"SNIPS, {per_intent} an intent", time.perf_counter()
        nlp = self.train(parts, self.corpora.snips_schema())
        yield f"{name}: seconds to train", time.perf_counter() - start
        yield from self.judge(name, nlp, test)
        yield from self.forgetting(f"{name}: zero-shot SGD", nlp, ZeroShot.other_domains)

    def forgetting(self, name: str, nlp: spacy.Language, measure: Callable) -> Figures:
        zero_shot = ZeroShot(self.corpora, self.run.model, 700)
        yield f"{name} before training", measure(zero_shot)
        zero_shot.component = nlp.get_pipe("ecrf")
        yield f"{name} after training", measure(zero_shot)

    def snips_70(self) -> Figures:
        return self.snips_10(70)

    def snips_ner(self) -> Figures:
        for per_intent in (10, 70):
            *parts, test = self.few_snips(per_intent)
            yield from self.judge(
                f"SNIPS, {per_intent} an intent, ner", self.train(parts, None), test
            )

    def half_labelled(self) -> Figures:
        whole, dev, test = self.few_snips(70)
        rng, names = Random(0), list(self.corpora.described("snips"))
        halves = []
        for utterance in whole:
            annotated = rng.sample(names, len(names) // 2)
            mentions = [mention for mention in utterance.mentions if mention.label in annotated]
            halves.append(replace(utterance, mentions=mentions, annotated=annotated))
        nlp = self.train([halves, dev], self.corpora.snips_schema())
        yield "SNIPS, each text labelled for half of the slots", slot_f1(test, self.tag(nlp, test))

    def rasa(self, with_ner: bool = False) -> Figures:
        """Five folds of each bot, pooled."""
        gold, docs = [], []
        for bot in ("rasa_financial", "rasa_helpdesk"):
            dataset = read_data(self.corpora.root / bot)
            utterances = Random(0).sample(dataset.utterances, len(dataset.utterances))
            for fold in range(N_FOLDS):
                rest = [u for index, u in enumerate(utterances) if index % N_FOLDS != fold]
                parts = list(split_dev(rest, 0.2, 0))
                schema = draft_schema(dataset, parts[0], None).to_data()
                nlp = self.train(parts, None if with_ner else schema)
                gold += utterances[fold::N_FOLDS]
                docs += self.tag(nlp, utterances[fold::N_FOLDS])
            if not with_ner:
                name = f"{bot}: zero-shot SNIPS"
                yield from self.forgetting(name, nlp, lambda z: z.f1(z.snips, z.own_slots))
        yield f"Rasa bots{', ner' * with_ner}: slot F1", slot_f1(gold, docs)
        if not with_ner:
            yield "Rasa bots: intent accuracy", 100 * mean(right_intents(gold, docs))

    def rasa_ner(self) -> Figures:
        return self.rasa(with_ner=True)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--gpu-id", type=int, default=-1)
    parser.add_argument("--config", default=Run.config, help="one of those that `init` writes")
    parser.add_argument("--keep", type=Path, help="a folder for the trained pipelines")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--on-dev", action="store_true", help="score validation splits, for tuning")
    parser.add_argument("--overrides", type=srsly.json_loads, default={}, help="as JSON")
    arguments = parser.parse_args()
    names = "snips atis snips_10 snips_70 snips_ner half_labelled rasa rasa_ner"
    run = Run(*(getattr(arguments, setting.name) for setting in fields(Run)))
    with TemporaryDirectory() as folder:
        corpora = Corpora(arguments.corpora, arguments.assets)
        tests = Trained(corpora, arguments.keep or Path(folder), run)
        run_parts({name: getattr(tests, name) for name in names.split()}, arguments)


if __name__ == "__main__":
    main()
