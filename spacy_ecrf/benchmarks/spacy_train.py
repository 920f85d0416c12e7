"""Write utterances as `spacy train` reads them."""

from pathlib import Path
from typing import Any

import srsly
from spacy.tokens import DocBin

from ..corpus.docs import to_docs
from ..corpus.records import Dataset, Utterance
from ..tokenizer import blank_pipeline

TEMPLATES = Path(__file__).parent.parent / "templates"


def write_inputs(run: Path, parts: list[list[Utterance]], schema: dict | None) -> dict[str, Any]:
    """Write training and validation data, and return the overrides that name them.

    With no schema the spans are also entities, for `ner`.
    """
    run.mkdir(parents=True, exist_ok=True)
    nlp, overrides = blank_pipeline("en"), {}
    for name, utterances in zip(("train", "dev"), parts, strict=True):
        docs = to_docs(Dataset(utterances, intents=(schema or {}).get("intents", [])), nlp)
        for doc in docs if schema is None else ():
            doc.ents = list(doc.spans["slots"])
        DocBin(docs=docs, store_user_data=True).to_disk(run / f"{name}.spacy")
        overrides[f"paths.{name}"] = str(run / f"{name}.spacy")
    if schema is not None:
        srsly.write_json(run / "schema.json", schema)
        overrides["paths.schema"] = str(run / "schema.json")
    return overrides
