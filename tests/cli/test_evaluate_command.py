import json

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_ecrf.cli.evaluate import evaluate
from spacy_ecrf.pipeline.corpus import DocBinCorpus

TEXTS = [
    "[two](seats) seats from [Leeds](origin) to [Porto](destination)",
    "fly from [Oslo](origin) to [Paris](destination)",
    "number of seats",
]


@pytest.fixture
def save(tmp_path):
    def write(name, docs):
        DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / name)
        return tmp_path / name

    return write


def figures_of(data, nlp, folder, **options):
    nlp.to_disk(folder / "pipeline")
    evaluate(data, pipeline=str(folder / "pipeline"), json_path=folder / "out.json", **options)
    return json.loads((folder / "out.json").read_text())


def test_figures_equal_the_scorers_at_any_threshold(make_nlp, make_example, save, tmp_path):
    nlp = make_nlp(intents=[{"name": "fly"}, {"name": "seats"}])
    # Most gold is the random model's own output, so that some spans are right.
    docs = list(nlp.pipe(["two seats from Leeds to Porto", "fly to Oslo", "city of arrival"]))
    scores = sorted(span._.slot_score for doc in docs for span in doc.spans["slots"])
    docs.append(make_example(nlp, TEXTS[0], {"fly": 1.0}).reference)
    docs.append(make_example(nlp, TEXTS[1], annotated_slots=["origin"]).reference)
    data = save("dev.spacy", docs)

    def scorer_figures(threshold):
        nlp.get_pipe("ecrf").cfg["threshold"] = threshold
        figures = nlp.evaluate(list(DocBinCorpus(data, 0, None)(nlp)))
        return {key: figures[key] for key in figures if key.startswith(("slots", "intent", "sent"))}

    unfiltered, threshold = scorer_figures(0.0), scores[len(scores) // 2]
    expected = scorer_figures(threshold)
    figures = figures_of(data, nlp, tmp_path, report=tmp_path / "out.html")
    assert {key: figures[key] for key in expected} == expected
    assert 0 < expected["slots_r"] < unfiltered["slots_r"]
    curve = {point["threshold"]: point for point in figures["threshold_curve"]}
    for at, scored in ((0.0, unfiltered), (threshold, expected)):
        assert curve[at]["precision"] == pytest.approx(scored["slots_p"])
        assert curve[at]["recall"] == pytest.approx(scored["slots_r"])
        assert curve[at]["f1"] == pytest.approx(scored["slots_f"])
    assert sum(part["n_spans"] for part in figures["reliability"]) >= len(scores)
    assert f"<dd>{100 * expected['slots_f']:.1f}</dd>" in (tmp_path / "out.html").read_text()


def test_seen_and_unseen_values_and_the_table(make_nlp, make_example, save, tmp_path, capsys):
    # A listed value is a cue strong enough for the random model, and nothing else is allowed.
    nlp = make_nlp([{"name": "origin", "values": ["Leeds"]}])
    texts = ["from [Leeds](origin)", "from [Oslo](origin)", "[Bern](origin) to [Leeds](goal)"]
    data = save("dev.spacy", [make_example(nlp, text).reference for text in texts])
    train = save("train.spacy", [make_example(nlp, "[LEEDS](origin) [Oslo](origin)").reference])
    figures = figures_of(data, nlp, tmp_path, train=train)
    assert (figures["n_seen"], figures["seen_acc"]) == (2, 0.5)
    assert (figures["n_unseen"], figures["unseen_acc"]) == (2, 0.0)
    assert {"gold": "goal", "predicted": "origin", "count": 1} in figures["slot_confusions"]
    printed = capsys.readouterr()
    lines = [" ".join(line.split()) for line in printed.out.splitlines()]
    assert lines[:4] == [
        "Slot Precision Recall F1 Gold",
        "goal 0.0 0.0 0.0 1",
        "origin 50.0 33.3 40.0 3",
        "All slots 50.0 25.0 33.3 4",
    ]
    assert {"Sentence accuracy 33.3", "Seen values (2 spans) 50.0"} <= set(lines)
    assert "labels with no slot: goal" in printed.err


def test_docs_may_bring_their_own_schemas(tiny_model, make_example, save, capsys):
    schema = [{"name": "origin", "values": ["Leeds"]}]
    gold = make_example(spacy.blank("en"), "from [Leeds](origin)", slot_schema=schema).reference
    evaluate(save("dev.spacy", [gold]), model=str(tiny_model))
    assert capsys.readouterr().out.splitlines()[1].split() == ["origin", *["100.0"] * 3, "1"]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("absent.spacy", {}, "absent.spacy: no such file"),
        ("schema.yml", {}, "schema.yml: not a DocBin"),
        ("empty.spacy", {}, "empty.spacy: there are no texts"),
        ("other_key.spacy", {}, r"other_key.spacy: no Doc has doc.spans\['slots'\]"),
        ("dev.spacy", {"schema": None}, "dev.spacy: .* Pass --schema"),
        ("dev.spacy", {"train": "empty.spacy"}, "empty.spacy: no Doc has a span"),
        ("dev.spacy", {"report": "dev.spacy"}, "must end in .html"),
        ("dev.spacy", {"json_path": "schema.yml"}, "schema.yml is named twice"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(
    tiny_model, make_example, save, tmp_path, name, options, message
):
    nlp = spacy.blank("en")
    save("dev.spacy", [make_example(nlp, TEXTS[0]).reference])
    save("other_key.spacy", [make_example(nlp, TEXTS[0], key="sc").reference])
    save("empty.spacy", [])
    (tmp_path / "schema.yml").write_text("origin: city of departure")
    (tmp_path / "out.html").write_text("earlier")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    names = {"schema": "schema.yml", "report": "out.html", **options}
    paths = {option: file and tmp_path / file for option, file in names.items()}
    with pytest.raises(ValueError, match=message):
        evaluate(tmp_path / name, model=str(tiny_model), **paths)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
