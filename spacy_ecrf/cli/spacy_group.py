"""Imported by spaCy's command line, to add `python -m spacy ecrf`."""

from spacy.cli import app as spacy_app

from . import app

spacy_app.add_typer(app)
