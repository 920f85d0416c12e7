"""The `distill` command."""

import hashlib
from pathlib import Path
from typing import Annotated

import typer

from ..files import check_replaceable, read_text, replacing
from .loading import LangOption, ModelOption, PipelineOption, SchemaOption, load_pipeline

_RECEIPT = "distilled.sha256"


def distill(
    texts: Annotated[Path, typer.Argument(help="A file of unlabelled texts, one a line.")],
    output: Annotated[Path, typer.Argument(metavar="OUT_DIR", help="Where the pipeline goes.")],
    schema: SchemaOption = None,
    pipeline: PipelineOption = None,
    model: ModelOption = None,
    lang: LangOption = None,
    labelled: Annotated[
        Path | None, typer.Option(metavar="DATA.spacy", help="Gold Docs to learn from as well.")
    ] = None,
    steps: Annotated[
        int | None, typer.Option(min=1, help="Training steps; they follow the data unless set.")
    ] = None,
    seed: int = 0,
) -> None:
    """Teach a small, very fast pipeline one schema, from unlabelled lines."""
    from ..corpus.docs import check_text
    from ..distillation.distill import distill
    from ..pipeline.corpus import DocBinCorpus

    if not (schema or pipeline):
        raise ValueError("Say what to learn, with --schema FILE or --pipeline DIR.")
    lines = read_text(texts).split("\n")
    check_replaceable(output, _earlier_student(output))
    nlp, component = load_pipeline(schema, pipeline, model, lang)
    for number, line in enumerate(lines, 1):
        check_text(nlp, line, f"{texts}:{number}")
    gold = list(DocBinCorpus(labelled, 0, None)(nlp)) if labelled else []
    small, agreement, n_held_out = distill(nlp, component, lines, gold, steps, seed)
    check_replaceable(output, _earlier_student(output))
    with replacing(output) as temporary:
        small.to_disk(temporary)
        (temporary / _RECEIPT).write_text(_digest(temporary))
    figures = [f"slot F1 {100 * agreement['slots_f']:.1f}"] if component.labels else []
    if agreement["intent_acc"] is not None:
        figures.append(f"intent accuracy {100 * agreement['intent_acc']:.1f}")
    typer.echo(f"Against its teacher, on {n_held_out:,} lines held out: {', '.join(figures)}.")
    typer.echo(f"Wrote {output}")


def _earlier_student(output: Path) -> list[str]:
    """The names in `output`, if it is just as an earlier run left it. Nothing else is replaced."""
    if (output / _RECEIPT).is_file() and read_text(output / _RECEIPT) == _digest(output):
        return [path.name for path in output.iterdir()]
    return []


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.name != _RECEIPT:
            digest.update(path.relative_to(folder).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()
