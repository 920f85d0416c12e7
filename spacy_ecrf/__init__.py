"""Open-ontology slot filling for spaCy."""

__version__ = "0.1.0"

# Where spans go in `doc.spans`, unless a component or a command is told otherwise.
SPANS_KEY = "slots"
