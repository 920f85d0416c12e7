import logging
import random
from pathlib import Path

import pytest
import spacy
import srsly
import torch
from conftest import CONFIGS, INTENTS, TRAVEL, found
from spacy.cli.debug_config import debug_config
from spacy.cli.evaluate import evaluate
from spacy.cli.package import package
from spacy.cli.train import train
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example
from thinc.api import Adam

from spacy_ecrf.nn.batch import collate, split_lessons
from spacy_ecrf.nn.chain import N_KINDS
from spacy_ecrf.nn.network import negative_log_likelihood
from spacy_ecrf.pipeline.augment import ValueSwapper
from spacy_ecrf.pipeline.corpus import DocBinCorpus
from spacy_ecrf.pipeline.lessons import LessonMaker
from spacy_ecrf.pipeline.model import holder_of
from spacy_ecrf.pipeline.scorer import score_examples


@pytest.mark.parametrize("config", ["finetune.cfg", "bilstm.cfg"])
def test_spacy_train_fits_the_data_and_repeats(run_training, tiny_model, config):
    model = {"components.ecrf.model.name": str(tiny_model), "components.ecrf.model.rehearse": False}
    overrides = model if config == "finetune.cfg" else {}
    nlp = run_training(config, **overrides)
    doc = nlp("fly from Oslo to Leeds")
    assert [span[:3] for span in found(doc)] == [(9, 13, "origin"), (17, 22, "destination")]
    assert doc._.intent == "fly"
    assert nlp.meta["performance"]["slots_f"] == nlp.meta["performance"]["intent_acc"] == 1
    assert found(run_training(config, "again", **overrides)(doc.text)) == found(doc)


def test_beside_ner_and_textcat_and_sourced_and_frozen(make_nlp, make_data, tmp_path):
    source = make_nlp()
    nlp = spacy.blank("en")
    nlp.add_pipe("ecrf", source=source)
    nlp.add_pipe("ner").add_label("GPE")
    nlp.add_pipe("textcat")
    examples, before = make_data(nlp), found(source("fly from Oslo"))
    optimizer = nlp.initialize(lambda: examples)
    assert nlp.update(examples, sgd=optimizer, exclude=["ecrf"]).keys() == {"ner", "textcat"}
    assert found(nlp("fly from Oslo")) == before
    assert nlp.update(examples, sgd=optimizer)["ecrf"] > 0
    assert found(nlp("fly from Oslo")) != before


def test_gradients_accumulate_until_there_is_an_optimizer(make_nlp, make_data):
    nlp = make_nlp()
    component, examples = nlp.get_pipe("ecrf"), make_data(nlp)
    component.update(examples)
    network = holder_of(component.model).network
    weight = network.head.kinds
    value, gradient = weight.detach().clone(), weight.grad.clone()
    component.update(examples)
    assert torch.equal(weight, value) and torch.allclose(weight.grad, 2 * gradient, atol=1e-6)
    assert network.encoder.pieces.grad is None
    component.update(examples, drop=0.25)
    assert {m.p for m in network.modules() if isinstance(m, torch.nn.Dropout)} == {0.25}


def test_averaged_weights_are_used_and_put_back(make_nlp, make_data):
    nlp, optimizer = make_nlp(), Adam(0.02, use_averages=True)
    for _ in range(3):
        nlp.update(make_data(nlp), sgd=optimizer)
    before = nlp("fly from Oslo")._.slot_readings
    with nlp.use_params(optimizer.averages):
        assert nlp("fly from Oslo")._.slot_readings != before
    assert nlp("fly from Oslo")._.slot_readings == before


def test_an_untrained_model_refuses_to_predict():
    nlp = spacy.blank("en")
    model = {"@architectures": "spacy_ecrf.BiLSTMCRF.v1"}
    nlp.add_pipe("ecrf", config={"slots": TRAVEL, "model": model})
    with pytest.raises(ValueError, match="no pretrained weights"):
        nlp("fly")


def test_slots_come_from_the_data_or_from_saved_labels(make_nlp, make_data):
    nlp, other = make_nlp([]), make_nlp([]).get_pipe("ecrf")
    nlp.initialize(lambda: make_data(nlp))
    assert nlp.get_pipe("ecrf").labels == ("destination", "origin", "seats")
    other.initialize(lambda: make_data(nlp), labels=make_nlp().get_pipe("ecrf").label_data)
    assert other.label_data["slots"] == TRAVEL


def split_example(nlp):
    gold = Doc(nlp.vocab, ["x", "7", "b"], [False, False, False])
    gold.spans["slots"] = [Span(gold, 1, 2, "seats")]
    return Example(nlp.make_doc(gold.text), gold)


def test_data_with_nothing_usable_is_refused_with_counts(make_nlp, make_example):
    nlp = make_nlp()
    wrong_key = [make_example(nlp, "to [Oslo](destination)", key="sc")] * 3
    for attempt in (lambda: nlp.initialize(lambda: wrong_key), lambda: nlp.update(wrong_key)):
        with pytest.raises(ValueError, match=r"3 Docs have 0 usable.*'sc' \(3\)"):
            attempt()
    with pytest.raises(ValueError, match="2 spans are off token boundaries"):
        nlp.initialize(lambda: [split_example(nlp)] * 2)


