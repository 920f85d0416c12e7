"""The `distill` command."""

from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated

import typer

from ..files import read_text, replacing
from .loading import LangOption, ModelOption, PipelineOption, SchemaOption, load_pipeline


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
    from ..distillation.distill import distill
    from ..pipeline.corpus import DocBinCorpus

    if not (schema or pipeline):
        raise ValueError("Say what to learn, with --schema FILE or --pipeline DIR.")
    lines = read_text(texts).split("\n")
    _check_replaceable(output)
    nlp, component = load_pipeline(schema, pipeline, model, lang)
    gold = list(DocBinCorpus(labelled, 0, None)(nlp)) if labelled else []
    # Tried now, so that a folder that cannot be written does not cost the training.
    output.resolve().parent.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=output.resolve().parent).close()
    small, agreement, n_held_out = distill(nlp, component, lines, gold, steps, seed)
    _check_replaceable(output)
    with replacing(output) as temporary:
        small.to_disk(temporary)
    figures = [f"slot F1 {100 * agreement['slots_f']:.1f}"] if component.labels else []
    if agreement["intent_acc"] is not None:
        figures.append(f"intent accuracy {100 * agreement['intent_acc']:.1f}")
    typer.echo(f"Against its teacher, on {n_held_out:,} lines held out: {', '.join(figures)}.")
    typer.echo(f"Wrote {output}")


def _check_replaceable(output: Path) -> None:
    """Only an earlier distilled pipeline, with nothing else in its folder, is replaced."""
    import srsly

    if not output.exists() or (output.is_dir() and not any(output.iterdir())):
        return
    if (output / "meta.json").is_file():
        meta = srsly.read_json(output / "meta.json")
        own = {"config.cfg", "meta.json", "tokenizer", "vocab", *meta.get("components", ())}
        if meta.get("name") == "distilled" and {path.name for path in output.iterdir()} <= own:
            return
    raise ValueError(f"{output} exists, and writing there would delete it. Choose a new folder.")
