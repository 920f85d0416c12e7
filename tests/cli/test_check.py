import json
import random
import string

import pytest
import spacy
import typer
from spacy.tokens import Doc, DocBin, Span

import spacy_ecrf.extensions  # noqa: F401
from spacy_ecrf.cli.check import check
from spacy_ecrf.limits import MAX_SLOTS

VOCAB = spacy.blank("en").vocab
CITY = {"name": "city", "description": "city of departure"}


def gold(text, *spans, key="slots", cats=None, **inputs):
    """Tokens are separated by a space, or by "|" where the text has none."""
    pieces = [word.split("|") for word in text.split()]
    spaces = [index == len(piece) - 1 for piece in pieces for index in range(len(piece))]
    doc = Doc(VOCAB, words=[word for piece in pieces for word in piece], spaces=spaces)
    doc.spans[key] = [Span(doc, *span) for span in spans]
    doc.cats = cats or {}
    for name, value in inputs.items():
        doc._.set(name, value)
    return doc


GOOD = gold("from Lund", (1, 2, "city"))


@pytest.fixture
def run(tmp_path, capsys):
    def save(name, docs):
        DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / name)
        return tmp_path / name

    def run_check(docs, slots=(CITY,), intents=(), dev=None, **options):
        schema = tmp_path / "schema.json"
        schema.write_text(json.dumps({"slots": slots, "intents": intents}))
        code = 0
        try:
            check(save("t.spacy", docs), schema, dev and save("d.spacy", dev), **options)
        except typer.Exit as stop:
            code = stop.exit_code
        return code, capsys.readouterr().out

    return run_check


def test_clean_data(run):
    assert run([GOOD, gold("hello")]) == (0, "Checked 2 Docs. Errors: 0. Warnings: 0.\n")


@pytest.mark.parametrize(
    ("docs", "expected"),
    [
        ([], "No Docs"),
        ([gold("hello")], "No spans in doc.spans['slots']"),
        ([gold("from Lund", (1, 2, "city"), key="sc")], "1 in doc.spans['sc']"),
        ([gold("Old Town", (0, 2, "city"), (1, 2, "city"))], "Overlapping spans: 1"),
        ([GOOD, gold("Lund|ward", (0, 1, "city"))], "Doc 2: '[Lund](city)ward '"),
        ([GOOD, gold("Oslo", (0, 1, "City"))], "(did you mean 'city'?)"),
        ([GOOD, gold("hello", requested_slots=["size"])], "Labels with no slot: 1"),
        ([gold("Oslo", (0, 1, "city"), annotated_slots=[])], "outside doc._.annotated_slots"),
        ([GOOD, gold("bye", cats={"leave": 1.0})], "Intents missing from the schema: 1"),
    ],
)
def test_errors(run, docs, expected):
    code, printed = run(docs, intents=["rent"])
    assert code == 1
    assert expected in printed


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"docs": [GOOD, gold("From lund")]}, "Texts labelled in two ways: 1"),
        ({"docs": [GOOD, gold("hello", key="other")]}, "Docs without doc.spans['slots']: 1"),
        ({"dev": [gold("From Lund !", (1, 2, "city"))]}, "also occur in training: 1"),
        ({"slots": [CITY, {"name": "size"}]}, "slot 'size'"),
        ({"slots": [CITY, {"name": "b", "description": "The departure city"}]}, "Near-identical"),
        ({"slots": [CITY | {"values": ["Oslo"]}]}, "is not among the slot's values"),
        ({"slots": [CITY | {"values": ["Oslo"], "examples": ["Lund"]}]}, "is not among the slot's"),
        ({"slots": [CITY | {"pattern": r"\d+"}]}, "does not match the slot's pattern"),
    ],
)
def test_warnings_fail_only_when_strict(run, options, expected):
    options = {"docs": [GOOD]} | options
    code, printed = run(**options)
    assert code == 0
    assert expected in printed
    assert run(**options, strict=True)[0] == 1


def test_a_question_or_a_docs_own_schema_explains_other_labels(run):
    docs = [
        GOOD,
        gold("from Lund", requested_slots=["city"]),
        gold("from Lund", (1, 2, "school"), slot_schema=[{"name": "school"}]),
    ]
    assert run(docs, strict=True)[0] == 0


def test_a_requested_slot_is_allowed_under_every_intent(run):
    for requested, code in (([], 1), (["city"], 0)):
        doc = gold("Lund", (0, 1, "city"), cats={"agree": 1.0}, requested_slots=requested)
        assert run([doc], intents=[{"name": "agree", "slots": []}], strict=True)[0] == code


def test_opposite_descriptions_are_not_near_identical(run):
    _, printed = run([GOOD], slots=[CITY, {"name": "b", "description": "city of arrival"}])
    assert "Near-identical" not in printed


def test_near_identical_descriptions_are_found_among_the_most_slots(run):
    rng = random.Random(0)
    names = ["".join(rng.choices(string.ascii_lowercase, k=30)) for _ in range(MAX_SLOTS - 2)]
    _, printed = run([GOOD], slots=[CITY, *names, {"name": "b", "description": "departures city"}])
    pair = "'city' ('city of departure') and 'b' ('departures city')"
    assert f"Near-identical descriptions: 1\n    {pair}\n" in printed


def test_a_file_that_is_no_docbin(tmp_path):
    (tmp_path / "a.spacy").write_text("text,intent\n")
    with pytest.raises(ValueError, match="a.spacy: not a DocBin"):
        check(tmp_path / "a.spacy")
