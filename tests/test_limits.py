"""Input over a limit gets a clear error, in a process with little memory and processor time.

The test runs this file as a script. A case that blows up is the last one that it printed.
"""

import json
import os
import subprocess
import sys
import zlib
from pathlib import Path
from unittest.mock import patch

import pytest

from spacy_ecrf import limits

resource = pytest.importorskip("resource")

# On top of what the imports take.
SPARE_BYTES = 1 << 30
SPARE_CPU_SECONDS = 60

DEEP = "[" * 200_000 + "]" * 200_000
JUST_TOO_DEEP = "[" * limits.MAX_NESTING + "]" * limits.MAX_NESTING
LAUGHS = "- &n0 [ha]\n" + "".join(f"- &n{n + 1} [{f'*n{n}, ' * 9}]\n" for n in range(12))
MERGES = "- &n0 {a: b}\n" + "".join(f"- &n{n + 1} {{<<: [*n{n}, *n{n}]}}\n" for n in range(60))
CHAIN = "- &n0 [ha]\n" + "".join(f"- &n{n + 1} [*n{n}]\n" for n in range(2000))
LONG_TEXT = "word " * 200_001
NESTING, ALIASES = "limit of 100 levels", "aliases expand past the limit"
TOO_LONG, NO_SPACE = "limit of 1,000,000 characters", "5,000 symbols without a space"
MANY_NAMES = [f"s{n}" for n in range(limits.MAX_SLOTS + 1)]

YAML = [
    (DEEP, "nesting"),  # Some versions of libyaml refuse this first, in their own words.
    ("- " * 200_000, NESTING),
    (CHAIN, NESTING),
    ("&loop [*loop]", NESTING),
    (LAUGHS, ALIASES),
    (MERGES, ALIASES),
    (f"- &long {'a' * 100_000}\n" + "- *long\n" * 100_000, ALIASES),
]
SCHEMAS = [
    *((".yml", text, message) for text, message in YAML),
    (".json", DEEP, NESTING),
    (".json", f"[{JUST_TOO_DEEP}]", NESTING),
    (".json", json.dumps(MANY_NAMES), "the limit is 5,000"),
    (".json", json.dumps({"a": LONG_TEXT}), "limit of 2,000 characters"),
    (".json", json.dumps({LONG_TEXT: "a"}), "limit of 500 characters"),
    (".json", json.dumps([{"name": "a", "type": LONG_TEXT}]), "must be one of"),
    (".json", json.dumps([{"name": "a", "pattern": "(" * 5000}]), "not a regular expression"),
]
SOURCES = [
    *((".yml", text, message) for text, message in YAML),
    (".json", DEEP, NESTING),
    (".jsonl", f'{{"text": "a", "spans": [], "meta": {JUST_TOO_DEEP}}}', NESTING),
    (".txt", f'[a]{{"entity": {DEEP}}}', "broken markup"),
    (".csv", f"text\n{LONG_TEXT}", "a cell is over the limit of 131,072"),
    (".txt", f"[a]({LONG_TEXT})", "limit of 500 characters"),
    (".txt", "\n".join(f"[a]({name})" for name in MANY_NAMES), "the limit is 5,000"),
    # Each of these once took quadratic time.
    (".txt", "[a](b) " + "=" * 900_000, NO_SPACE),
    (".txt", "[a][{" * 200_000, "broken markup"),
    (".txt", "[twenty letters a span](b) " * 100_000, TOO_LONG),
]
LINES = [
    (DEEP, NESTING),
    (f'{{"text": "a", "slot_schema": {JUST_TOO_DEEP}}}', NESTING),
    (json.dumps({"text": LONG_TEXT}), TOO_LONG),
    (json.dumps({"text": "=" * 900_000}), NO_SPACE),
    (json.dumps({"text": "a", "slot_schema": MANY_NAMES}), "the limit is 5,000"),
    (json.dumps({"text": "a", "slot_schema": {"a": LONG_TEXT}}), "limit of 2,000 characters"),
]


def test_input_over_a_limit_is_refused(tiny_model, tmp_path):
    command = [sys.executable, "-u", __file__, str(tiny_model)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-300:] + done.stderr[-3000:]


def test_yaml_and_json_within_the_limits_are_read():
    assert json.loads(JUST_TOO_DEEP, cls=limits.BoundedDecoder) == json.loads(JUST_TOO_DEEP)
    limits.check_yaml(JUST_TOO_DEEP)
    limits.check_yaml(f"- &cities [{'Cape Town, ' * 10_000}]\n" + "- *cities\n" * 50)


