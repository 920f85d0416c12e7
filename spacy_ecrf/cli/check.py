"""The `check` command."""

from pathlib import Path
from typing import Annotated

import typer

from .. import SPANS_KEY
from .listing import echo_cases


def check(
    data: Annotated[Path, typer.Argument(metavar="DATA.spacy", help="The training DocBin.")],
    schema: Annotated[Path | None, typer.Option(help="The schema to check it against.")] = None,
    dev: Annotated[Path | None, typer.Option(help="The dev DocBin, to check too.")] = None,
    spans_key: Annotated[str, typer.Option(help="Where the spans are in doc.spans.")] = SPANS_KEY,
    lang: Annotated[str, typer.Option(help="The language of the texts.")] = "en",
    pipeline: Annotated[
        Path | None, typer.Option(help="Align with this pipeline's tokenizer instead.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", help="List every case.")] = False,
) -> None:
    """Find what is wrong with the data or the schema, before training. Exits 1 on errors."""
    import spacy

    from ..corpus.checks import find_problems
    from ..corpus.gold_data import read_gold
    from ..schema import read_schema
    from ..tokenizer import blank_pipeline

    declared = read_schema(schema) if schema else None
    nlp = spacy.load(pipeline) if pipeline else blank_pipeline(lang)
    training = read_gold(data, nlp, spans_key)
    held_out = read_gold(dev, nlp, spans_key) if dev else None
    findings = find_problems(training, held_out, declared)

    for severity, problem, remedy, cases in findings:
        echo_cases(f"{severity.upper()} {problem}", cases, verbose=verbose)
        typer.echo(f"  {remedy}")
    if declared is None:
        typer.echo("Pass --schema to check the labels and descriptions too.")
    errors = sum(finding.severity == "error" for finding in findings)
    docs = len(training.utterances) + (len(held_out.utterances) if held_out else 0)
    typer.echo(f"Checked {docs:,} Docs. Errors: {errors}. Warnings: {len(findings) - errors}.")
    if errors or (strict and findings):
        raise typer.Exit(1)
