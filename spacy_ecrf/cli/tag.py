"""`tag`: one JSON line out for each line in."""

import difflib
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

from ..limits import MAX_LINE_CHARS
from .loading import LangOption, ModelOption, PipelineOption, SchemaOption, load_pipeline

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

EXAMPLE_TEXT = "book two seats from Leeds to Porto on Friday"
EXAMPLE_SLOTS = [
    {"name": "seats", "description": "number of seats", "type": "integer"},
    {"name": "origin", "description": "city of departure"},
    {"name": "destination", "description": "city of arrival"},
    {"name": "day", "description": "day of travel", "type": "date"},
]
_LINES_PER_BATCH = 256


def tag(
    text: Annotated[str | None, typer.Argument(help="One text to tag.")] = None,
    input_path: Annotated[
        Path | None, typer.Option("--input", help="A file of texts, one a line; - reads stdin.")
    ] = None,
    schema: SchemaOption = None,
    pipeline: PipelineOption = None,
    model: ModelOption = None,
    lang: LangOption = None,
    jsonl: Annotated[
        bool, typer.Option("--jsonl", help='Each line is JSON, with "text" and the Doc\'s inputs.')
    ] = False,
) -> None:
    """Find slots and intents. With no arguments, tag a built-in example."""
    from ..schema import Schema

    if text is not None and input_path is not None:
        raise ValueError("Give a text or --input, not both.")
    is_example = text is None and input_path is None
    if is_example and (schema or pipeline or jsonl):
        raise ValueError("Give a text, or --input FILE (- reads standard input).")
    if not (is_example or schema or pipeline or jsonl):
        raise ValueError("Say what to look for, with --schema FILE or --pipeline DIR.")
    with ExitStack() as stack:
        lines: Iterable[str] = [EXAMPLE_TEXT if text is None else text]
        batch_size = _LINES_PER_BATCH
        if input_path is not None:
            source = sys.stdin.fileno() if str(input_path) == "-" else input_path
            # Bad bytes are kept as surrogates, so that they cost only their own line.
            file = stack.enter_context(open(source, encoding="utf-8-sig", errors="surrogateescape"))
            lines = _read_lines(file)
            batch_size = 1 if file.isatty() else batch_size
        nlp, component = load_pipeline(schema, pipeline, model, lang)
        if is_example:
            component.schema = Schema.parse(EXAMPLE_SLOTS)
        component.load()
        n_failed = _tag_lines(nlp, component.key, lines, jsonl, batch_size)
    if n_failed:
        raise ValueError(f"{n_failed:,} of the lines could not be tagged.")


def _read_lines(file: TextIO) -> Iterator[str]:
    """Of a line that is over the limit, only enough is kept to show that."""
    while line := file.readline(MAX_LINE_CHARS + 1):
        yield line.removesuffix("\n")
        while len(line) > MAX_LINE_CHARS and not line.endswith("\n"):
            line = file.readline(MAX_LINE_CHARS + 1)


def _tag_lines(nlp: "Language", key: str, lines: Iterable[str], jsonl: bool, size: int) -> int:
    """A bad line gets a record with "error", so that output and input stay side by side."""
    errors: dict[int, Exception] = {}

    def note_error(name: str, component: Any, docs: list["Doc"], error: Exception) -> Any:
        errors.update((id(doc), error) for doc in docs)

    nlp.set_error_handler(note_error)
    numbered, n_failed = enumerate(lines, 1), 0
    while batch := [(n, _try_make_doc(nlp, line, jsonl)) for n, line in islice(numbered, size)]:
        errors.clear()
        list(nlp.pipe(doc for _, doc in batch if not isinstance(doc, Exception)))
        for number, doc in batch:
            if isinstance(doc, Exception) or id(doc) in errors:
                error = errors.get(id(doc), doc)
                n_failed += 1
                print(f"line {number}: {error}", file=sys.stderr)
                print(json.dumps({"line": number, "error": str(error)}))
            else:
                print(json.dumps(_record(doc, key)))
        sys.stdout.flush()
    return n_failed


def _try_make_doc(nlp: "Language", line: str, jsonl: bool) -> "Doc | Exception":
    from ..corpus.docs import check_text
    from ..extensions import DOC_INPUTS
    from ..schema import StrictDecoder

    try:
        if len(line) > MAX_LINE_CHARS:
            raise ValueError(f"the line is over the limit of {MAX_LINE_CHARS:,} characters.")
        record = json.loads(line, cls=StrictDecoder) if jsonl and line.strip() else {"text": line}
        if not isinstance(record, dict) or not isinstance(record.get("text"), str):
            raise ValueError('expected a JSON object with a string under "text"')
        # Other keys, such as an id, are the caller's own.
        for key in record.keys() - DOC_INPUTS:
            if close := difflib.get_close_matches(key, DOC_INPUTS, 1, 0.85):
                raise ValueError(f"unknown key {key!r}. Did you mean {close[0]!r}?")
        check_text(nlp, record["text"])
        doc = nlp.make_doc(record["text"])
    except UnicodeError:
        return ValueError("not UTF-8 text. Save the file as UTF-8.")
    except ValueError as error:
        return ValueError(str(error))  # The traceback would keep a huge line in memory.
    for name in record.keys() & DOC_INPUTS:
        doc._.set(name, record[name])
    return doc


def _record(doc: "Doc", key: str) -> dict[str, Any]:
    spans = [
        {
            "start": span.start_char,
            "end": span.end_char,
            "label": span.label_,
            "text": span.text,
            "value": span._.slot_value,
            # A span that a later component added has none.
            "score": span._.slot_score and round(span._.slot_score, 4),
        }
        for span in doc.spans[key]
    ]
    return {"text": doc.text, "intent": doc._.intent, "spans": spans}
