"""Run `convert`, keeping your records in schema.yml once that file exists."""

import sys
from pathlib import Path

from spacy_ecrf.cli import app

if __name__ == "__main__":
    edited = ["--schema", "schema.yml"] if Path("schema.yml").exists() else []
    app(["convert", *sys.argv[1:], "--schema-out", "schema.yml", *edited])
