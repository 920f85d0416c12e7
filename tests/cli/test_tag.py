import json

import pytest
from typer.testing import CliRunner

from spacy_ecrf.cli import app

SLOTS = [{"name": "seats", "pattern": "two", "type": "integer"}]


@pytest.fixture
def tag(tiny_model, tmp_path):
    def run(content, *options):
        (tmp_path / "in.txt").write_bytes(content)
        files = ["--input", str(tmp_path / "in.txt"), "--model", str(tiny_model)]
        result = CliRunner().invoke(app, ["tag", *files, *options])
        return result, [json.loads(line) for line in result.stdout.splitlines()]

    return run


def test_one_line_out_for_each_line_in(tag, tmp_path):
    (tmp_path / "schema.json").write_text(json.dumps(SLOTS))
    content = "café two\r\n\r\nlast".encode("utf-8-sig")
    result, records = tag(content, "--schema", str(tmp_path / "schema.json"))
    assert result.exit_code == 0
    assert [record["text"] for record in records] == ["café two", "", "last"]


def test_bad_lines_are_reported_and_the_rest_go_on(tag):
    good = {"text": "é two", "slot_schema": SLOTS, "requested_slots": ["seats"]}
    lines = [json.dumps(good | {"requested_slots": ["x"]}), "{", json.dumps(good)]
    result, records = tag("\n".join(lines).encode() + b'\n{"text": "\xff"}', "--jsonl")
    assert result.exit_code == 1
    assert [record.get("line") for record in records] == [1, 2, None, 4]
    assert "line 1: doc._.requested_slots" in result.stderr and "line 4: not UTF-8" in result.stderr
    (span,) = records[2]["spans"]
    assert 0 < span.pop("score") <= 1
    assert span == {"start": 2, "end": 5, "label": "seats", "text": "two", "value": 2}


def test_a_text_needs_a_schema(tag):
    result, _ = tag(b"two")
    assert result.exit_code == 1 and "--schema" in result.stderr


def test_a_span_that_a_later_component_adds_has_no_score(make_nlp, tmp_path):
    nlp = make_nlp([{"name": "city", "values": ["Oslo"]}])
    ruler = nlp.add_pipe("span_ruler", config={"spans_key": "slots", "overwrite": False})
    ruler.add_patterns([{"label": "seats", "pattern": "two"}])
    nlp.to_disk(tmp_path)
    result = CliRunner().invoke(app, ["tag", "two", "--pipeline", str(tmp_path)])
    (span,) = json.loads(result.stdout)["spans"]
    assert (span["label"], span["score"]) == ("seats", None)
