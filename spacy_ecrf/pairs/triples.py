"""Read (head, relation, tail) rows from a spreadsheet, or from slot values that occur together."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from .. import SPANS_KEY
from ..corpus.tables import table_rows
from ..limits import MAX_ENTITIES, MAX_RELATIONS
from ..schema import normalize


class Triple(NamedTuple):
    head: str
    relation: str
    tail: str


def read_triples(path: Path, spans_key: str = SPANS_KEY) -> list[Triple]:
    rows = _from_docs(path, spans_key) if path.suffix.lower() == ".spacy" else _from_table(path)
    triples = distinct(rows)
    if not triples:
        raise ValueError(f"{path} has no pairs.")
    for kind, names, limit in (
        ("relations", {triple.relation for triple in triples}, MAX_RELATIONS),
        ("entities", {name for triple in triples for name in triple[::2]}, MAX_ENTITIES),
    ):
        if len(names) > limit:
            raise ValueError(f"{path} has {len(names):,} {kind}; the limit is {limit:,}.")
    return triples


def distinct(rows: Iterable[Triple]) -> list[Triple]:
    """Names that differ only in letter case or spacing take their first spelling."""
    spellings: dict[str, str] = {}
    spelled = ([spellings.setdefault(normalize(name), name) for name in row] for row in rows)
    return list(dict.fromkeys(Triple(*row) for row in spelled))


def _from_table(path: Path) -> Iterator[Triple]:
    for origin, row in table_rows(path, Triple._fields, remedy="Add the line head,relation,tail."):
        if missing := [column for column in Triple._fields if column not in row]:
            raise ValueError(f"{path}: the header has no column {missing[0]!r}.")
        triple = Triple(*(" ".join(row[column].split()) for column in Triple._fields))
        if not all(triple):
            raise ValueError(f"{origin}: the row has no {Triple._fields[triple.index('')]}.")
        yield triple


def _from_docs(path: Path, key: str) -> Iterator[Triple]:
    """Two slots of a Doc, in the order of their names, give the relation `first/second`."""
    from spacy.vocab import Vocab

    from ..pipeline.corpus import read_docs

    for doc in read_docs(path, Vocab()):
        spans = (span for span in doc.spans.get(key, ()) if span.text.strip())
        values = sorted({(span.label_, span.text.strip()) for span in spans})
        for (first, head), (second, tail) in combinations(values, 2):
            if first != second:
                yield Triple(head, f"{first}/{second}", tail)
