"""The `convert` command."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..files import check_outputs
from .listing import echo_cases

if TYPE_CHECKING:
    from ..corpus.records import Dropped, Utterance

_FORMAT_HELP = (
    "rasa, snips, sgd, sim, conll, seq, prodigy, doccano, label-studio, lines or csv. "
    "Told from the input unless set."
)


def convert(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="A file or a project folder.")],
    output: Annotated[Path, typer.Argument(metavar="OUT.spacy", help="The DocBin to write.")],
    schema_out: Annotated[
        Path | None, typer.Option(help="The schema to write; OUT.schema.yml unless set.")
    ] = None,
    schema: Annotated[
        Path | None, typer.Option(help="A schema that you have edited, whose records are kept.")
    ] = None,
    dev: Annotated[Path | None, typer.Option(help="Split off a dev set into this DocBin.")] = None,
    dev_share: Annotated[float, typer.Option(help="The dev set's share of the texts.")] = 0.2,
    seed: Annotated[int, typer.Option(help="Seeds the split.")] = 0,
    format_name: Annotated[str | None, typer.Option("--format", help=_FORMAT_HELP)] = None,
    text_column: Annotated[str | None, typer.Option(help="The CSV column of texts.")] = None,
    intent_column: Annotated[str | None, typer.Option(help="The CSV column of intents.")] = None,
    lang: Annotated[str, typer.Option(help="The language of the texts.")] = "en",
    verbose: Annotated[bool, typer.Option("--verbose", help="List all that is left out.")] = False,
) -> None:
    """Turn another tool's data into a DocBin and a schema file to edit."""
    from ..corpus.exporting import write_corpus
    from ..corpus.importing import read_data
    from ..corpus.schema_draft import draft_schema, lost_descriptions
    from ..corpus.splitting import split_dev
    from ..schema import SchemaError, read_schema
    from ..tokenizer import blank_pipeline

    schema_out = schema_out or output.with_suffix(".schema.yml")
    for path in filter(None, (output, dev)):
        if path.suffix != ".spacy":
            raise ValueError(f"{path}: spaCy reads a DocBin only if its name ends in .spacy.")
    if schema_out.suffix.lower() not in (".json", ".yml", ".yaml"):
        raise ValueError(f"{schema_out}: a schema's name must end in .json, .yml or .yaml.")
    check_outputs([source], [output, dev, schema_out])
    edited = read_schema(schema) if schema else None
    dataset = read_data(source, format_name, text_column=text_column, intent_column=intent_column)
    parts = {output: dataset.utterances}
    if dev:
        parts[output], parts[dev] = split_dev(dataset.utterances, dev_share, seed)
    try:
        drafted = draft_schema(dataset, parts[output], edited)
    except SchemaError as error:
        raise SchemaError(f"{source}: {error}") from None
    if not drafted.slots and not drafted.intents:
        raise ValueError(
            f"{source}: found {len(dataset.utterances):,} texts but no slots or intents. "
            "Mark values as [value](slot), or pass the right --format."
        )
    if edited is None and (lost := lost_descriptions(schema_out, drafted)):
        raise ValueError(
            f"{schema_out} holds your description of {lost[0]!r}, which would be lost. "
            f"Pass --schema {schema_out} to keep your edits, or delete the file."
        )
    dropped = dataset.dropped + write_corpus(parts, drafted, schema_out, blank_pipeline(lang))

    _echo_dropped(dropped, verbose)
    for path, utterances in parts.items():
        typer.echo(f"Wrote {path}: {_summary(utterances)}")
    typer.echo(
        f"Wrote {schema_out}: {len(drafted.slots)} slots, {len(drafted.intents)} intents. "
        "Describe each in a few plain words."
    )
    if several := sum(len(set(item.intents or ())) > 1 for item in dataset.utterances):
        typer.echo(f"Texts with several intents: {several:,}. Set exclusive_intents = false.")


def _summary(utterances: list["Utterance"]) -> str:
    spans = sum(len(utterance.mentions) for utterance in utterances)
    return f"{len(utterances):,} texts, {spans:,} spans"


def _echo_dropped(dropped: list["Dropped"], verbose: bool) -> None:
    cases = defaultdict(list)
    for reason, origin, detail in dropped:
        cases[reason].append(f"{origin}: {detail}" if detail else origin)
    for reason in cases:
        echo_cases(f"Dropped, {reason}", cases[reason], verbose=verbose)
