"""Draw spans on their text with displaCy."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from markupsafe import Markup, escape
from spacy.displacy import EntityRenderer


class Highlight(NamedTuple):
    start: int
    end: int
    label: str
    # A class of the pages' style sheet: right, missed, wrong, dropped or found.
    verdict: str
    score: float | None = None


def highlight(text: str, spans: Iterable[Highlight]) -> Markup:
    """Gold spans may overlap, which takes a further line for each that does not fit."""
    lines: list[list[Highlight]] = [[]]
    for span in sorted(spans):
        free = next((line for line in lines if not line or line[-1].end <= span.start), None)
        if free is None:
            lines.append(free := [])
        free.append(span)
    drawn = (_renderer().render_ents(text, list(map(_entity, line)), None) for line in lines)
    return Markup("".join(drawn))


def _entity(span: Highlight) -> dict:
    score = "" if span.score is None else f" {span.score:.2f}"
    # displaCy escapes the text, but not the label.
    label = str(escape(span.label + score))
    params = {"verdict": span.verdict}
    return {"start": span.start, "end": span.end, "label": label, "params": params}


@cache
def _renderer() -> EntityRenderer:
    template = '<mark class="entity {verdict}">{text}<small>{label}</small></mark>'
    return EntityRenderer({"template": template})
