"""An explanation as an SVG image, or as an HTML page around that image."""

import unicodedata
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from .explanation import N_READINGS, Explanation, tags_of
from .highlights import Highlight, highlight
from .rendering import render

MAX_SLOTS = 12
MAX_WORDS = 200
_WORDS_PER_LINE = 20
_MAX_NAME_COLUMNS = 26
_MAX_WORD_COLUMNS = 18
_MAX_INTENTS = 5


class _Label(NamedTuple):
    full: str
    short: str
    # Its width in a monospaced font.
    columns: int


class _HeatMap(NamedTuple):
    name: str
    # [tags][words]
    probabilities: list[list[float]]
    # The tag to outline at each word.
    outlined: list[int]


def explanation_svg(explanation: Explanation) -> str:
    words, schema, _, result, nodes_alone, with_edges, coverage = explanation
    slots = _slots_to_draw(explanation)
    best = tags_of(result.readings[:1], *with_edges.shape[:2])
    drawn_tags = [0, *(1 + 2 * slot + kind for slot in slots for kind in range(2))]
    rows = {tag: row for row, tag in enumerate(drawn_tags)}

    def heat_map(name: str, tags: np.ndarray, outlined: np.ndarray) -> _HeatMap:
        winners = _with_outside(outlined).argmax(1).tolist()
        drawn = _with_outside(tags)[:, drawn_tags].T.tolist()
        return _HeatMap(name, drawn, [rows.get(tag, -1) for tag in winners])

    names = ["O", *(f"{kind}-{schema.slots[slot].name}" for slot in slots for kind in "BI")]
    return render(
        "heat_maps.svg.j2",
        maps=[heat_map("nodes", nodes_alone, nodes_alone), heat_map("edges", with_edges, best)],
        tags=[_label(name, _MAX_NAME_COLUMNS) for name in names],
        words=[_label(word, _MAX_WORD_COLUMNS) for word in words.text.words[:MAX_WORDS]],
        n_words=len(words.tokens),
        n_slots=len(schema.slots),
        per_line=_WORDS_PER_LINE,
        coverage=coverage,
        n_readings=N_READINGS,
    )


def explanation_page(explanation: Explanation, text: str, threshold: float) -> str:
    words, schema, requested, result, *_ = explanation
    spans = [
        Highlight(
            *words.characters(start, end),
            schema.slots[slot].name,
            "found" if score >= threshold else "dropped",
            score,
        )
        for (start, end, slot), score in zip(result.readings[0].spans, result.scores)
    ]
    intents = sorted(zip(schema.intents, result.intent_probabilities), key=lambda pair: -pair[1])
    return render(
        "explanation.html.j2",
        title=text,
        highlighted=highlight(text, spans),
        has_dropped=any(span.verdict == "dropped" for span in spans),
        threshold=threshold,
        heat_maps=Markup(explanation_svg(explanation)),
        slots=[(schema.slots[slot], slot in requested) for slot in _slots_to_draw(explanation)],
        intents=intents[:_MAX_INTENTS],
        n_intents=len(intents),
    )


def _slots_to_draw(explanation: Explanation) -> list[int]:
    """In the schema's order: those predicted or requested, and then the likeliest."""
    interest = np.maximum(explanation.nodes_alone, explanation.with_edges)[:MAX_WORDS].max((0, 2))
    predicted = [slot for _, _, slot in explanation.result.readings[0].spans]
    interest[predicted + explanation.requested] += 1
    return sorted(np.argsort(-interest, kind="stable")[:MAX_SLOTS].tolist())


def _with_outside(tags: np.ndarray) -> np.ndarray:
    flat = tags[:MAX_WORDS].reshape(-1, tags[0].size)
    return np.concatenate([1 - flat.sum(1, keepdims=True), flat], 1).clip(0, 1)


def _label(text: str, most_columns: int) -> _Label:
    widths = np.cumsum([1 + (unicodedata.east_asian_width(c) in "WF") for c in text])
    if widths[-1] <= most_columns:
        return _Label(text, text, int(widths[-1]))
    return _Label(text, text[: (widths < most_columns).sum()] + "…", most_columns)
