import json
import shutil
from pathlib import Path

import pytest

from spacy_ecrf.corpus.importing import detect_format, read_data
from spacy_ecrf.corpus.records import Dataset, Utterance
from spacy_ecrf.corpus.schema_draft import draft_schema

SAMPLES = Path(__file__).parent / "samples"
FORMATS = {
    "lines.txt": "lines",
    "sheet.csv": "csv",
    "nlu.yml": "rasa",
    "tags.conll": "conll",
    "seq": "seq",
    "prodigy.jsonl": "prodigy",
    "doccano.jsonl": "doccano",
    "label_studio.json": "label-studio",
    "snips.json": "snips",
    "sim.json": "sim",
    "sgd": "sgd",
}
EXPECTED = [
    ("rent a tandem in Malmö", [("tandem", "bike"), ("Malmö", "city")]),
    ("thanks, that is all", []),
]


def labelled(dataset):
    return [
        (item.text, [(item.text[start:end], label) for start, end, label in item.mentions])
        for item in dataset.utterances
    ]


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_data(path, **options)

    return write_and_read


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_told_and_gives_the_same_spans(name):
    assert detect_format(SAMPLES / name) == FORMATS[name]
    dataset = read_data(SAMPLES / name)
    assert labelled(dataset) == EXPECTED
    assert dataset.utterances[0].intents == (None if name == "lines.txt" else ["rent"])


@pytest.mark.parametrize("name", FORMATS)
def test_files_saved_on_windows_read_the_same(name, tmp_path):
    copy = shutil.copytree(SAMPLES, tmp_path / "samples") / name
    for path in copy.iterdir() if copy.is_dir() else [copy]:
        text = path.read_text("utf-8") + "\n\n"
        path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert labelled(read_data(copy)) == EXPECTED


@pytest.mark.parametrize(
    "layout",
    [
        "Bike shop, spring;;\n\n ID ; TEXT ;Intent\n1;{};rent\n;;\n\n2;{};bye\n",
        "Utterance\tintent\n{}\trent\n{}\n",
        "text\n{}\n{}\n",
        'text,intent,\n{},rent,\nText,Intent,\n"{}",bye,\n',
    ],
)
def test_spreadsheet_layouts(read, layout):
    rows = (SAMPLES / "lines.txt").read_text("utf-8").splitlines()
    assert labelled(read("sheet.csv", layout.format(*rows))) == EXPECTED


def test_columns_can_be_named(read):
    content = "What they said,Goal\nto [Lund](city),rent\n"
    dataset = read("s.csv", content, text_column="what they said", intent_column="GOAL")
    assert dataset.utterances[0].intents == ["rent"]
    with pytest.raises(ValueError, match="no column 'aim'"):
        read("s.csv", content, text_column="what they said", intent_column="aim")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "fine\nto [Lund](city\n", r"a.txt:2: broken markup"),
        ("a.txt", "fine\nto [Lund(city)\n", r"a.txt:2: broken markup"),
        ("a.txt", "fine\nto [Lund]()\n", r"a.txt:2: a slot or intent needs a name"),
        ("a.txt", 'to [Lund]{"role": "to"}\n', r"a.txt:1: broken markup"),
        ("a.txt", "fine\nMalmö\n".encode("cp1252"), r"a.txt:2: not UTF-8"),
        ("a.txt", "", r"a.txt: no utterances"),
        ("a.txt", "to O\nLund B-city\nnow\n", r"a.txt:3: expected a token and a tag"),
        ("a.conll", "to O\nLund city\n", r"a.conll:2: 'city' is not a tag"),
        ("a.csv", "id,words\n1,hello\n", r"a.csv:1: no header .* --text-column"),
        ("a.csv", 'text,intent\n"a\nb",x\nwell, no,y\n', r"a.csv:4: 3 cells under 2"),
        ("a.csv", 'text,intent\nhi,x\n"open,y\nho,z\n', r"a.csv:3: broken row"),
        ("a.xlsx", b"PK", r"Save the sheet as CSV"),
        ("a.yml", "nlu:\n- intent: a\n\texamples: x\n", r"a.yml:3: broken YAML"),
        ("a.yml", "nlu: []\nnlu: []\n", r"a.yml:2: broken YAML: the key 'nlu' is repeated"),
        ("a.yml", "nlu:\n- intent: a\n", r"a.yml:2: .* 'examples' is missing"),
        ("a.yml", "nlu:\n- intnet: a\n", r"a.yml:2: an item of 'nlu' must name"),
        ("a.yml", "nlu:\n- intent: a\n  examples: |\n    - hi\n    ho\n", r"a.yml:5: the example"),
        ("a.jsonl", '{"text": "a", "spans": []\n{"text": "b"}\n', r"a.jsonl:1: broken JSON"),
        ("a.jsonl", '{"text": "a", "spans": []}\n{"txt": "b"}\n', r"a.jsonl:2: .*'text' is miss"),
        ("a.jsonl", '\n{"text": "a", "label": [[0, 9, "x"]]}\n', r"a.jsonl:2: .* does not fit"),
        ("a.jsonl", '{"text": "\\ud83d", "spans": []}', r"a.jsonl:1: .* half of an emoji"),
        ("a.json", '[\n{"data": {"text": "a"}},\n{"data": ', r"a.json:3: broken JSON"),
        ("a.jsonl", '{"text": "a", "label": [[0.0, "1", "x"]]}', r"whole number, not '1'"),
        ("a.jsonl", '{"text": "a", "answer": "yes"}', r"a.jsonl:1: 'yes' is not accept"),
        ("a.json", '[{"words": 1}]', r"a.json: cannot tell the format"),
    ],
)
def test_a_broken_file_gets_its_name_line_and_cause(read, name, content, message):
    with pytest.raises(ValueError, match=message):
        read(name, content)


