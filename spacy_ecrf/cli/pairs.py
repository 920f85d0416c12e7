"""The `pairs train` and `pairs generate` commands."""

import json
import tomllib
from dataclasses import fields
from pathlib import Path
from typing import Annotated

import typer

from .. import SPANS_KEY
from ..files import check_replaceable, read_text, replacing
from ..limits import MAX_PAIR_CANDIDATES


def train(
    pairs: Annotated[
        Path,
        typer.Argument(help="A CSV with the columns head, relation and tail; or a .spacy file."),
    ],
    output: Annotated[Path, typer.Argument(metavar="OUT_DIR", help="Where the model goes.")],
    config: Annotated[Path | None, typer.Option(help="A TOML file of settings.")] = None,
    spans_key: Annotated[str, typer.Option(help="Where a .spacy file has its spans.")] = SPANS_KEY,
) -> None:
    """Learn from related pairs, or from slot values that occur together."""
    from ..pairs.generator import FILES, PairGenerator
    from ..pairs.triples import read_triples
    from ..pairs.vae import Settings

    given = tomllib.loads(read_text(config)) if config else {}
    kinds = {field.name: type(field.default) for field in fields(Settings)}
    for name, value in given.items():
        if name not in kinds:
            raise ValueError(f"{config}: there is no setting {name!r}, only {', '.join(kinds)}.")
        if type(value) is not kinds[name] and (type(value), kinds[name]) != (int, float):
            raise ValueError(f"{config}: {name} must be of type {kinds[name].__name__}.")
    triples = read_triples(pairs, spans_key)
    check_replaceable(output, FILES)
    generator = PairGenerator.learn(triples, Settings(**given))
    with replacing(output) as temporary:
        generator.to_disk(temporary)
    typer.echo(f"Learned {len(triples):,} pairs of: {', '.join(generator.relations)}")
    typer.echo(f"Wrote {output}")


def generate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What `pairs train` wrote.")],
    relation: Annotated[str, typer.Option(help="The relation to propose pairs for.")],
    count: Annotated[int, typer.Option(min=1, max=MAX_PAIR_CANDIDATES)] = 100,
    candidates: Annotated[
        Path | None, typer.Option(help="More entities to choose from, one a line.")
    ] = None,
    seed: int = 0,
) -> None:
    """Propose new pairs, best first, one JSON line each. They are candidates, not facts."""
    from ..pairs.generator import PairGenerator

    generator = PairGenerator.from_disk(folder)
    if candidates:
        generator.add_entities(read_text(candidates).split("\n"))
    found = generator.generate(relation, count, seed)
    for candidate in found:
        print(json.dumps(candidate._asdict()))
    typer.echo(f"These {len(found):,} pairs are candidates to review, not facts.", err=True)
