"""The `doc._` and `span._` attributes. Importing this module registers them."""

import json
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span

from . import SPANS_KEY

DOC_INPUTS = ("slot_schema", "requested_slots", "reference_time", "annotated_slots")
# A span group's attrs hold each span's score and value under this key. Attrs survive a DocBin
# without user data, and keep apart two labels on the same words.
DETAILS = "slot_details"


def span_key(start_char: int, end_char: int, label: str) -> str:
    return f"{start_char}:{end_char}:{label}"


def _detail(field: int, span: Span) -> Any:
    key, groups = span_key(span.start_char, span.end_char, span.label_), span.doc.spans
    # Spans under any other key carry that key as their id, so that each finds its own group.
    own = span.id_ or SPANS_KEY
    for group in [groups[own]] if own in groups else groups.values():
        if details := group.attrs.get(DETAILS, {}).get(key):
            return details[field]
    return None


def _get_json(key: Any, doc: Doc) -> Any:
    # Serialising a Doc turns the lists in its user data into tuples.
    return json.loads(json.dumps(doc.user_data.get(key)))


def _set_json(key: Any, doc: Doc, data: Any) -> None:
    doc.user_data[key] = data


for _name in (*DOC_INPUTS, "intent"):
    if not Doc.has_extension(_name):
        Doc.set_extension(_name, default=None)
for _name in ("slot_readings", "intent_graph"):
    _key = "._.", _name, None, None
    Doc.set_extension(
        _name, getter=partial(_get_json, _key), setter=partial(_set_json, _key), force=True
    )
Span.set_extension("slot_score", getter=partial(_detail, 0), force=True)
Span.set_extension("slot_value", getter=partial(_detail, 1), force=True)
