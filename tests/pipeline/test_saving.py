import json
import pickle
import shutil
import subprocess
import sys

import pytest
import spacy
from conftest import TRAVEL, found

TEXT = "two seats from Leeds to Porto"
DOLLARS = [
    {"name": "price", "description": "price in $", "values": ["$", "$$", "$$$"]},
    {"name": "@a:b=#c.d", "description": "like ${x} or ${paths.train}", "pattern": "^a$"},
]


def reload(nlp, path, **overrides):
    nlp.to_disk(path)
    return spacy.load(path, config={"components": {"ecrf": overrides}} if overrides else {})


def test_a_pipeline_saved_before_use_needs_no_model_or_base(tiny_model, tiny_base, tmp_path):
    model, base = (shutil.copytree(f, tmp_path / f.name) for f in (tiny_model, tiny_base))
    nlp = spacy.blank("en")
    nlp.add_pipe("ecrf", config={"slots": TRAVEL, "model": {"name": str(model), "base": str(base)}})
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(model)
    shutil.rmtree(base)
    assert found(spacy.load(tmp_path / "saved")(TEXT)) == found(nlp(TEXT)) != []


def test_bytes_and_pickles(make_nlp):
    nlp = make_nlp()
    expected = found(nlp(TEXT))
    assert found(pickle.loads(pickle.dumps(nlp))(TEXT)) == expected
    assert found(make_nlp([]).from_bytes(nlp.to_bytes())(TEXT)) == expected


@pytest.mark.parametrize("slots", [DOLLARS, {"a:b": "in $", "c=d": "5", "#e": "e", "f.g": "f"}])
def test_what_the_config_parser_damages_survives(make_nlp, tmp_path, slots):
    nlp = make_nlp(slots)
    schema = nlp.get_pipe("ecrf").schema
    for _ in range(3):
        nlp = reload(nlp, tmp_path)
        assert nlp.get_pipe("ecrf").schema == schema
    assert spacy.util.load_model_from_config(nlp.config).get_pipe("ecrf").schema == schema


def test_overrides_and_edits_both_last(make_nlp, tmp_path):
    nlp = make_nlp(intents=[{"name": "fly", "slots": ["origin", "seats"]}])
    nlp.get_pipe("ecrf").add_slot("price", "price in $")
    nlp.get_pipe("ecrf").cfg["n_best"] = 3
    nlp = reload(reload(nlp, tmp_path), tmp_path, threshold=0.25)
    component = nlp.get_pipe("ecrf")
    assert component.labels == ("origin", "destination", "seats", "price")
    assert (component.cfg["n_best"], component.cfg["threshold"]) == (3, 0.25)
    nlp = reload(nlp, tmp_path, slots=[{"name": "cost", "pattern": "^a$"}], intents=[])
    for loaded in (nlp, reload(nlp, tmp_path)):
        schema = loaded.get_pipe("ecrf").schema
        assert [(slot.name, slot.pattern) for slot in schema.slots] == [("cost", "^a$")]
        assert not schema.intents


@pytest.mark.parametrize(
    ("name", "labels"),
    [("ecrf", {"slots": ["a", "b"]}), ("structured_intent", {"transitions": [["a", "b"]]})],
)
def test_a_component_with_no_labels_takes_all_that_was_saved(name, labels):
    saved = spacy.blank("en").add_pipe(name, config=labels | {"threshold": 0.25})
    blank = spacy.blank("en").add_pipe(name)
    blank.from_bytes(saved.to_bytes(exclude=["model"]), exclude=["model"])
    assert (blank.labels, blank.cfg["threshold"]) == (("a", "b"), 0.25)


def test_a_bare_initialize_keeps_the_weights(make_nlp):
    nlp = make_nlp()
    before = found(nlp(TEXT))
    nlp.initialize()
    assert found(nlp(TEXT)) == before


def test_damage_is_named(make_nlp, tiny_model, tiny_base, tmp_path):
    make_nlp().to_disk(tmp_path / "saved")
    weights = tmp_path / "saved/ecrf/model"
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(ValueError, match="damaged or cut short"):
        spacy.load(tmp_path / "saved")

    model = shutil.copytree(tiny_model, tmp_path / "model")
    manifest = json.loads((model / "model.json").read_text())
    for change, message in [
        ({"sha256": "0"}, "not the encoder"),
        ({"format": 99}, "Upgrade"),
        ({"format": None}, "not written by spacy_ecrf"),
    ]:
        (model / "model.json").write_text(json.dumps(manifest | change))
        with pytest.raises(ValueError, match=message):
            make_nlp(model={"name": str(model)})(TEXT)
    with pytest.raises(ValueError, match="no model 'acurate'.*default"):
        make_nlp(model={"name": "acurate"})(TEXT)
    with pytest.raises(FileNotFoundError, match="no folder .*absent"):
        make_nlp(model={"name": str(tiny_model), "base": str(tmp_path / "absent")})(TEXT)
    weights.write_bytes((tiny_base / "model.safetensors").read_bytes())
    with pytest.raises(ValueError, match="not written by spacy_ecrf"):
        spacy.load(tmp_path / "saved")


WORKERS = """
import multiprocessing, os, signal, sys, spacy, torch
if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    torch.set_num_threads(2)
    torch.ones(600, 600) @ torch.ones(600, 600)
    nlp = spacy.load(sys.argv[2])
    def tag(**options):
        docs = [nlp.make_doc("two seats from Leeds to Porto") for _ in range(8)]
        docs[5]._.slot_schema = {str(n): "city " * 100 + str(n) for n in range(n_slots)}
        docs = nlp.pipe(docs, batch_size=2, **options)
        return [[reading["spans"] for reading in doc._.slot_readings] for doc in docs]
    n_slots = 1
    tag()
    n_slots = 3
    assert tag(n_process=2) == tag()
    if sys.argv[1] == "fork":
        # As in a pre-fork server, whose workers leave by the interpreter's ordinary exit.
        if os.fork() == 0:
            signal.alarm(60)
            sys.exit(len(tag()) != 8)
        assert os.wait()[1] == 0
"""


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_after_the_pipeline_was_used(make_nlp, tmp_path, method):
    make_nlp().to_disk(tmp_path / "saved")
    (tmp_path / "workers.py").write_text(WORKERS)
    command = [sys.executable, tmp_path / "workers.py", method, tmp_path / "saved"]
    subprocess.run(command, check=True, timeout=120)
