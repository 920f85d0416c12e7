"""Inline markup: `[value](slot)`, and Rasa's `[value]{"entity": "slot"}`."""

import re
from typing import NamedTuple

from ..schema import StrictDecoder
from .json_records import typed
from .records import Dataset, Dropped, Mention, Utterance

_MARKUP = re.compile(
    r"""
    \[ (?P<text> [^\[\]]* ) \]
    (?: \( (?P<label> [^()\[\]]* ) \)
      | (?P<json> \{ [^{}]* \} | \[ \s* (?: \{ [^{}]* \} [\s,]* )+ \] ) )
    """,
    re.VERBOSE,
)
# What remains of markup that has lost one of its brackets.
_REMNANT = re.compile(r"\](?:[({]|\[\s*\{)|\[[^\[\]()]+\([\w.-]+\)(?![^\[]*\])|\][\w.-]+\)")
_LINK = re.compile(r"\w+://")
_DECODER = StrictDecoder(parse_int=str, parse_float=str)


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
    pieces: list[str] = []
    position = end = 0
    for match in _MARKUP.finditer(marked):
        before = _plain(marked[position : match.start()], origin)
        is_link = _LINK.match(match["label"] or "")
        pieces += before, match[0 if is_link else "text"]
        position, start = match.end(), end + len(before)
        end = start + len(pieces[-1])
        if is_link:
            continue
        for annotation in _annotations(match, origin):
            label = slot_name(annotation.entity, annotation.role)
            utterance.mentions.append(Mention(start, end, label))
            if annotation.value and annotation.value != match["text"]:
                entry = {"value": annotation.value, "synonyms": [match["text"].strip()]}
                dataset.slots.append({"name": label, "examples": [entry]})
            if annotation.group:
                dataset.dropped.append(Dropped("group (its span is kept)", origin, repr(match[0])))
    utterance.text = "".join(pieces) + _plain(marked[position:], origin)
    dataset.utterances.append(utterance)
    return utterance


def _plain(text: str, origin: str) -> str:
    if remnant := _REMNANT.search(text):
        around = text[max(remnant.start() - 40, 0) : remnant.start() + 60]
        raise ValueError(f"{origin}: broken markup in {around!r}. Write [value](slot).")
    return text


def _annotations(match: re.Match[str], origin: str) -> list[_Annotation]:
    if match["label"] is not None:
        entity, _, value = match["label"].partition(":")
        return [_Annotation(entity.strip(), value=value.strip())]
    try:
        parsed = _DECODER.decode(match["json"])
        return [
            _Annotation(
                typed(fields["entity"], str),
                *(_field(fields, key) for key in _Annotation._fields[1:]),
            )
            for fields in (parsed if isinstance(parsed, list) else [parsed])
        ]
    except (ValueError, KeyError, TypeError):
        raise ValueError(
            f'{origin}: broken markup in {match[0]!r:.200}. Write [value]{{"entity": "slot"}}.'
        ) from None


def _field(fields: dict[str, object], key: str) -> str | None:
    value = fields.get(key)
    return None if value is None else typed(str(value) if isinstance(value, bool) else value, str)
