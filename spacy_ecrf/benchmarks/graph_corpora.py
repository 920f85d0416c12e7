"""Two public corpora of structured intents. The docs say how they are derived."""

import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from xml.etree import ElementTree

from ..corpus.json_records import json_records
from ..schema import name_to_words, normalize

Transition = tuple[str, str]
_SGD_TRANSITIONS = 40
_QUESTIONS_PER_TRANSITION = 250
# From MedQuAD's question types to LiveQA's. Those that only one of them has are left out.
_QUESTION_TYPES = {
    "information": "information",
    "symptoms": "symptom",
    "treatment": "treatment",
    "causes": "cause",
    "outlook": "prognosis",
    "exams and tests": "diagnosis",
    "inheritance": "inheritance",
    "prevention": "prevention",
    "complications": "complication",
    "susceptibility": "susceptibility",
    "side effects": "side_effect",
    "indication": "indication",
    "usage": "usage",
    "storage and disposal": "storage_disposal",
    "dose": "dosage",
    "contraindication": "contraindication",
    "interactions with medications": "interaction",
    "interactions with herbs and supplements": "interaction",
    "interactions with foods": "interaction",
}
_FOCUS_TYPES = {
    "Problem": "disease",
    "DrugSupplement": "drug",
    "Disease": "disease",
    "Drug": "drug",
}


class Labelled(NamedTuple):
    text: str
    transitions: set[Transition]
    # The concept that each of its values or foci belongs to.
    terms: dict[str, str]


class GraphCorpus(NamedTuple):
    train: list[Labelled]
    dev: list[Labelled]
    test: list[Labelled]
    transitions: list[Transition]


def sgd(root: Path) -> GraphCorpus:
    parts: tuple[list[Labelled], ...] = [], [], []
    for path in sorted((root / "sgd/train").glob("dialogues*.json")):
        for _, dialogue in json_records(path):
            tenth = zlib.crc32(dialogue["dialogue_id"].encode()) % 10
            parts[(tenth >= 7) + (tenth >= 8)].extend(_user_turns(dialogue["turns"]))
    counts = Counter(transition for turn in parts[0] for transition in turn.transitions)
    common = sorted(counts, key=lambda transition: (-counts[transition], transition))
    return _corpus(parts, common[:_SGD_TRANSITIONS])


def _user_turns(turns: list[dict[str, Any]]) -> Iterator[Labelled]:
    for turn in (turn for turn in turns if turn["speaker"] == "USER"):
        transitions: set[Transition] = set()
        terms: dict[str, str] = {}
        for actions in (frame["actions"] for frame in turn["frames"]):
            known = [action for action in actions if action["act"] == "INFORM"]
            wanted = [action["slot"] for action in actions if action["act"] == "REQUEST"]
            wanted += [
                action["values"][0] for action in actions if action["act"] == "INFORM_INTENT"
            ]
            transitions |= {(action["slot"], target) for action in known for target in wanted}
            terms |= {value: action["slot"] for action in known for value in action["values"]}
        yield Labelled(turn["utterance"], transitions, terms)


def health(root: Path) -> GraphCorpus:
    questions = list(_medquad(root))
    counts: Counter[frozenset[Transition]] = Counter()
    parts: tuple[list[Labelled], ...] = [], [], list(_liveqa(root))
    # The questions are templates, so a few of each kind say all that the rest would.
    for question in Random(0).sample(questions, len(questions)):
        counts[kind := frozenset(question.transitions)] += 1
        if counts[kind] <= _QUESTIONS_PER_TRANSITION:
            parts[zlib.crc32(str(*question.terms).encode()) % 10 == 0].append(question)
    return _corpus(parts, sorted({transition for kind in counts for transition in kind}))


def _medquad(root: Path) -> Iterator[Labelled]:
    for path in sorted((root / "medquad").glob("*/*.xml")):
        document = ElementTree.parse(path)
        # Only MedlinePlus gives categories. The other sites are all about diseases.
        concept = _FOCUS_TYPES.get(document.findtext(".//Category") or "Disease")
        focus = document.findtext("Focus")
        for question in document.iter("Question") if concept and focus else ():
            if wanted := _QUESTION_TYPES.get(question.get("qtype", "")):
                pair = str(concept), wanted
                yield Labelled(question.text or "", {pair}, {str(focus): pair[0]})


def _liveqa(root: Path) -> Iterator[Labelled]:
    path = root / "liveqa/TestDataset/TREC-2017-LiveQA-Medical-Test.xml"
    for question in ElementTree.parse(path).iter("NLM-QUESTION"):
        parts = (question.findtext(f".//{name}") or "" for name in ("SUBJECT", "MESSAGE"))
        foci = {
            f.get("fid"): _FOCUS_TYPES.get(f.get("fcategory", "")) for f in question.iter("FOCUS")
        }
        transitions = {
            (str(foci.get(focus.strip())), (kind.text or "").strip().lower())
            for kind in question.iter("TYPE")
            for focus in kind.get("hasFocus", "").split(",")
        }
        yield Labelled(" ".join(" ".join(parts).split()), transitions, {})


def _corpus(parts: tuple[list[Labelled], ...], transitions: list[Transition]) -> GraphCorpus:
    """Keep the texts that have any of the transitions, each text once in the whole corpus."""
    seen: set[str] = set()
    kept: tuple[list[Labelled], ...] = [], [], []
    for own, part in zip(kept, parts):
        for text, labels, terms in part:
            key = "".join(filter(str.isalnum, normalize(text)))
            if (labels := labels.intersection(transitions)) and key not in seen:
                seen.add(key)
                own.append(Labelled(text, labels, terms))
    return GraphCorpus(kept[0], kept[1], kept[2], transitions)


def describe(transition: Transition) -> str:
    return " → ".join(map(name_to_words, transition))
