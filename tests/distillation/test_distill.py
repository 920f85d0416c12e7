"""A student of a teacher whose closed lists and pattern make its readings easy to know."""

import itertools
import json
import pickle
import shutil

import pytest
import spacy
import torch
from conftest import found
from spacy.tokens import DocBin
from typer.testing import CliRunner

from spacy_ecrf.cli import app
from spacy_ecrf.pipeline.model import holder_of

CITIES = ["leeds", "porto", "oslo", "paris"]
SLOTS = [
    {"name": "city", "values": [*CITIES[1:], {"value": "LBA", "synonyms": ["leeds"]}]},
    {"name": "seats", "pattern": r"\d+", "type": "integer", "multiple": False},
]
LINES = [f"{n} seats to {city}" for n, city in itertools.product(range(101, 141), CITIES)]


def run(*arguments):
    return CliRunner().invoke(app, ["distill", *map(str, arguments)])


@pytest.fixture(scope="module")
def folder(tiny_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("distill")
    nlp = spacy.blank("en")
    nlp.tokenizer.add_special_case("2oslo", [{"ORTH": "2"}, {"ORTH": "oslo"}])
    config = {"slots": SLOTS, "model": {"name": str(tiny_model)}, "n_best": 2}
    component = nlp.add_pipe("ecrf", config=config)
    with torch.no_grad():
        # Every allowed span is taken.
        holder_of(component.model).require_network().head.word_scores.bias[:4] = 1.0
    nlp.to_disk(folder / "teacher")
    (folder / "lines.txt").write_bytes("\r\n\r\n".join(LINES).encode("utf-8-sig"))
    return folder


def distill(folder, output, *options):
    options = "--pipeline", folder / "teacher", "--steps", 40, *options
    return run(folder / "lines.txt", folder / output, *options)


@pytest.fixture(scope="module")
def student(folder):
    result = distill(folder, "student")
    assert "on 16 lines held out: slot F1 100.0" in result.stdout, result.output
    return folder / "student"


def test_the_student_keeps_constraints_values_settings_and_tokenizer(student, folder):
    nlp = spacy.load(student)
    doc = nlp("7 seats to Leeds")
    assert [(s.label_, s._.slot_value) for s in doc.spans["slots"]] == [
        ("seats", 7),
        ("city", "LBA"),
    ]
    assert len(doc._.slot_readings) == 2
    assert [label for _, _, label, _ in found(nlp("7 seats to Rome"))] == ["seats"]
    assert nlp.get_pipe("ecrf").schema == spacy.load(folder / "teacher").get_pipe("ecrf").schema
    assert [token.text for token in nlp("2oslo")] == ["2", "oslo"]
    assert found(pickle.loads(pickle.dumps(nlp))(doc.text)) == found(doc)


def test_the_saved_student_holds_none_of_the_lines(student):
    assert "137" not in json.loads((student / "vocab/strings.json").read_text())


def test_a_slot_that_it_did_not_learn_is_refused(student):
    nlp = spacy.load(student)
    nlp.get_pipe("ecrf").remove_slot("seats")
    assert [label for _, _, label, _ in found(nlp("7 seats to Oslo"))] == ["city"]
    nlp.get_pipe("ecrf").add_slot("day", "day of travel")
    with pytest.raises(ValueError, match="did not learn the slot 'day'"):
        nlp("7 seats to Oslo")


def test_a_run_repeats_and_may_replace_its_own_output(folder, student):
    before = (student / "ecrf/model").read_bytes()
    assert distill(folder, "student").exit_code == 0
    assert (student / "ecrf/model").read_bytes() == before


def test_labelled_texts_outweigh_the_teacher(folder, make_example):
    nlp = spacy.blank("en")
    marked = [f"fly from {a} to [{b}](city)" for a, b in itertools.permutations(CITIES, 2)]
    DocBin(docs=[make_example(nlp, text).reference for text in marked]).to_disk(folder / "g.spacy")
    assert distill(folder, "taught", "--labelled", folder / "g.spacy", "--steps", 80).exit_code == 0
    text = "fly from oslo to paris"
    assert len(found(spacy.load(folder / "teacher")(text))) == 2
    assert [span[:3] for span in found(spacy.load(folder / "taught")(text))] == [(17, 22, "city")]


def test_a_student_that_was_changed_is_kept(folder, student):
    changed = shutil.copytree(student, folder / "changed")
    nlp = spacy.load(changed)
    nlp.get_pipe("ecrf").remove_slot("seats")
    nlp.to_disk(changed)
    assert "Choose a new folder" in distill(folder, "changed").stderr


@pytest.mark.parametrize("output", ["teacher", ".", "lines.txt"])
def test_nothing_else_is_overwritten(folder, output):
    result = distill(folder, output)
    assert result.exit_code == 1 and "Choose a new folder" in result.stderr


def test_too_few_lines_are_refused(folder, tmp_path):
    (tmp_path / "few.txt").write_text("to oslo\n" * 500)
    result = run(tmp_path / "few.txt", tmp_path / "out", "--pipeline", folder / "teacher")
    assert result.exit_code == 1 and "only 1 distinct" in result.stderr
    assert not (tmp_path / "out").exists()