def write(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def refused(arguments, *messages):
    from typer.testing import CliRunner

    from spacy_ecrf.cli import app

    print(*arguments, messages)
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 1 and len(result.stderr) < 2000, result.stderr[:2000]
    assert all(message in result.stderr for message in messages), result.stderr
    return result


def swollen_docbin():
    """A start, then one block of zeros again and again."""
    compressor, size = zlib.compressobj(), 1 << 24
    start = compressor.compress(b"\x81\xa6tokens\xc6\x7f\xff\xff\xff")
    start += compressor.flush(zlib.Z_FULL_FLUSH)
    block = compressor.compress(bytes(size)) + compressor.flush(zlib.Z_FULL_FLUSH)
    return start + block * (10 * limits.MAX_DOCBIN_BYTES // size)


def try_files():
    for number, (suffix, text, message) in enumerate(SCHEMAS):
        name = write(f"schema{number}{suffix}", text)
        refused(["tag", "a text", "--schema", name], name, message)
    for number, (suffix, text, message) in enumerate(SOURCES):
        name = write(f"source{number}{suffix}", text)
        refused(["convert", name, "out.spacy"], name, message)
    name = write("pairs.csv", f"head,relation,tail\na,b,{LONG_TEXT}")
    refused(["pairs", "train", name, "out"], "pairs.csv:2", "a cell is over the limit")
    # Inflating up to the real limit takes seconds.
    with patch("spacy_ecrf.corpus.docbins.MAX_DOCBIN_BYTES", 100_000_000):
        refused(["check", write("big.spacy", swollen_docbin())], "big.spacy", "100,000,000 bytes")
    claim = zlib.compress(b"\x81\xa7strings\xdd\x7f\xff\xff\xff")  # A list of two billion.
    refused(["check", write("claim.spacy", claim)], "claim.spacy", "damaged")


def try_texts(model):
    from spacy.tokens import Doc, DocBin
    from spacy.vocab import Vocab

    options = ["--model", model, "--lang", "xx", "--schema", write("good.json", '["city"]')]
    write("in.jsonl", "".join(f"{line}\n" for line, _ in LINES))
    os.truncate("in.jsonl", os.path.getsize("in.jsonl") + 3 * limits.MAX_LINE_CHARS)
    with open("in.jsonl", "a") as file:
        file.write('\n{"text": "to oslo"}\n')
    result = refused(["tag", "--jsonl", "--input", "in.jsonl", *options], "could not be tagged")
    *errors, huge, last = map(json.loads, result.stdout.splitlines())
    assert all(message in x["error"] for x, (_, message) in zip(errors, LINES, strict=True))
    assert "limit of 50,000,000 characters" in huge["error"] and last["text"] == "to oslo"

    DocBin(docs=[Doc(Vocab(), words=["a" * 100] * 10_000)]).to_disk("long.spacy")
    refused(["check", "long.spacy"], "long.spacy, Doc 1", TOO_LONG)
    refused(["evaluate", "long.spacy", *options], TOO_LONG)
    lines = write("lines.txt", "".join(f"to {n}\n" for n in range(200)) + LONG_TEXT)
    refused(["distill", lines, "student", "--steps", "1", *options], TOO_LONG)


def try_shared_lists():
    """Data from a caller's own YAML loader can be small in memory and vast when written out."""
    from spacy_ecrf.schema import Schema, SchemaError
    from spacy_ecrf.structured.graph import IntentGraph

    vast = ["ha"]
    for _ in range(2000):
        vast = [vast] * 9
    keys = "name", "description", "examples", "values", "multiple", "type", "prefer", "pattern"
    slots = [{"name": "a", key: vast} for key in keys]
    entries = [{"value": "a", "synonyms": ["b"] * 100_000}] * 100_000
    for slot in (*slots, {"name": "a", "values": entries}):
        with pytest.raises(SchemaError):
            Schema.parse([slot])
    with pytest.raises(SchemaError):
        Schema.parse({"intents": [{"name": "a", "slots": vast}]})
    with pytest.raises(SchemaError):
        IntentGraph.parse({"transitions": vast})


def limit_resources():
    import spacy_ecrf.distillation.distill  # noqa: F401 - loads torch and spaCy

    seconds = int(sum(os.times()[:2])) + SPARE_CPU_SECONDS
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    if sys.platform == "linux":  # Elsewhere, mapped memory does not count as data.
        pages = int(Path("/proc/self/statm").read_text().split()[5])
        size = pages * resource.getpagesize() + SPARE_BYTES
        resource.setrlimit(resource.RLIMIT_DATA, (size, size))


if __name__ == "__main__":
    limit_resources()
    try_shared_lists()
    try_files()
    try_texts(sys.argv[1])
