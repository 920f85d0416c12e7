"""Refit the temperature on held-out data, so that a trained pipeline's scores stay honest."""

import random
from pathlib import Path

from spacy.language import Language

from ..nn.calibration import fit_temperature
from .component import ElasticCRF
from .corpus import make_example, read_docs
from .model import holder_of

# One number is fitted, so more Docs would cost time and add little.
_MOST_DOCS = 400


def recalibrate(nlp: Language, path: Path | None) -> Language:
    if path is None:
        return nlp
    docs = list(read_docs(path, nlp.vocab))
    docs = random.Random(0).sample(docs, min(len(docs), _MOST_DOCS))
    examples = [make_example(nlp, doc) for doc in docs]
    frozen = nlp.config["training"].get("frozen_components", [])
    for name, component in nlp.components:
        if isinstance(component, ElasticCRF) and name not in frozen:
            holder = holder_of(component.model)
            fit_temperature(holder.require_network(), component.lesson_maker()(examples))
            holder.weights_changed()
    return nlp
