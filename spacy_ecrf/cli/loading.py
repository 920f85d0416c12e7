"""The options by which commands choose a pipeline."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from spacy.language import Language

SchemaOption = Annotated[Path | None, typer.Option(help="A JSON or YAML schema file.")]
PipelineOption = Annotated[str | None, typer.Option(help="A saved or installed pipeline.")]
ModelOption = Annotated[
    str | None, typer.Option(help="default, accurate, multilingual or a model folder.")
]
LangOption = Annotated[str | None, typer.Option(help="The texts' language code; en unless set.")]


def load_pipeline(
    schema: Path | None,
    pipeline: str | None,
    model: str | None,
    lang: str | None,
    graphs: bool = False,
) -> tuple["Language", Any]:
    """A saved pipeline or a new one, and its `ecrf`. A schema file replaces its whole schema.

    With `graphs`, a pipeline that has only a `structured_intent` gives that.
    """
    import spacy

    from .. import registry  # noqa: F401 - also works from a checkout that is not installed
    from ..pipeline.component import ElasticCRF
    from ..schema import read_schema
    from ..tokenizer import blank_pipeline

    chosen = None if schema is None else read_schema(schema)
    if pipeline is None:
        nlp = blank_pipeline(lang or "en")
        nlp.add_pipe("ecrf", config={"model": {"name": model or "default"}})
    elif model or lang:
        raise ValueError(
            "A saved pipeline has its own model and language: drop --model and --lang."
        )
    else:
        nlp = spacy.load(pipeline)
    components: list[Any] = [
        component for _, component in nlp.pipeline if isinstance(component, ElasticCRF)
    ]
    if graphs and not (components or chosen):
        names = [n for n in nlp.pipe_names if nlp.get_pipe_meta(n).factory == "structured_intent"]
        components = list(map(nlp.get_pipe, names))
    if not components:
        raise ValueError(f"The pipeline {pipeline} has no ecrf or capsule_nlu component.")
    if chosen is not None:
        components[0].schema = chosen
    return nlp, components[0]
