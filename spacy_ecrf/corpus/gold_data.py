"""Read DocBins back into utterances, noting what only the Docs can show."""

import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..schema import brief
from .docbins import docbin_files, read_docbin
from .docs import check_text, misaligned
from .progress import progress
from .records import Mention, Utterance
from .tidy import in_context


@dataclass
class GoldData:
    path: Path
    spans_key: str
    utterances: list[Utterance] = field(default_factory=list)
    # The origins of Docs without the spans key.
    unlabelled: set[str] = field(default_factory=set)
    # How many spans lie elsewhere, by place.
    other_spans: Counter[str] = field(default_factory=Counter)
    # Spans that the pipeline's tokenizer cannot produce, described for messages.
    misaligned: list[str] = field(default_factory=list)
    # `doc._.slot_schema` by origin, where it is set.
    own_schemas: dict[str, Any] = field(default_factory=dict)


def read_gold(path: Path, nlp: Language, spans_key: str) -> GoldData:
    """Read a DocBin, or a folder of them as `spacy train` would."""
    data = GoldData(path, spans_key)
    for file in docbin_files(path):
        docbin = read_docbin(file)
        docs = progress(docbin.get_docs(nlp.vocab), f"Checking {file.name}", len(docbin))
        for number, doc in enumerate(docs, 1):
            _add_doc(data, doc, f"{file}, Doc {number}", nlp)
    return data


def _add_doc(data: GoldData, doc: Doc, origin: str, nlp: Language) -> None:
    spans = doc.spans.get(data.spans_key, ())
    annotated = doc._.annotated_slots
    utterance = Utterance(
        doc.text,
        sorted(Mention(span.start_char, span.end_char, span.label_) for span in spans),
        intents=[name for name, score in doc.cats.items() if score >= 0.5] if doc.cats else None,
        requested=_names(doc._.requested_slots or (), origin),
        origin=origin,
        annotated=None if annotated is None else _names(annotated, origin),
    )
    check_text(nlp, utterance.text, origin)
    data.utterances.append(utterance)
    if data.spans_key not in doc.spans:
        data.unlabelled.add(origin)
    if not spans:
        data.other_spans.update({f"doc.spans[{key!r}]": len(doc.spans[key]) for key in doc.spans})
        data.other_spans["doc.ents"] += len(doc.ents)
    else:
        for mention in misaligned(nlp.make_doc(utterance.text), utterance.mentions):
            data.misaligned.append(f"{origin}: {in_context(utterance, mention)}")
    if doc._.slot_schema is not None:
        data.own_schemas[origin] = doc._.slot_schema


def _names(names: Any, origin: str) -> list[str]:
    if not isinstance(names, list | tuple):
        raise ValueError(f"{origin}: expected a list of slot names, not {brief(names)}.")
    # One copy of each name, however many Docs list it.
    return [sys.intern(str(name)) for name in names]
