"""The `explain` command."""

from pathlib import Path
from typing import Annotated

import typer

from ..files import replacing
from .loading import LangOption, ModelOption, PipelineOption, SchemaOption, load_pipeline


def explain(
    text: Annotated[str, typer.Argument(help="The text to explain.")],
    output: Annotated[Path, typer.Option(help="The .html page or .svg image to write.")],
    schema: SchemaOption = None,
    pipeline: PipelineOption = None,
    model: ModelOption = None,
    lang: LangOption = None,
    requested: Annotated[
        list[str] | None, typer.Option(help="A slot that was just asked for. May be repeated.")
    ] = None,
) -> None:
    """Draw the heat maps behind one prediction."""
    from ..corpus.docs import check_text
    from ..reports.drawing import drawing

    suffix = output.suffix.lower()
    if suffix not in (".html", ".htm", ".svg"):
        raise ValueError(f"{output}: the output's name must end in .html or .svg.")
    if not (schema or pipeline):
        raise ValueError("Say what to look for, with --schema FILE or --pipeline DIR.")
    nlp, component = load_pipeline(schema, pipeline, model, lang, graphs=not requested)
    if requested:
        component.schema.indices(requested, "--requested")
    check_text(nlp, text)
    doc = nlp.make_doc(text)
    doc._.requested_slots = requested
    # Earlier components may retokenize, or mark the sentences by which a long text is read.
    for _, earlier in nlp.pipeline:
        if earlier is component:
            break
        doc = earlier(doc)
    content = drawing(component, doc, as_page=suffix != ".svg")
    with replacing(output) as path:
        path.write_text(content, encoding="utf-8")
    typer.echo(f"Wrote {output}")
