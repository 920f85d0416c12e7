"""`python -m spacy_ecrf COMMAND`, also reachable as `python -m spacy ecrf COMMAND`."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import typer

from . import pairs
from .check import check
from .convert import convert
from .distill import distill
from .evaluate import evaluate
from .explain import explain
from .init import init
from .tag import tag

app = typer.Typer(
    name="ecrf",
    help="Open-ontology slot filling for spaCy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _without_tracebacks(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def run(*arguments: Any, **options: Any) -> None:
        try:
            command(*arguments, **options)
        except BrokenPipeError:
            raise  # Typer ends quietly when a reader such as `head` has had enough.
        except (ValueError, OSError) as error:
            print(f"Error: {error}", file=sys.stderr)
            raise typer.Exit(1) from None

    return run


for _command in (tag, init, convert, check, evaluate, explain, distill):
    app.command()(_without_tracebacks(_command))
_pairs = typer.Typer(
    help="Learn related pairs of entities, and propose more.", no_args_is_help=True
)
_pairs.command()(_without_tracebacks(pairs.train))
_pairs.command()(_without_tracebacks(pairs.generate))
app.add_typer(_pairs, name="pairs")
