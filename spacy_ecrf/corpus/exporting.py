"""Write utterances and their schema for training: all of the files, or none."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..files import replacing
from ..schema import Schema
from .docbins import write_docbin
from .docs import annotate, check_text, misaligned
from .progress import progress
from .records import Dropped, Utterance
from .schema_draft import schema_text
from .tidy import dropped_mention


def write_corpus(
    parts: dict[Path, list[Utterance]], schema: Schema, schema_path: Path, nlp: Language
) -> list[Dropped]:
    """Write a DocBin for each part. Mentions that cut a token are removed, and returned."""
    intents = [intent.name for intent in schema.intents]
    dropped: list[Dropped] = []

    def docs(utterances: list[Utterance], title: str) -> Iterator[Doc]:
        for utterance in progress(utterances, title):
            check_text(nlp, utterance.text, utterance.origin)
            doc = nlp.make_doc(utterance.text)
            if cut := misaligned(doc, utterance.mentions):
                utterance.mentions = sorted({*utterance.mentions} - {*cut})
                dropped.extend(
                    dropped_mention("span cuts through a word", utterance, m) for m in cut
                )
            yield annotate(doc, utterance, intents)

    with ExitStack() as outputs:
        for path, utterances in parts.items():
            temporary = outputs.enter_context(replacing(path))
            write_docbin(docs(utterances, f"Writing {path.name}"), temporary)
        text = schema_text(schema, as_json=schema_path.suffix.lower() == ".json")
        outputs.enter_context(replacing(schema_path)).write_text(text, encoding="utf-8")
    return dropped