def test_parallel_files_must_match(tmp_path):
    folder = shutil.copytree(SAMPLES / "seq", tmp_path / "seq")
    (folder / "seq.out").write_text("O O B-bike O B-city\nO O\n")
    with pytest.raises(ValueError, match="seq.out:2: 4 tokens but 2 tags"):
        read_data(folder)
    (folder / "seq.out").write_text("O O B-bike O B-city\n")
    with pytest.raises(ValueError, match="seq.in:2: seq.in has 2 lines, but seq.out has 1"):
        read_data(folder / "seq.in")


def test_brackets_and_links_that_are_not_markup_stay_text(read):
    text = "it said [error 4] (twice), see [this](https://example.org)"
    assert labelled(read("a.txt", text)) == [(text, [])]


def test_tag_schemes_hashtags_and_numbered_tokens(read):
    content = (
        "-DOCSTART- -X- O\n\n#bikes X O\nNew X I-city\nYork X I-city\nLund X B-city\n\n"
        "1\tOld\tB-city\n2\tTown\tL-city\n3\tLund\tU-city\n"
    )
    assert labelled(read("a.conll", content)) == [
        ("#bikes New York Lund", [("New York", "city"), ("Lund", "city")]),
        ("Old Town Lund", [("Old Town", "city"), ("Lund", "city")]),
    ]


def test_the_answer_1_is_not_taken_for_a_tokens_number(read):
    for content in ("for IN O\n2 CD B-size\n\n1 CD B-size", "1 for O\n2 2 B-size\n\n1 1 B-size"):
        assert [text for text, _ in labelled(read("a.conll", content))] == ["for 2", "1"]


def test_of_overlapping_spans_the_longer_is_kept_and_the_other_counted(read):
    record = {"text": "a cargo bike", "label": [[2, 7, "load"], [2, 12, "bike"], [2, 12, "bike"]]}
    dataset = read("a.jsonl", json.dumps(record))
    assert labelled(dataset) == [("a cargo bike", [("cargo bike", "bike")])]
    assert [item.reason for item in dataset.dropped] == ["span overlaps another"]


def test_label_studio_offsets_in_utf16_units(read):
    span = {"start": 6, "end": 10, "text": "Lund", "labels": ["city"]}
    task = {"text": "🚲 to Lund", "annotation_id": 1, "places": [span]}
    assert labelled(read("a.json", json.dumps([task]))) == [("🚲 to Lund", [("Lund", "city")])]
    span["text"] = "Oslo"
    with pytest.raises(ValueError, match="a.json:1: the offsets of 'Oslo' select"):
        read("a.json", json.dumps([task]))


def test_snips_emoji_written_as_surrogates(read):
    content = '{"rent": [{"data": [{"text": "\ud83d\udeb2 "}, {"text": "Lund", "entity": "c"}]}]}'
    dataset = read("a.json", content.encode("utf-8", "surrogatepass"))
    assert labelled(dataset) == [("🚲 Lund", [("Lund", "c")])]


@pytest.mark.parametrize(("extensible", "field"), [(True, "examples"), (False, "values")])
def test_only_closed_snips_entities_bind(read, extensible, field):
    chunk = {"text": "Lund", "entity": "town", "slot_name": "city"}
    town = {"data": [{"value": "Lund", "synonyms": []}], "automatically_extensible": extensible}
    content = {"intents": {"rent": {"utterances": [{"data": [chunk]}]}}, "entities": {"town": town}}
    assert read("a.json", json.dumps(content)).slots == [{"name": "city", field: ["Lund"]}]


@pytest.mark.parametrize("name", ["sgd", "sim.json"])
def test_dialogues_carry_the_question_to_the_next_turn(name):
    first, second = read_data(SAMPLES / name).utterances
    assert (first.requested, second.requested, second.intents) == ([], ["city"], None)


def test_intents_get_short_distinct_training_texts_as_examples():
    texts = ["hi", "HI", "hello " * 30, *(f"hey {n}" for n in range(9)), "only in dev"]
    utterances = [Utterance(text, intents=["greet"]) for text in texts]
    (greet,) = draft_schema(Dataset(utterances), utterances[:-1], None).intents
    assert [entry.value for entry in greet.examples] == ["hi", "hey 1", "hey 3", "hey 5", "hey 7"]
