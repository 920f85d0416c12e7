"""One case of each kind of fault that mutating valid files has found."""

import json
import shutil
import zlib
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.tokens import DocBin
from typer.testing import CliRunner

from spacy_ecrf.cli import app
from spacy_ecrf.corpus.gold_data import read_gold
from spacy_ecrf.corpus.importing import read_data
from spacy_ecrf.pairs.triples import read_triples
from spacy_ecrf.schema import Schema, SchemaError
from spacy_ecrf.structured.graph import IntentGraph, labels_of

NLU = "nlu:\n- intent: rent\n  examples: |\n    - to [Lund](city)\n"
HALF = "\ud83d"


def flat_task(**fields):
    return [{"text": "to Lund", "annotation_id": 1, **fields}]


def sim(start=0, tokens=("to", "Lund"), **fields):
    slots = [{"slot": "city", "start": start, "exclusive_end": 2}]
    return {"turns": [{"user_utterance": {"tokens": tokens, "slots": slots}, **fields}]}


def snips(entry):
    intents = {"rent": {"utterances": [{"data": [{"text": "Lund", "entity": "city"}]}]}}
    return {"intents": intents, "entities": {"city": {"data": [entry]}}}


def write(path, content):
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return path


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        # A string was read as a list of its letters, and a mapping as a list of its keys.
        ("a.jsonl", {"text": "a", "answer": "accept", "accept": "rent"}, "'rent' is not a list"),
        ("a.json", flat_task(x=[{"start": 3, "end": 7, "labels": "city"}]), "'city' is not a list"),
        ("a.json", flat_task(intent={"choices": "rent"}), "'rent' is not a list"),
        ("a.json", sim(tokens="to Lund"), "'to Lund' is not a list"),
        ("a.json", sim(user_intents="rent"), "'rent' is not a list"),
        ("a.json", snips({"value": "Lund", "synonyms": "LD"}), "'LD' is not a list"),
        ("a.yml", NLU + "intents: rent", "'rent' is not a list"),
        ("a.yml", NLU + "entities:\n- city: {roles: to}", "'to' is not a list"),
        ("a.yml", NLU + "slots:\n  city: {values: Lund}", "'Lund' is not a list"),
        ("a.yml", "nlu:\n- intent: rent\n  examples: {text: hi}", "is not a list"),
        # Something else was turned into a name.
        ("a.jsonl", {"text": "a", "answer": "accept", "accept": [None]}, "needs a name, not None"),
        ("a.txt", '[Lund]{"entity": null, "role": "to"}', "broken markup"),
        ("a.txt", '[Lund]{"entity": "city", "role": ["to"]}', "broken markup"),
        ("a.yml", NLU + "entities:\n- city: {roles: [[to]]}", "is not a string"),
        ("a.json", snips({"value": 7}), "7 is not a string"),
        # These selected other words.
        ("a.json", sim(start=-2), "whole number, not -2"),
        ("a.jsonl", {"text": "to Lund", "label": [[True, 7, "city"]]}, "whole number, not True"),
        # Labels were lost.
        ("a.txt", 'to [Lund][{"entity": "city"}', "broken markup"),
        ("a.jsonl", '{"text": "a", "spans": [{}], "spans": []}', "'spans' is used 2 times"),
        ("a.csv", "text,intent,Intent\nhi,greet,\n", "two columns are named 'intent'"),
        # These failed later, with no file name.
        ("a.jsonl", {"text": "a", "label": [HALF]}, "half of an emoji"),
        ("a.jsonl", '{"id": ' + "9" * 5000 + "}", "broken JSON"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_misshapen_record_is_refused_with_its_line(tmp_path, name, content, message):
    with pytest.raises(ValueError, match=rf"{name}:\d+: .*{message}"):
        read_data(write(tmp_path / name, content))


@pytest.mark.parametrize(
    ("domain", "line", "message"),
    [
        ("entities: city", 5, "'city' is not a list"),
        ("entities:\n- city:\n  roles: [to]", 7, r"of 'roles'.*\['to'\] is not a mapping"),
        ("slots:\n  riders: float", 6, "'float' is not a mapping"),
        ("slots:\n  riders: {type: [float]}", 6, "is not a string"),
        ("slots:\n  to: {mappings: [from_entity]}", 6, "'from_entity' is not a mapping"),
        ("slots:\n  to: {mappings: [{type: from_entity}]}", 6, "'entity' is missing"),
        ("slots:\n  to: {mappings: [{entity: city}]}", 6, "'type' is missing"),
        ("forms:\n  hire: {required_slots: {to: {type: from_text}}}", 6, "is not a list"),
    ],
)
def test_a_misshapen_rasa_domain_is_refused_at_its_line(tmp_path, domain, line, message):
    with pytest.raises(ValueError, match=f"a.yml:{line}: .*{message}"):
        read_data(write(tmp_path / "a.yml", NLU + domain))


@pytest.mark.parametrize(
    ("name", "right", "wrong", "message"),
    [
        ("schema.json", "false", '"false"', "'false' is not true or false"),
        ("dialogues_001.json", '"actions": []', '"actions": {}', "{} is not a list"),
        ("dialogues_001.json", '"slots": []', '"slots": ""', "'' is not a list"),
        ("dialogues_001.json", '"REQUEST"', '["REQUEST"]', "is not a string"),
    ],
)
def test_a_misshapen_sgd_field_is_refused(tmp_path, name, right, wrong, message):
    path = shutil.copytree(Path(__file__).parent / "samples/sgd", tmp_path / "sgd") / name
    write(path, path.read_text("utf-8").replace(right, wrong))
    with pytest.raises(ValueError, match=f"{name}:1: .*{message}"):
        read_data(path.parent)


def test_a_fault_in_the_drafted_schema_names_the_source(tmp_path):
    source = write(tmp_path / "a.json", snips({"value": HALF}))
    result = CliRunner().invoke(app, ["convert", str(source), str(tmp_path / "out.spacy")])
    assert f"{source}: Slot 'city'" in result.stderr and "half of an emoji" in result.stderr


def test_null_in_a_rasa_domain_is_nothing(tmp_path):
    mapping = "{type: from_entity, entity: city, role: null}"
    domain = f"intents: null\nentities: ~\nslots:\n  to: {{values: null, mappings: [{mapping}]}}"
    dataset = read_data(write(tmp_path / "a.yml", NLU + domain))
    assert (dataset.slots, dataset.intent_names()) == ([{"name": "city"}], ["rent"])


def test_a_conll_token_may_be_a_digit_that_is_no_number(tmp_path):
    assert read_data(write(tmp_path / "a.conll", "² NUM B-size")).utterances[0].text == "²"


def test_several_annotations_of_one_value(tmp_path):
    path = write(tmp_path / "a.txt", '[Lund][{"entity": "city"}, {"entity": "town"}] now')
    (utterance,) = read_data(path).utterances
    assert (utterance.text, utterance.mentions) == ("Lund now", [(0, 4, "city")])


def test_a_pairs_file_without_a_column_says_so(tmp_path):
    with pytest.raises(ValueError, match="a.csv: the header has no column 'tail'"):
        read_triples(write(tmp_path / "a.csv", "head,relation,target\nflu,causes,fever"))


@pytest.mark.parametrize(
    "slot", [{"name": HALF}, {"name": "a", "description": HALF}, {"name": "a", "values": [HALF]}]
)
def test_a_schema_holds_only_text_that_can_be_saved(slot):
    with pytest.raises(SchemaError, match="half of an emoji"):
        Schema.parse([slot])


def test_a_graphs_errors_keep_the_users_names():
    with pytest.raises(SchemaError, match="unknown concept 'time slot'"):
        IntentGraph.parse({"concepts": ["day"], "transitions": [["day", "time slot"]]})


@pytest.mark.parametrize("graph", [{"concepts": "day"}, {"concepts": [{}]}, {"transitions": None}])
def test_a_misshapen_gold_graph_is_refused(graph):
    with pytest.raises(SchemaError, match="doc._.intent_graph"):
        labels_of(graph)


def test_a_damaged_docbin_is_named_or_gives_spans_that_fit(tmp_path):
    nlp, path = spacy.blank("xx"), tmp_path / "a.spacy"
    doc = nlp("to Lund")
    doc.spans["slots"], doc.cats = [doc.char_span(3, 7, "city")], {"rent": 1.0}
    whole = DocBin(["ORTH"], store_user_data=True, docs=[doc]).to_bytes()
    raw = zlib.decompress(whole)
    fields = srsly.msgpack_loads(raw)
    damaged = [raw[:at] + bytes([raw[at] ^ 0x41]) + raw[at + 1 :] for at in range(len(raw))]
    for key in fields:
        damaged += [srsly.msgpack_dumps(fields | {key: x}) for x in (None, b"", [], [{"a": "b"}])]
    for content in (*map(zlib.compress, damaged), whole[:-1]):
        path.write_bytes(content)
        try:
            (utterance,) = read_gold(path, nlp, "slots").utterances
        except ValueError as error:
            assert str(path) in str(error)
        else:
            assert all(0 <= a <= b <= len(utterance.text) for a, b, _ in utterance.mentions)
