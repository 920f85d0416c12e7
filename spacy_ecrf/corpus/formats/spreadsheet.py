"""CSV or TSV: a column of texts with `[value](slot)` markup, and perhaps one of intents."""

from pathlib import Path

from ..markup import add_marked_text
from ..records import Dataset
from ..tables import column_key, table_rows

TEXT_COLUMNS = ("text", "utterance", "sentence", "example", "query", "message", "phrase")


def read_spreadsheet(
    path: Path, text_column: str | None = None, intent_column: str | None = None
) -> Dataset:
    columns = [column_key(text_column)] if text_column else TEXT_COLUMNS
    intent_key = column_key(intent_column or "intent")
    dataset = Dataset()
    remedy = "Name the column with --text-column."
    for origin, row in table_rows(path, columns, optional=[intent_key], remedy=remedy):
        if intent_column and intent_key not in row:
            raise ValueError(f"{path}: no column {intent_column!r} among {', '.join(row)}.")
        text = next(row[column] for column in columns if column in row)
        utterance = add_marked_text(dataset, text.strip(), origin)
        if intent := row.get(intent_key, "").strip():
            utterance.intents = [intent]
    return dataset
