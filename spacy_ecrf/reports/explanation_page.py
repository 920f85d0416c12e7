"""An explanation as an SVG image, or as an HTML page around that image."""

import numpy as np
from markupsafe import Markup

from ..heat_map import MAX_COLUMNS, HeatMap
from .explanation import N_READINGS, Explanation, tags_of
from .heat_maps import heat_maps_svg
from .highlights import Highlight, highlight
from .rendering import percent, render

MAX_SLOTS = 12
_MAX_INTENTS = 5


def explanation_svg(explanation: Explanation) -> str:
    words, schema, _, result, nodes_alone, with_edges, coverage = explanation
    slots = _slots_to_draw(explanation)
    best = tags_of(result.readings[:1], *with_edges.shape[:2])
    drawn_tags = [0, *(1 + 2 * slot + kind for slot in slots for kind in range(2))]
    rows = {tag: row for row, tag in enumerate(drawn_tags)}

    names = ["O", *(f"{kind}-{schema.slots[slot].name}" for slot in slots for kind in "BI")]

    def heat_map(name: str, title: str, how: str, tags: np.ndarray, chosen: np.ndarray) -> HeatMap:
        outlined = [rows.get(tag, -1) for tag in _with_outside(chosen).argmax(1).tolist()]
        caption, drawn = f"Each word's tags in percent, {how}", _with_outside(tags)[:, drawn_tags].T
        return HeatMap(name, title, caption, names, words.text.words, drawn, outlined)

    notes = []
    if len(slots) < len(schema.slots):
        notes.append(f"Showing the likeliest {len(slots)} of {len(schema.slots)} slots.")
    if coverage is not None:
        notes += [
            "A one-value slot is contested, so the map with edges sums up to "
            f"{N_READINGS} best legal readings,",
            f"which hold {percent(coverage)}% of the probability.",
        ]
    alone = "with no edges. The likeliest is outlined.", nodes_alone, nodes_alone
    whole = "over whole readings. The best reading is outlined.", with_edges, best
    maps = [
        heat_map("nodes", "Node scores alone", *alone),
        heat_map("edges", "Node and edge scores", *whole),
    ]
    return heat_maps_svg(maps, notes)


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
    interest = np.maximum(explanation.nodes_alone, explanation.with_edges)[:MAX_COLUMNS].max((0, 2))
    predicted = [slot for _, _, slot in explanation.result.readings[0].spans]
    interest[predicted + explanation.requested] += 1
    return sorted(np.argsort(-interest, kind="stable")[:MAX_SLOTS].tolist())


def _with_outside(tags: np.ndarray) -> np.ndarray:
    flat = tags[:MAX_COLUMNS].reshape(-1, tags[0].size)
    return np.concatenate([1 - flat.sum(1, keepdims=True), flat], 1).clip(0, 1)
