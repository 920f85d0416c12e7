import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from spacy_ecrf.corpus.public import read_corpus, sgd_paraphrases

SGD = Path(__file__).parent / "samples" / "sgd"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def only_utterance(name, root, split):
    (item,) = read_corpus(name, root, split).utterances
    spans = [(item.text[start:end], label) for start, end, label in item.mentions]
    return item.text, spans, item.intents, item.domain


def test_reading_corpora_needs_no_spacy():
    code = "import sys, spacy_ecrf.corpus.public; sys.exit('spacy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_sgd_names_carry_their_service(tmp_path):
    shutil.copytree(SGD, tmp_path / "sgd/dev")
    dataset = read_corpus("sgd", tmp_path, "dev")
    assert [slot["name"] for slot in dataset.slots] == ["Bikes_1.bike", "Bikes_1.city"]
    assert dataset.intents[0]["slots"] == ["Bikes_1.city", "Bikes_1.bike"]
    assert dataset.utterances[0].intents == ["Bikes_1.rent"]
    assert dataset.utterances[1].requested == ["Bikes_1.city"]


def test_sgd_paraphrases_align_by_position(tmp_path):
    shutil.copytree(SGD, tmp_path / "sgd/dev")
    for number in range(1, 6):
        (service,) = json.loads((SGD / "schema.json").read_text())
        for record in service["slots"] + service["intents"]:
            record.update(name="renamed", description=f"{record['name']} {number}")
        write(tmp_path / f"sgd/sgd_x/data/v{number}/dev/schema.json", json.dumps([service]))
    assert sgd_paraphrases(tmp_path, "dev") == {
        f"Bikes_1.{name}": [f"{name} {number}" for number in range(1, 6)]
        for name in ("bike", "city", "rent")
    }


def test_topv2_keeps_the_root_intent_and_innermost_slots(tmp_path):
    tree = "[IN:RIDE \" go [SL:TO [IN:FIND [SL:OWNER Ola ] 's shed ] ] [SL:WHEN at 9 ] ]"
    path = tmp_path / "topv2/raw_datasets/TOPv2/bikes_eval.tsv"
    write(path, f'domain\tutterance\tsemantic_parse\nbikes\t"go\t{tree}\n')
    assert only_utterance("topv2", tmp_path, "dev") == (
        "\" go Ola 's shed at 9",
        [("Ola", "OWNER"), ("at 9", "WHEN")],
        ["RIDE"],
        "bikes",
    )


def test_multidogo_labels_count_empty_tokens(tmp_path):
    folder = tmp_path / "multidogo/data/paper_splits/splits_annotated_at_turn_level/bikes"
    write(folder / "dev.tsv", "utterance\tslot-labels\tintent\nto  Old Town\tO O c c\ta<div>b\n")
    expected = ("to  Old Town", [("Old Town", "c")], ["a", "b"], "bikes")
    assert only_utterance("multidogo", tmp_path, "dev") == expected


def test_hwu64(tmp_path):
    folder = tmp_path / "hwu64/CrossValidation/autoGeneFromRealAnno/x/CrossValidation/KFold_1"
    content = 'scenario;intent;answer_annotation\nbike;rent;"to [city : Lund] please"\n'
    write(folder / "trainset/bike_rent.csv", content)
    expected = ("to Lund please", [("Lund", "city")], ["bike_rent"], "bike")
    assert only_utterance("hwu64", tmp_path, "train") == expected


def test_nlupp(tmp_path):
    folder = tmp_path / "nlupp/nlupp/data"
    write(folder / "bikes/fold16.json", '[{"text": "to Lund", "slots": {"c": {"span": [3, 7]}}}]')
    write(folder / "ontology.json", '{"slots": {"c": {"description": "Where?"}}, "intents": {}}')
    assert only_utterance("nlupp", tmp_path, "dev") == ("to Lund", [("Lund", "c")], [], "bikes")
    assert read_corpus("nlupp", tmp_path, "dev").slots == [{"name": "c", "description": "Where?"}]


def test_restaurant8k_leaves_out_a_start_of_zero(tmp_path):
    record = {
        "userInput": {"text": "nine"},
        "context": {"requestedSlots": ["riders"]},
        "labels": [{"slot": "riders", "valueSpan": {"endIndex": 4}}],
    }
    write(tmp_path / "restaurant8k/span_extraction/restaurant8k/test.json", json.dumps([record]))
    (item,) = read_corpus("restaurant8k", tmp_path, "test").utterances
    assert (item.mentions, item.requested) == ([(0, 4, "riders")], ["riders"])


def test_xsid_languages_may_hold_a_hyphen(tmp_path):
    content = "# slots: 0:1:x\n# intent = rent\n1\tnach\trent\tO\n2\tBozen\trent\tB-city\n"
    write(tmp_path / "xsid/data/xSID-0.7/de-st.valid.conll", content)
    expected = ("nach Bozen", [("Bozen", "city")], ["rent"], "")
    assert only_utterance("xsid-de-st", tmp_path, "dev") == expected


@pytest.mark.parametrize(
    ("name", "split", "message"),
    [("nope", "dev", "Unknown corpus"), ("snips", "test", "no 'test'"), ("atis", "dev", "Fetch")],
)
def test_what_is_absent_is_an_error(tmp_path, name, split, message):
    with pytest.raises(ValueError, match=message):
        read_corpus(name, tmp_path, split)