def test_skipped_spans_are_counted_before_training(make_nlp, make_data, make_example, caplog):
    nlp = make_nlp()
    examples = [*make_data(nlp), split_example(nlp), make_example(nlp, "[Oslo](town)")]
    with caplog.at_level(logging.WARNING, "spacy"):
        nlp.initialize(lambda: examples)
    assert "1 spans are off token boundaries" in caplog.text and "'town' (1)" in caplog.text


def test_a_slot_with_no_data_is_not_taught_to_stay_empty(make_nlp, make_data):
    nlp = make_nlp([*TRAVEL, {"name": "day"}])
    nlp.initialize(lambda: make_data(nlp))
    assert nlp.get_pipe("ecrf").lesson_maker()(make_data(nlp))[0].annotated == [0, 1, 2]


def test_nothing_raises_a_slot_that_a_doc_was_not_labelled_for(make_nlp, make_example):
    nlp = make_nlp(intents=INTENTS)
    component = nlp.get_pipe("ecrf")
    example = make_example(nlp, "two from [Oslo](origin)", {"fly": 1}, annotated_slots=["origin"])
    lessons = LessonMaker(component.schema, "slots", True)([example])
    network, batch = holder_of(component.model).require_network(), collate(lessons)
    scores = network(split_lessons(lessons, network.splitter), batch)
    loss = negative_log_likelihood(scores, batch).sum()
    nodes, edges = torch.autograd.grad(loss, scores[:2])
    others = slice(1 + N_KINDS, None)
    assert not nodes[:2, ..., others].any() and not edges[:, others].any()
    # Where the label is known, the others are still taught to lose.
    assert (nodes[2, ..., others] >= 0).all() and nodes[2, ..., others].any()


def test_the_soft_score_counts_each_intent_as_a_span(make_example):
    nlp = spacy.blank("en")
    examples = [make_example(nlp, text, {"fly": 1}) for text in ("[Oslo](origin)", "a", "b", "c")]
    for example in examples:
        example.predicted._.intent = "fly"
    # Four intents are found and one span is missed: precision 1, recall 0.8.
    assert score_examples(examples, intents=["fly"])["soft_f"] == pytest.approx(2 * 0.8 / 1.8)


def test_new_weights_are_taught_to_leave_a_slot_with_no_data_empty(make_data):
    nlp, model = spacy.blank("en"), {"@architectures": "spacy_ecrf.BiLSTMCRF.v1"}
    component = nlp.add_pipe("ecrf", config={"slots": [*TRAVEL, {"name": "day"}], "model": model})
    nlp.initialize(lambda: make_data(nlp))
    assert component.lesson_maker()(make_data(nlp))[0].annotated is None


def test_long_docs_and_big_schemas_teach_every_span(make_nlp, make_example):
    nlp = make_nlp(TRAVEL + [{"name": f"other{n}"} for n in range(300)])
    example = make_example(nlp, " ".join(f"fly to [city {n}](destination)" for n in range(99)))
    maker = nlp.get_pipe("ecrf").lesson_maker()
    lessons = maker([example])
    taught = {lesson.text.slice(i, j) for lesson in lessons for i, j, _ in lesson.spans}
    assert taught == {f"city {n}" for n in range(99)} and len(lessons[0].schema.slots) < 100
    assert 0 < nlp.update([example])["ecrf"] < 1000


def test_the_reader_keeps_a_docs_inputs(make_example, tmp_path):
    nlp = spacy.blank("en")
    gold = make_example(nlp, "[4](seats)", requested_slots=["seats"]).reference
    DocBin(docs=[gold], store_user_data=True).to_disk(tmp_path / "data.spacy")
    (example,) = DocBinCorpus(tmp_path / "data.spacy", 0, None)(nlp)
    assert list(example.predicted._.requested_slots) == ["seats"]


def test_values_are_swapped_within_their_slot(make_example):
    nlp, swapper = spacy.blank("en"), ValueSwapper(1.0)
    markups = ["from [Cape Town](origin), [2](seats) seats", "[three](seats) from [Oslo](origin)"]
    examples = [make_example(nlp, markup) for markup in markups] * 40
    golds = [swapped.reference for example in examples for swapped in swapper(nlp, example)]
    assert {(span.label_, span.text) for gold in golds for span in gold.spans["slots"]} == {
        ("origin", "Cape Town"),
        ("origin", "Oslo"),
        ("seats", "2"),
        ("seats", "three"),
    }
    assert {"from Oslo, three seats", "2 from Cape Town"} <= {gold.text for gold in golds}


