"""Tell the format of a user's file or folder, and read it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..files import check_exists, read_text
from .bio import TAG
from .formats.conll import read_conll
from .formats.doccano import LABEL_FIELDS, read_doccano
from .formats.label_studio import flat_spans, read_label_studio
from .formats.lines import read_lines
from .formats.prodigy import read_prodigy
from .formats.rasa import YAML_SUFFIXES, rasa_files, read_rasa
from .formats.seq import read_seq
from .formats.sgd import read_sgd
from .formats.sim import read_sim
from .formats.snips import read_snips
from .formats.spreadsheet import TEXT_COLUMNS, read_spreadsheet
from .json_records import json_records
from .records import Dataset
from .tables import find_header
from .tidy import tidy

READERS: dict[str, Callable[[Path], Dataset]] = {
    "rasa": read_rasa,
    "snips": read_snips,
    "sgd": read_sgd,
    "sim": read_sim,
    "conll": read_conll,
    "seq": read_seq,
    "prodigy": read_prodigy,
    "doccano": read_doccano,
    "label-studio": read_label_studio,
    "lines": read_lines,
    "csv": read_spreadsheet,
}
_FORMATS_BY_SUFFIX = {
    ".csv": "csv",
    **dict.fromkeys(YAML_SUFFIXES, "rasa"),
    **dict.fromkeys((".conll", ".bio", ".iob", ".iob2"), "conll"),
}
_WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")
_SAMPLE_LINES = 200


def read_data(
    path: Path,
    format_name: str | None = None,
    *,
    text_column: str | None = None,
    intent_column: str | None = None,
) -> Dataset:
    """Read any format in READERS. Raises ValueError with the file, the line and the cause."""
    check_exists(path)
    has_columns = bool(text_column or intent_column)
    format_name = format_name or ("csv" if has_columns else detect_format(path))
    if format_name not in READERS:
        raise ValueError(f"Unknown format {format_name!r}. Choose one of {', '.join(READERS)}.")
    if format_name == "csv":
        dataset = read_spreadsheet(path, text_column, intent_column)
    elif has_columns:
        raise ValueError(f"Columns can be named only for the csv format, not for {format_name}.")
    else:
        dataset = READERS[format_name](path)
    tidy(dataset)
    if not dataset.utterances:
        reasons = ", ".join(sorted({item.reason for item in dataset.dropped}))
        left_out = f" Left out: {reasons}." if reasons else ""
        raise ValueError(f"{path}: no utterances found when read as {format_name}.{left_out}")
    return dataset


def detect_format(path: Path) -> str:
    suffix = path.suffix.lower()
    if path.is_dir():
        found = _folder_format(path)
    elif path.name in ("seq.in", "seq.out"):
        found = "seq"
    elif suffix in _WORKBOOK_SUFFIXES:
        raise ValueError(f"{path}: workbooks cannot be read. Save the sheet as CSV UTF-8.")
    elif suffix in (".json", ".jsonl", ".ndjson"):
        # A record without labels can look alike in several formats: read on until one tells.
        records = (record for _, record in json_records(path, errors="surrogatepass"))
        found = next(filter(None, map(_record_format, records)), None)
    else:
        found = _FORMATS_BY_SUFFIX.get(suffix) or _text_format(path)
    if found is None:
        raise ValueError(
            f"{path}: cannot tell the format. Pass --format with one of {', '.join(READERS)}."
        )
    return found


def _folder_format(folder: Path) -> str | None:
    if (folder / "seq.in").exists():
        return "seq"
    if any(folder.glob("dialogues*.json")):
        return "sgd"
    return "rasa" if rasa_files(folder) else None


def _record_format(record: Any) -> str | None:
    if not isinstance(record, dict):
        return None
    if _holds(record.get("turns"), "frames"):
        return "sgd"
    if _holds(record.get("turns"), "user_utterance"):
        return "sim"
    if record.keys() & {"spans", "answer", "_input_hash"}:
        return "prodigy"
    if isinstance(record.get("data"), dict) or "annotation_id" in record or flat_spans(record):
        return "label-studio"
    if record.keys() & {"text", "data"}:
        return "doccano" if any(record.get(field) for field in LABEL_FIELDS) else None
    if isinstance(record.get("intents"), dict) or any(_holds(v, "data") for v in record.values()):
        return "snips"
    return None


def _holds(entries: Any, key: str) -> bool:
    return isinstance(entries, list) and any(isinstance(e, dict) and key in e for e in entries)


def _text_format(path: Path) -> str | None:
    lines = read_text(path).split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    rows = [line.split() for line in lines if line.strip() and not line.startswith("#")]
    # A majority, so that a CoNLL file with a broken line gets an error and is not read as prose.
    if 2 * sum(len(row) > 1 and bool(TAG.fullmatch(row[-1])) for row in rows) > len(rows):
        return "conll"
    header = find_header(lines, TEXT_COLUMNS)
    if path.suffix.lower() == ".tsv" or (header and header[1] == "\t"):
        return "csv"
    return "lines" if path.suffix.lower() in ("", ".txt", ".text") else None
