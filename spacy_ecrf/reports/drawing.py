"""Draw what lies behind one prediction, whichever model made it."""

from typing import Any

from markupsafe import Markup
from spacy.tokens import Doc

from ..decoding.tagger import Tagger
from ..pipeline.component import ElasticCRF
from ..pipeline.model import holder_of
from ..pipeline.words import read_words
from .explanation import explain_doc
from .explanation_page import explanation_page, explanation_svg
from .heat_maps import heat_maps_svg
from .rendering import render


def drawing(component: Any, doc: Doc, as_page: bool) -> str:
    """An HTML page, or an SVG image."""
    if not doc.text.strip():
        raise ValueError("The text is empty, so there is nothing to explain.")
    tagger = isinstance(component, ElasticCRF) and holder_of(component.model).engine().tagger
    if isinstance(tagger, Tagger):
        explanation = explain_doc(component, doc)
        if as_page:
            return explanation_page(explanation, doc.text, component.cfg["threshold"])
        return explanation_svg(explanation)
    if tagger:
        maps = tagger.heat_maps(component.request(doc, read_words(doc)))
    else:
        maps = component.heat_maps(doc)
    image = heat_maps_svg(maps)
    return render("drawing.html.j2", title=doc.text, image=Markup(image)) if as_page else image
