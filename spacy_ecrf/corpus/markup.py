"""Inline markup: `[value](slot)`, and Rasa's `[value]{"entity": "slot"}`."""

import json
import re
from typing import NamedTuple

from spacy_ecrf.corpus.records import Dataset, Dropped, Mention, Utterance

_MARKUP = re.compile(
    r"""
    \[ (?P<text> [^\[\]]* ) \]
    (?: \( (?P<label> [^()\[\]]* ) \) | (?P<json> \{ [^{}]* \} | \[ \s* \{ .*? \} \s* \] ) )
    """,
    re.VERBOSE,
)
# What remains of markup that has lost one of its brackets.
_REMNANT = re.compile(r"\][({]|\[[^\[\]()]+\([\w.-]+\)(?![^\[]*\])|\][\w.-]+\)")
_LINK = re.compile(r"\w+://")


class _Annotation(NamedTuple):
    entity: str
    role: str | None = None
    value: str | None = None
    group: str | None = None


def slot_name(entity: str, role: str | None) -> str:
    """An entity in a role is a slot of its own."""
    return f"{entity}.{role}" if role else entity


def add_marked_text(dataset: Dataset, marked: str, origin: str) -> Utterance:
    """Add the utterance, and any synonyms that its markup gives, to the dataset."""
    utterance = Utterance("", origin=origin)
    position = 0
    for match in _MARKUP.finditer(marked):
        utterance.text += _plain(marked[position : match.start()], origin)
        position = match.end()
        if _LINK.match(match["label"] or ""):
            utterance.text += match[0]
            continue
        start = len(utterance.text)
        utterance.text += match["text"]
        for annotation in _annotations(match, origin):
            label = slot_name(annotation.entity, annotation.role)
            utterance.mentions.append(Mention(start, len(utterance.text), label))
            if annotation.value and annotation.value != match["text"]:
                entry = {"value": annotation.value, "synonyms": [match["text"].strip()]}
                dataset.slots.append({"name": label, "examples": [entry]})
            if annotation.group:
                dataset.dropped.append(Dropped("group (its span is kept)", origin, repr(match[0])))
    utterance.text += _plain(marked[position:], origin)
    dataset.utterances.append(utterance)
    return utterance


def _plain(text: str, origin: str) -> str:
    if _REMNANT.search(text):
        raise ValueError(f"{origin}: broken markup in {text!r}. Write [value](slot).")
    return text


def _annotations(match: re.Match[str], origin: str) -> list[_Annotation]:
    if match["label"] is not None:
        entity, _, value = match["label"].partition(":")
        return [_Annotation(entity.strip(), value=value.strip())]
    try:
        parsed = json.loads(match["json"], parse_int=str, parse_float=str)
        return [
            _Annotation(fields["entity"], *(_field(fields, key) for key in _Annotation._fields[1:]))
            for fields in (parsed if isinstance(parsed, list) else [parsed])
        ]
    except (json.JSONDecodeError, KeyError, TypeError):
        raise ValueError(
            f'{origin}: broken markup in {match[0]!r}. Write [value]{{"entity": "slot"}}.'
        ) from None


def _field(fields: dict[str, object], key: str) -> str | None:
    return None if fields.get(key) is None else str(fields[key])
