"""The `init` command."""

from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from ..files import replacing

_PROJECT_FILES = (".cfg", "project.yml", "convert_data.py")


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The project folder to fill.")],
) -> None:
    """Start a project for your own data: the training configs and a project.yml."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Name a folder for the project.")
    templates = files("spacy_ecrf") / "templates"
    for name in sorted(template.name for template in templates.iterdir()):
        if not name.endswith(_PROJECT_FILES):
            continue
        target = folder / name
        if target.exists() or target.is_symlink():
            typer.echo(f"Kept your {target}")
            continue
        with replacing(target) as path:
            path.write_bytes((templates / name).read_bytes())
        typer.echo(f"Wrote {target}")
    typer.echo(
        f"Next, in {folder}: set `data` in project.yml to your file, "
        "and run `python -m spacy project run all`."
    )
