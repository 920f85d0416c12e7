import zlib

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_ecrf.cli.check import check
from spacy_ecrf.cli.convert import convert
from spacy_ecrf.schema import read_schema


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text(
        "text,intent\n"
        "a [2](seats)-seater at [17](hour)h,rent\n"
        "two [tandem](bike)s,rent\n"
        "bike [1e3](code) or [08](code) or [no](code),\n"
    )
    return path


def load(path):
    return list(DocBin().from_disk(path).get_docs(spacy.blank("en").vocab))


def test_cuts_are_kept_where_possible_and_shown_otherwise(source, tmp_path, capsys):
    convert(source, tmp_path / "out.spacy")
    docs = load(tmp_path / "out.spacy")
    assert [[span.text for span in doc.spans["slots"]] for doc in docs[:2]] == [["2", "17"], []]
    assert [doc.cats for doc in docs] == [{"rent": 1.0}, {"rent": 1.0}, {}]
    printed = capsys.readouterr().out
    assert "Dropped, span cuts through a word: 1" in printed
    assert "data.csv:3: 'two [tandem](bike)s'" in printed
    assert "3 texts, 5 spans" in printed


@pytest.mark.parametrize("name", ["schema.json", "schema.yml"])
def test_the_outputs_pass_check(source, tmp_path, name):
    convert(source, tmp_path / "out.spacy", schema_out=tmp_path / name)
    code = read_schema(tmp_path / name).slots[-1]
    assert [entry.value for entry in code.examples] == ["1e3", "08", "no"]
    check(tmp_path / "out.spacy", schema=tmp_path / name)


def test_an_edited_schema_survives_converting_again(source, tmp_path):
    schema = tmp_path / "schema.yml"
    schema.write_text("slots:\n- {name: hour, description: hour of pickup}\nintents: [bye]\n")
    with pytest.raises(ValueError, match="your description of 'hour', which would be lost"):
        convert(source, tmp_path / "out.spacy", schema_out=schema)
    convert(source, tmp_path / "out.spacy", schema=schema, schema_out=schema)
    slots = read_schema(schema).slots
    assert (slots[0].description, len(slots)) == ("hour of pickup", 4)
    assert load(tmp_path / "out.spacy")[0].cats == {"bye": 0.0, "rent": 1.0}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("colour: colour of the frame", "your description of 'colour', which would be lost"),
        ("- {name: hour, descripton: hour of pickup}", "(?s)'descripton'.*would be replaced"),
    ],
)
def test_descriptions_with_no_data_or_a_typo_are_not_overwritten(
    source, tmp_path, content, message
):
    (tmp_path / "out.schema.yml").write_text(content)
    with pytest.raises(ValueError, match=message):
        convert(source, tmp_path / "out.spacy")
    assert (tmp_path / "out.schema.yml").read_text() == content


def test_dev_values_stay_out_of_the_schema(tmp_path):
    source = tmp_path / "data.txt"
    source.write_text("".join(f"to [{city}](city)\n" for city in ("Lund", "Oslo", "Graz", "Riga")))
    convert(source, tmp_path / "train.spacy", dev=tmp_path / "dev.spacy", dev_share=0.5)
    training, dev = load(tmp_path / "train.spacy"), load(tmp_path / "dev.spacy")
    (city,) = read_schema(tmp_path / "train.schema.yml").slots
    assert (len(training), len(dev)) == (2, 2)
    assert [entry.value for entry in city.examples] == [doc[1].text for doc in training]


@pytest.mark.parametrize("failure", ["input", "last output"])
def test_a_failure_changes_no_file(source, tmp_path, failure):
    convert(source, tmp_path / "out.spacy")
    source.write_text("text\n[a](b\n" if failure == "input" else "text\n[a](b)\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises((ValueError, OSError)):
        convert(source, tmp_path / "out.spacy", schema_out=source / "schema.yml")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_no_file_is_written_that_the_readers_would_refuse(source, tmp_path, monkeypatch):
    convert(source, tmp_path / "fits.spacy")
    size = len(zlib.decompress((tmp_path / "fits.spacy").read_bytes()))
    monkeypatch.setattr("spacy_ecrf.corpus.docbins.MAX_DOCBIN_BYTES", size)
    convert(source, tmp_path / "fits.spacy")
    check(tmp_path / "fits.spacy")
    monkeypatch.setattr("spacy_ecrf.corpus.docbins.MAX_DOCBIN_BYTES", size - 1)
    before = set(tmp_path.iterdir())
    with pytest.raises(ValueError, match="^big.spacy: uncompressed, it would be over the limit"):
        convert(source, tmp_path / "big.spacy")
    assert set(tmp_path.iterdir()) == before


def test_outputs_cannot_overwrite_the_input_or_each_other(source, tmp_path):
    with pytest.raises(ValueError, match="ends in .spacy"):
        convert(source, source)
    with pytest.raises(ValueError, match="named twice"):
        convert(source, tmp_path / "out.spacy", dev=tmp_path / "out.spacy")


def test_data_without_any_labels_is_an_error(tmp_path):
    (tmp_path / "plain.txt").write_text("hello there\n")
    with pytest.raises(ValueError, match="no slots or intents"):
        convert(tmp_path / "plain.txt", tmp_path / "out.spacy")
