"""Structured intents beside their baselines. Needs scikit-learn and en_core_web_sm."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
import spacy
import srsly
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from spacy.cli.train import train
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.util import load_config

from ..reports.rendering import render
from . import graph_corpora
from .graph_corpora import GraphCorpus, Labelled, Transition, describe
from .report import Figures, argument_parser, run_parts
from .spacy_train import TEMPLATES

MODELS = ("LR", "NNID-JM", "CI", "CTI", "coCTI", "coCTI-MTL", "pretrained", "left-out")
# Every so many transitions, one is left out of the training of the model "left-out".
_LEFT_OUT_EVERY = 5


@Language.factory("spacy_ecrf_known_tags")
class KnownTags:
    """Tags that were worked out once, so that no run pays for the tagger at every step."""

    by_text: dict[str, list[str]] = {}

    def __init__(self, nlp: Language, name: str) -> None:
        pass

    def __call__(self, doc: Doc) -> Doc:
        for token, tag in zip(doc, self.by_text[doc.text], strict=True):
            token.tag_ = tag
        return doc


class Comparison:
    def __init__(self, corpus: GraphCorpus, folder: Path) -> None:
        self.corpus, self.folder = corpus, folder
        self.concepts = sorted({name for pair in corpus.transitions for name in pair})
        tagger = spacy.load("en_core_web_sm", enable=["tok2vec", "tagger"])
        self.docs = list(tagger.pipe(x.text for part in corpus[:3] for x in part))

    def tags(self, of_domain: bool) -> dict[str, list[str]]:
        """NNID-JM's tags also name the concept that a word has in the training data's values."""
        concepts: dict[str, Counter[str]] = defaultdict(Counter)
        for question in self.corpus.train if of_domain else ():
            for term, concept in question.terms.items():
                for word in term.lower().split():
                    concepts[word][concept] += 1
        lexicon = {word: "_" + own.most_common(1)[0][0] for word, own in concepts.items()}
        return {doc.text: [t.tag_ + lexicon.get(t.lower_, "") for t in doc] for doc in self.docs}

    def gold(self, part: list[Labelled]) -> np.ndarray:
        return np.array([[t in x.transitions for t in self.corpus.transitions] for x in part])

    def regression(self) -> np.ndarray:
        features = {d.text: [x for t in d for x in (t.lower_, f"/{t.tag_}")] for d in self.docs}
        model = make_pipeline(
            CountVectorizer(analyzer=features.get, binary=True),
            OneVsRestClassifier(LogisticRegression(max_iter=500)),
        )
        model.fit([x.text for x in self.corpus.train], self.gold(self.corpus.train))
        return model.predict_proba([x.text for x in self.corpus.test])

    def trained(self, model: str, seed: int, left_out: list[Transition]) -> Language:
        run, nlp = self.folder / f"{model}-{seed}", spacy.blank("en")
        is_pretrained = model in ("pretrained", "left-out")
        KnownTags.by_text = self.tags(of_domain=model == "NNID-JM")
        if (run / "finished").exists():
            return spacy.load(run / "model-best")
        run.mkdir(parents=True, exist_ok=True)
        for name, part in (("train", self.corpus.train), ("dev", self.corpus.dev)):
            docbin = DocBin(store_user_data=True)
            for question in (x for x in part if x.transitions.isdisjoint(left_out)):
                doc = nlp.make_doc(question.text)
                doc._.intent_graph = {"transitions": sorted(question.transitions)}
                docbin.add(doc)
            docbin.to_disk(run / f"{name}.spacy")
        transitions = [pair for pair in self.corpus.transitions if pair not in left_out]
        srsly.write_json(run / "schema.json", {"transitions": transitions})
        config = load_config(TEMPLATES / f"structured_intent{'_pretrained' * is_pretrained}.cfg")
        if not is_pretrained:
            own = config["components"]["structured_intent"]
            own["model"]["objective"] = "CTI" if model == "NNID-JM" else model
            weights = {"CI": (1, 0), "CTI": (0, 1), "NNID-JM": (0, 1)}.get(model, (0.3, 0.7))
            config["training"]["score_weights"] = dict(
                zip(("concepts_f", "transitions_f"), weights)
            )
            tags = {"factory": "spacy_ecrf_known_tags"}
            config["components"] = {"tags": tags, "structured_intent": own}
            config["nlp"]["pipeline"] = list(config["components"])
            config["training"] |= {"frozen_components": [], "annotating_components": ["tags"]}
        config["paths"] |= {name: str(run / f"{name}.spacy") for name in ("train", "dev")}
        config["paths"]["schema"], config["system"]["seed"] = str(run / "schema.json"), seed
        config.to_disk(run / "config.cfg", interpolate=False)
        train(run / "config.cfg", run)
        (run / "finished").touch()
        return spacy.load(run / "model-best")

    def scores(self, model: str, seed: int) -> tuple[np.ndarray, np.ndarray, list[str], float]:
        """Gold labels and scores on the test texts, the labels' names, and texts a second."""
        labels: list[Any] = self.corpus.transitions
        gold = self.gold(self.corpus.test)
        if model == "LR":
            return gold, self.regression(), list(map(describe, labels)), np.nan
        left_out = labels[::_LEFT_OUT_EVERY] if model == "left-out" else []
        nlp = self.trained(model, seed, left_out)
        component: Any = nlp.get_pipe("structured_intent")
        component.cfg["threshold"] = 0
        for pair in left_out:
            component.add_transition(*pair)
        start = time.process_time()
        docs = list(nlp.pipe(question.text for question in self.corpus.test))
        rate = len(docs) / (time.process_time() - start)
        graphs = [doc._.intent_graph for doc in docs]
        if model == "CI":
            labels = names = self.concepts
            gold = gold @ np.array([[name in t for name in names] for t in self.corpus.transitions])
            found = [{x["name"]: x["score"] for x in graph["concepts"]} for graph in graphs]
        else:
            gold, labels = (gold[:, ::_LEFT_OUT_EVERY], left_out) if left_out else (gold, labels)
            names = list(map(describe, labels))
            found = [
                {(x["source"], x["target"]): x["score"] for x in g["transitions"]} for g in graphs
            ]
        return gold, np.array([[own[label] for label in labels] for own in found]), names, rate

    def compare(self, models: Iterable[str], n_seeds: int) -> Figures:
        curves, by_label = {}, {}
        for model in models:
            runs = [self.scores(model, seed) for seed in range(1 if model == "LR" else n_seeds)]
            (gold, first, names, rate), scores = runs[0], [run[1] for run in runs]
            # A label that all or none of the test texts have has no curve.
            usable = np.flatnonzero(gold.any(0) & ~gold.all(0))
            by_label[model] = {
                names[n]: mean(metrics.roc_auc_score(gold[:, n], own[:, n]) for own in scores)
                for n in usable
            }
            micro = [metrics.roc_auc_score(gold, own, average="micro") for own in scores]
            yield f"{model}: micro-AUC", mean(micro)
            yield f"{model}:   its range over seeds", max(micro) - min(micro)
            yield f"{model}: macro-AUC", mean(by_label[model].values())
            labelled = gold.any(1)
            for name, measure in (
                ("coverage error", metrics.coverage_error),
                ("LRAP", metrics.label_ranking_average_precision_score),
            ):
                yield f"{model}: {name}", mean(measure(gold[labelled], x[labelled]) for x in scores)
            if model != "LR":
                yield f"{model}: texts a second", rate
            curves[model] = list(zip(*metrics.roc_curve(gold.ravel(), first.ravel())[:2]))
        graphs = Counter(", ".join(map(describe, sorted(x.transitions))) for x in self.corpus.train)
        page = render(
            "roc.html.j2", title=self.folder.name, curves=curves, areas=by_label, graphs=graphs
        )
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "report.html").write_text(page, "utf-8")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--runs", type=Path, default=Path("training/structured"))
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()

    def compare(name: str) -> Figures:
        corpus = getattr(graph_corpora, name)(arguments.corpora)
        for part in corpus._fields:
            yield f"{name}: size of {part}", len(getattr(corpus, part))
        figures = Comparison(corpus, arguments.runs / name).compare(
            arguments.models, arguments.seeds
        )
        yield from ((f"{name}, {label}", figure) for label, figure in figures)

    run_parts({name: partial(compare, name) for name in ("sgd", "health")}, arguments)


if __name__ == "__main__":
    main()