@pytest.mark.parametrize(("start", "end"), [(0, 1), (1, 3)], ids=["misaligned", "overlapping"])
def test_every_wrong_prediction_counts(start, end):
    vocab = spacy.blank("en").vocab
    gold, predicted = (
        Doc(vocab, ["7pm", "Oslo"]),
        Doc(vocab, ["7", "pm", "Oslo"], [False, True, True]),
    )
    gold.spans["slots"] = [Span(gold, 1, 2, "city")]
    predicted.spans["slots"] = [Span(predicted, start, end, "time"), Span(predicted, 2, 3, "city")]
    scores = score_examples([Example(predicted, gold)])
    assert (scores["slots_p"], scores["slots_r"]) == pytest.approx((0.5, 1))
    assert scores["slots_per_type"]["time"]["p"] == 0 and scores["sentence_acc"] == 0


def test_spacys_own_commands(make_nlp, make_data, tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nlp = make_nlp()
    nlp.to_disk("saved")
    DocBin(docs=[example.reference for example in make_data(nlp)]).to_disk("data.spacy")
    expected = nlp.evaluate(make_data(nlp))["slots_per_type"]
    assert evaluate("saved", Path("data.spacy"))["slots_per_type"] == expected

    paths = {"paths.train": "data.spacy", "paths.dev": "data.spacy"}
    debug_config(CONFIGS / "finetune.cfg", overrides=paths)
    config = spacy.util.load_config(CONFIGS / "finetune.cfg")
    config["components"]["ecrf"] = {"source": "saved"}
    config.to_disk("sourced.cfg")
    train("sourced.cfg", "out", overrides=paths | {"training.max_steps": 8})
    assert spacy.load("out/model-last").get_pipe("ecrf").schema == nlp.get_pipe("ecrf").schema

    package(Path("saved"), tmp_path, name="toy", version="1.0", create_sdist=False)
    (folder,) = tmp_path.glob("en_toy-1.0/en_toy/en_toy-1.0")
    assert found(spacy.load(folder)("fly from Oslo")) == found(nlp("fly from Oslo"))
    assert "spacy_ecrf" in str(srsly.read_json("en_toy-1.0/meta.json")["requirements"])


def test_a_component_that_was_not_initialised_reports_too(make_nlp, make_example, caplog):
    nlp = make_nlp(intents=INTENTS)
    examples = [make_example(nlp, "[Oslo](origin) [Leeds](town)", {"Fly": 1, "sit": 0})]
    with caplog.at_level(logging.WARNING, "spacy"):
        nlp.update(examples)
        nlp.update(examples)
    assert caplog.text.count("'town' (1)") == caplog.text.count("'Fly' (1)") == 1


def test_a_slot_is_taught_once_it_has_data(make_nlp, make_example):
    nlp = make_nlp()
    first, later = (make_example(nlp, f"[Oslo]({slot})") for slot in ("origin", "seats"))
    nlp.initialize(lambda: [first])
    maker = nlp.get_pipe("ecrf").lesson_maker()
    assert [maker([example])[0].annotated for example in (first, later)] == [[0], [0, 2]]


def test_docs_for_ner_alone_do_not_stop_training(make_nlp, make_data):
    nlp = make_nlp()
    for_ner = Example.from_dict(nlp.make_doc("Oslo"), {"entities": [(0, 4, "GPE")]})
    nlp.initialize(lambda: [for_ner, *make_data(nlp)])
    assert nlp.update([for_ner])["ecrf"] > 0


def test_rehearsal_teaches_intents_that_the_data_lacks(make_nlp, make_example, tiny_model):
    gradients = []
    for rehearse in (False, True):
        random.seed(0)
        nlp = make_nlp(model={"name": str(tiny_model), "rehearse": rehearse})
        for _ in range(10):
            nlp.get_pipe("ecrf").update([make_example(nlp, "from [Oslo](origin)")])
        gradients.append(holder_of(nlp.get_pipe("ecrf").model).network.head.intent_terms.grad)
    assert not gradients[0].any() and gradients[1].all()


def test_anchored_weights_lie_between_the_start_and_the_average(make_nlp, make_data, tiny_model):
    nlp = make_nlp(model={"name": str(tiny_model), "rehearse": False, "anchor": 0.25})
    model, optimizer = nlp.get_pipe("ecrf").model, Adam(0.02, use_averages=True)
    weight = holder_of(model).require_network().head.kinds
    start = weight.detach().clone()
    for _ in range(3):
        nlp.update(make_data(nlp), sgd=optimizer)
    average = torch.tensor(optimizer.averages[model.shims[0].id, "network.head.kinds"])
    with nlp.use_params(optimizer.averages):
        assert torch.allclose(weight, 0.5 * start + 0.5 * average, atol=1e-6)


def test_the_lower_layers_wait_for_the_gentle_steps(make_nlp, make_data, tiny_model):
    nlp = make_nlp(model={"name": str(tiny_model), "rehearse": False, "gentle_steps": 2})
    layers = holder_of(nlp.get_pipe("ecrf").model).require_network().encoder.layers
    weights, optimizer, moved = [layer.qkv.up for layer in layers], Adam(0.02), []
    for _ in range(3):
        nlp.update(make_data(nlp), sgd=optimizer)
        moved.append([bool(weight.any()) for weight in weights])
    assert moved == [[False, True], [False, True], [True, True]]
