import pytest

from spacy_ecrf import limits
from spacy_ecrf.schema import Schema, SchemaError, read_schema

NEW_YORK = {"value": "New York", "synonyms": ["NY"]}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([{"name": "a"}, {"name": "a"}], "'a' is used 2 times. Rename"),
        ([{"name": "a", "descripton": "x"}], "Slot 'a'.*Did you mean 'description'"),
        ([{"nme": "a"}], "Slot 1.*Did you mean 'name'"),
        ([{"description": "x"}], "Slot 1.*needs a 'name'"),
        ([{"name": "a", "description": 5}], "Slot 'a': 'description' must be a string"),
        ([{"name": "a", "examples": "Oslo"}], r"Slot 'a': 'examples' must be a list.*\['Oslo'\]"),
        ([{"name": "a", "values": [True]}], "Slot 'a': 'values' holds True.*quotes"),
        ([{"name": "a", "values": []}], "Slot 'a': 'values' is empty"),
        ([{"name": "a", "multiple": "no"}], "Slot 'a': 'multiple' must be true or false"),
        ([{"name": "a", "type": "int"}], "Slot 'a': 'type' must be one of integer"),
        ([{"name": "a", "pattern": "(x"}], "Slot 'a': the pattern"),
        ([{"name": "a", "values": [NEW_YORK, "ny"]}], "'ny' stands for both 'New York' and"),
        ({"slots": ["a"], "intents": [{"name": "i", "slots": ["b"]}]}, "Intent 'i'.*slot 'b'"),
        ({"slots": ["a"], "intent": []}, "Did you mean 'intents'"),
        ({"a": {"description": "x"}}, "'a': the short form"),
        ({"slots": "origin, destination"}, "must be a list"),
        ([{"name": "a", "pattern": ""}], "Slot 'a': 'pattern' must be a non-empty"),
        ("origin", "must be a list"),
        (["a"] * (limits.MAX_SLOTS + 1), "the limit is 5,000"),
        ([{"name": "a", "values": ["x"] * (limits.MAX_LIST_ENTRIES + 1)}], "'a'.*the limit is"),
    ],
)
def test_errors_name_the_slot_and_the_fix(data, message):
    with pytest.raises(SchemaError, match=message):
        Schema.parse(data)


def test_records_survive_a_round_trip():
    slot = {"name": "a", "description": "x", "values": [NEW_YORK, "Oslo"], "multiple": False}
    data = {"slots": [slot], "intents": [{"name": "i", "description": "y", "slots": []}]}
    assert Schema.parse(data).to_data() == data


@pytest.mark.parametrize(
    ("name", "text"),
    [("s.yml", "slots:\r\n  café: a place\r\n"), ("s.JSON", '{"slots": {"café": "a place"}}')],
)
def test_files_as_windows_saves_them(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode("utf-8-sig"))
    assert read_schema(tmp_path / name) == Schema.parse({"café": "a place"})


def test_a_broken_file_is_named_with_its_line(tmp_path):
    (tmp_path / "s.yml").write_text("slots:\n  a: x\n b: [\n")
    with pytest.raises(ValueError, match=r"(?s)s\.yml.*3"):
        read_schema(tmp_path / "s.yml")
