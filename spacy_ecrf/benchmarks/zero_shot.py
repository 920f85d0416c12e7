"""Accuracy with no training, through `nlp.pipe`."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from random import Random
from statistics import mean
from typing import Any

import spacy
import srsly
from spacy.scorer import PRFScore
from spacy.tokens import Doc

from ..corpus.public import read_corpus
from ..corpus.records import Mention, Utterance
from ..pipeline.scorer import labelled_spans
from ..reports.figures import expected_calibration_error
from .corpora import Corpora, sample, values_by_intent
from .report import Figures, argument_parser, run_parts

XSID_LANGUAGES = ("de", "it", "nl", "zh")
SchemaOf = Callable[[Utterance], Any]


def slot_f1(utterances: Iterable[Utterance], docs: Iterable[Doc]) -> float:
    score = PRFScore()
    for utterance, doc in zip(utterances, docs, strict=True):
        found, labelled = labelled_spans(doc, "slots"), utterance.annotated
        judged = {span for span in found if labelled is None or span[2] in labelled}
        score.score_set(judged, set(utterance.mentions))
    return 100 * score.fscore


def right_intents(utterances: Iterable[Utterance], docs: Iterable[Doc]) -> list[bool]:
    return [[doc._.intent] == u.intents for u, doc in zip(utterances, docs, strict=True)]


def calibration_error(utterances: Iterable[Utterance], docs: Iterable[Doc]) -> float:
    judged = [
        (span._.slot_score, (span.start_char, span.end_char, span.label_) in utterance.mentions)
        for utterance, doc in zip(utterances, docs)
        for span in doc.spans["slots"]
    ]
    return expected_calibration_error(*zip(*judged)) or 0.0


class ZeroShot:
    def __init__(self, corpora: Corpora, model: str, limit: int | None) -> None:
        self.corpora, self.model, self.limit = corpora, model, limit
        self.component: Any = spacy.blank("en").add_pipe("ecrf", config={"model": {"name": model}})
        self.snips = sample(corpora.utterances("snips", "dev"), limit)
        slots = corpora.snips_slots()
        self.own_slots: SchemaOf = lambda utterance: slots[utterance.domain]

    def tag(
        self,
        utterances: list[Utterance],
        schema_of: SchemaOf,
        asked: bool = False,
        lang: str = "en",
    ) -> list[Doc]:
        nlp = spacy.blank(lang)
        docs = [nlp.make_doc(utterance.text) for utterance in utterances]
        for doc, utterance in zip(docs, utterances):
            doc._.slot_schema = schema_of(utterance)
            doc._.requested_slots = utterance.requested if asked else None
        return list(self.component.pipe(docs, batch_size=1000))

    def f1(self, utterances: list[Utterance], schema_of: SchemaOf, **options: Any) -> float:
        return slot_f1(utterances, self.tag(utterances, schema_of, **options))

    def snips_slots(self) -> Figures:
        docs = self.tag(self.snips, self.own_slots)
        yield "SNIPS", slot_f1(self.snips, docs)
        yield "SNIPS, expected calibration error", calibration_error(self.snips, docs)
        with_examples = self.corpora.snips_slots(n_examples=3)
        yield "SNIPS, with examples", self.f1(self.snips, lambda u: with_examples[u.domain])

    def snips_intents(self) -> Figures:
        schema = self.corpora.snips_schema()
        alone = {"intents": self.corpora.described("snips", "intents")}
        for name, chosen in (("intents alone", alone), ("intents with slots", schema)):
            docs = self.tag(self.snips, lambda _: chosen)  # noqa: B023
            right = [doc._.intent == utterance.domain for utterance, doc in zip(self.snips, docs)]
            yield f"SNIPS intent accuracy, {name}", 100 * mean(right)
            yield f"  given no intent, {name}", 100 * mean(doc._.intent is None for doc in docs)
        yield "SNIPS, all 39 slots under their intents", slot_f1(self.snips, docs)

    def dialogues(self) -> Figures:
        for name in ("sim-M", "sim-R", "restaurant8k"):
            utterances = sample(self.corpora.utterances(name, "test"), self.limit)
            slots = self.corpora.slots(name)
            for asked, label in ((False, name), (True, f"{name}, with the requested slot")):
                yield label, self.f1(utterances, lambda _: slots, asked=asked)  # noqa: B023

    def other_domains(self) -> float:
        """SGD's unseen validation services that share no topic with SNIPS."""
        dev, slots = self._sgd_services("dev")
        services = ("Banks_2", "Flights_3", "Media_2")
        utterances = sample([u for u in dev if u.domain in services], self.limit)
        return self.f1(utterances, lambda u: slots[u.domain])

    def _sgd_services(self, split: str) -> tuple[list[Utterance], dict[str, list]]:
        dataset, slots = read_corpus("sgd", self.corpora.root, split), defaultdict(list)
        for slot in dataset.slots:
            slots[slot["name"].split(".")[0]].append(slot)
        return dataset.utterances, slots

    def sgd(self) -> Figures:
        root = self.corpora.root
        known = {s["service_name"] for s in srsly.read_json(root / "sgd/train/schema.json")}
        test, slots = self._sgd_services("test")
        unseen = sample([u for u in test if u.domain not in known], self.limit or 4000)
        yield "SGD, unseen services", self.f1(unseen, lambda u: slots[u.domain])
        label = "SGD, unseen services, with the requested slot"
        yield label, self.f1(unseen, lambda u: slots[u.domain], asked=True)

    def off_topic(self) -> Figures:
        """Small talk and banking questions, under each SNIPS intent's slots in turn."""
        talk = [u for u in self.corpora.utterances("hwu64", "test") if u.domain == "general"]
        banking = [u for u in self.corpora.utterances("nlupp", "test") if u.domain == "banking"]
        utterances = [utterance for utterance in talk + banking if not utterance.mentions]
        rng, schemas = Random(0), list(self.corpora.snips_slots().values())
        whole = self.corpora.snips_schema()
        for name, schema_of in (
            ("one intent's", lambda _: rng.choice(schemas)),
            ("all", lambda _: whole),
        ):
            docs = self.tag(utterances, schema_of)
            label = f"Off-topic texts that get a span, {name} slots"
            yield label, 100 * mean(len(doc.spans["slots"]) > 0 for doc in docs)
        yield "Off-topic texts that get an intent", 100 * mean(bool(doc._.intent) for doc in docs)

    def typing(self) -> Figures:
        changes = {
            "in capitals": lambda text: "".join(c.upper() if c.isascii() else c for c in text),
            "in lower case": lambda text: "".join(c.lower() if c.isascii() else c for c in text),
            "with no final mark": lambda text: text.rstrip(" .?!"),
            "with a full stop": lambda text: text.rstrip(" .?!") + ".",
        }
        for name, change in changes.items():
            changed = [replace(utterance, text=change(utterance.text)) for utterance in self.snips]
            yield f"SNIPS, {name}", self.f1(changed, self.own_slots)

    def joined(self) -> Figures:
        """200 training utterances of one intent in each Doc."""
        by_intent = defaultdict(list)
        for utterance in self.corpora.utterances("snips", "train"):
            by_intent[utterance.domain].append(utterance)
        groups = [sample(utterances, 200) for utterances in by_intent.values()]
        yield "1,400 utterances, a Doc each", self.f1(sum(groups, []), self.own_slots)
        for name, gap in (("newlines", "\n"), ("spaces", " ")):
            documents = [_join(group, gap) for group in groups]
            yield f"  200 to a Doc, joined by {name}", self.f1(documents, self.own_slots)

    def float32(self) -> Figures:
        int8, model = self.component, {"name": self.model, "quantize": False}
        self.component = spacy.blank("en").add_pipe("ecrf", config={"model": model})
        yield "SNIPS, in float32", self.f1(self.snips, self.own_slots)
        self.component = int8

    def xsid(self) -> Figures:
        """Each text with the slots that its intent has in the English files."""
        described = self.corpora.described("snips") | self.corpora.described("xsid")
        english = [
            u for split in ("dev", "test") for u in self.corpora.utterances("xsid-en", split)
        ]
        slots = {
            intent: {slot: described[slot] for slot in values}
            for intent, values in values_by_intent(english).items()
        }
        for lang in ("en", *XSID_LANGUAGES):
            utterances = self.corpora.utterances(f"xsid-{lang}", "test")
            utterances = [u for u in utterances if (u.intents or [""])[0] in slots]
            yield (
                f"xSID, {lang}",
                self.f1(utterances, lambda u: slots[str(*u.intents or ())], lang=lang),
            )


def _join(utterances: list[Utterance], gap: str) -> Utterance:
    joined = Utterance("", domain=utterances[0].domain)
    for utterance in utterances:
        shift = len(joined.text)
        joined.mentions += [
            Mention(i + shift, j + shift, slot) for i, j, slot in utterance.mentions
        ]
        joined.text += utterance.text + gap
    return joined


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--limit", type=int, help="a seeded sample of each test set")
    arguments = parser.parse_args()
    tests = ZeroShot(Corpora(arguments.corpora, arguments.assets), arguments.model, arguments.limit)
    names = "snips_slots snips_intents dialogues sgd off_topic typing joined float32 xsid"
    run_parts({name: getattr(tests, name) for name in names.split()}, arguments)


if __name__ == "__main__":
    main()
