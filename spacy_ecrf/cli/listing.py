"""Print a heading with its first few cases."""

import typer

_CASES_SHOWN = 5


def echo_cases(heading: str, cases: list[str], *, verbose: bool) -> None:
    typer.echo(f"{heading}: {len(cases):,}")
    shown = cases if verbose else cases[:_CASES_SHOWN]
    for case in shown:
        typer.echo(f"    {case}")
    if len(shown) < len(cases):
        typer.echo(f"    and {len(cases) - len(shown):,} more (--verbose lists them)")
