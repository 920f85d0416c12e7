"""The `structured_intent` pipeline component."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model

from ..heat_map import HeatMap
from ..pipeline.model import holder_of
from ..pipeline.torch_pipe import TorchPipe
from ..pipeline.words import Words, read_words
from ..schema import SchemaError, read_schema_file
from .graph import IntentGraph, labels_of
from .network import GraphLesson, Question


class StructuredIntent(TorchPipe):
    """Finds the concepts that a question mentions, and the transitions that it asks for."""

    def __init__(
        self, vocab: Vocab, model: Model, name: str, graph: dict[str, Any], threshold: float
    ) -> None:
        self.graph = IntentGraph.parse(graph)
        super().__init__(vocab, model, name, self.graph, {"threshold": threshold})

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.graph.names)

    @property
    def label_data(self) -> dict[str, Any]:
        return self.graph.to_data()

    def add_transition(self, source: str, target: str, /, **descriptions: str) -> None:
        """Describe an end that is a new concept by its name, as in `dose="how much to take"`."""
        data = self.graph.to_data()
        new = [name for name in dict.fromkeys([source, target]) if name not in self.graph.names]
        data["concepts"] += [{"name": name, "description": descriptions.get(name)} for name in new]
        data["transitions"].append([source, target])
        self.graph = IntentGraph.parse(data)

    def _question(self, doc: Doc, words: Words) -> Question:
        if not holder_of(self.model).source.NETWORK.READS_TAGS:
            return Question(words.text, ())
        tags = [doc[index].tag_ or doc[index].pos_ for index in words.tokens]
        if not all(tags):
            raise ValueError(
                f"{self.name} reads parts of speech, and this Doc has none. Put a tagger before "
                "it in the pipeline, and in training list that in annotating_components."
            )
        return Question(words.text, tags)

    def predict(self, docs: Iterable[Doc]) -> list[dict[str, Any]]:
        docs = list(docs)
        return self._graphs(docs, list(map(read_words, docs)))

    def _graphs(self, docs: list[Doc], words: list[Words]) -> list[dict[str, Any]]:
        questions = [q for q in map(self._question, docs, words) if q.text.words]
        results = iter(holder_of(self.model).engine()(questions, self.graph))
        return [
            self._found(doc, own, *next(results))
            if own.tokens
            else {"concepts": [], "transitions": []}
            for doc, own in zip(docs, words)
        ]

    def _found(
        self,
        doc: Doc,
        words: Words,
        concepts: np.ndarray,
        transitions: np.ndarray,
        attention: np.ndarray,
    ) -> dict[str, Any]:
        graph, threshold = self.graph, self.cfg["threshold"]
        # The baselines train only one of the two outputs.
        objective = holder_of(self.model).require_network().shape.objective
        ranked = np.argsort(-transitions, kind="stable") if objective != "CI" else ()
        kept = [n for n in ranked if transitions[n] >= threshold]
        is_kept = concepts >= threshold
        is_kept[graph.ends[kept].ravel()] = True
        weights = np.zeros((len(concepts), len(doc)))
        weights[:, words.tokens] = attention[: len(words.tokens)].T
        return {
            "concepts": [
                {
                    "name": graph.names[m],
                    "score": concepts[m].item(),
                    "attention": weights[m].tolist(),
                }
                for m in np.argsort(-concepts, kind="stable")
                if is_kept[m] and objective != "CTI"
            ],
            "transitions": [
                dict(zip(("source", "target"), graph.transitions[n]), score=transitions[n].item())
                for n in kept
            ],
        }

    def set_annotations(self, docs: Iterable[Doc], graphs: list[dict[str, Any]]) -> None:
        for doc, graph in zip(docs, graphs):
            doc._.intent_graph = graph

    def heat_maps(self, doc: Doc) -> list[HeatMap]:
        """The transitions as a matrix over the concepts found, and those concepts' attention."""
        words = read_words(doc)
        (found,) = self._graphs([doc], [words])
        if not found["concepts"]:
            raise ValueError("No concept was found in the text, so there is nothing to draw.")
        names = [concept["name"] for concept in found["concepts"]]
        arrows = np.zeros((len(names), len(names)))
        for edge in found["transitions"]:
            arrows[names.index(edge["source"]), names.index(edge["target"])] = edge["score"]
        attention = np.array([x["attention"] for x in found["concepts"]])[:, words.tokens]
        return [
            HeatMap(name, name.title(), caption, names, columns, cells, [-1] * len(columns))
            for name, caption, columns, cells in (
                ("transitions", "From what is known (rows) to what is wanted.", names, arrows),
                ("attention", "Each concept's words, in percent.", words.text.words, attention),
            )
        ]

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        scores = {"concepts": PRFScore(), "transitions": PRFScore()}
        for example in examples:
            if (gold := example.reference._.intent_graph) is not None:
                found = labels_of(example.predicted._.intent_graph)
                right = labels_of(gold)
                scores["concepts"].score_set(found[0], right[0])
                scores["transitions"].score_set(found[1], right[1])
        return {
            f"{kind}_{name}": figure
            for kind, score in scores.items()
            for name, figure in score.to_dict().items()
        }

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | None = None,
        schema_path: str | Path | None = None,
    ) -> None:
        """The graph comes from `schema_path`, else the config, else `labels`."""
        validate_get_examples(get_examples, "StructuredIntent.initialize")
        if schema_path is not None:
            self.graph = read_schema_file(schema_path, IntentGraph.parse)
        elif labels and not self.graph.transitions:
            self.graph = IntentGraph.parse(labels)
        if not self.graph.transitions:
            raise SchemaError('Declare the graph, as in "transitions": [["symptom", "medicine"]].')
        holder = holder_of(self.model)
        if holder.find_network() is not None:
            return
        examples = [x for x in get_examples() if x.reference._.intent_graph is not None]
        docs: Iterable[Doc] = (example.predicted.copy() for example in examples)
        # While spaCy initialises it runs no component, and disables those that are sourced.
        for name, earlier in nlp.components if nlp and holder.source.NETWORK.READS_TAGS else ():
            if name == self.name:
                break
            docs = earlier.pipe(docs) if hasattr(earlier, "pipe") else map(earlier, docs)
        lessons = self._lessons(examples, docs)
        if not lessons:
            raise ValueError(
                "There is nothing to train on: no Doc has doc._.intent_graph. Save DocBins with "
                "store_user_data=True."
            )
        holder.set_network(holder.source.untrained([x.question for x in lessons], self.graph))

    def _lessons(self, examples: list[Example], docs: Iterable[Doc] = ()) -> list[GraphLesson]:
        """`docs` stand in for the examples' own predicted Docs."""
        graph, lessons = self.graph, []
        for doc, example in zip(docs or (x.predicted for x in examples), examples):
            gold = example.reference._.intent_graph
            if gold is None or not doc.text.strip():
                continue
            concepts, transitions = labels_of(gold)
            if unknown := [*(concepts - {*graph.names}), *(transitions - {*graph.transitions})]:
                raise SchemaError(
                    f"{doc.text!r:.60} is labelled with {unknown[0]!r}, which the intent graph "
                    "lacks. Declare it, or drop the label."
                )
            flags = (
                [x in concepts for x in graph.names],
                [x in transitions for x in graph.transitions],
            )
            lessons.append(GraphLesson(self._question(doc, read_words(doc)), graph, *flags))
        return lessons

    def _state(self) -> dict[str, Any]:
        return {
            "graph": self.graph.to_data(),
            "threshold": self.cfg["threshold"],
            "configured_graph": self._configured_labels.to_data(),
            "configured_threshold": self._configured_settings["threshold"],
        }

    def _restore(self, state: dict[str, Any]) -> None:
        before, graph = (IntentGraph.parse(state[key]) for key in ("configured_graph", "graph"))
        if self._merge_saved(state, before, {"threshold": state["configured_threshold"]}):
            graph = graph.overridden(before, self._configured_labels)
        self.graph = graph
