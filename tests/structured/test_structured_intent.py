import itertools

import pytest
import spacy
import srsly
import torch
from conftest import CONFIGS
from spacy.cli.train import train
from spacy.tokens import DocBin
from spacy.training import Example
from typer.testing import CliRunner

from spacy_ecrf.cli import app
from spacy_ecrf.structured import losses
from spacy_ecrf.structured.graph import IntentGraph, labels_of
from spacy_ecrf.structured.skip_gram import skip_gram

KNOWN = {"city": ["oslo", "leeds", "porto"], "number": ["two", "7", "9"], "slot": ["a", "b", "c"]}
WANTED = {"arrival": "arrival", "seats": "seats", "intent": "intent"}
GRAPH = {"transitions": [list(pair) for pair in itertools.product(KNOWN, WANTED)]}


def gold_docs(nlp, transitions=GRAPH["transitions"]):
    for source, target in transitions:
        for value in KNOWN[source]:
            doc = nlp.make_doc(f"{WANTED[target]} of {value}")
            doc._.intent_graph = {"transitions": [{"source": source, "target": target}]}
            yield doc


def run_training(folder, config, graph, **overrides):
    docs = gold_docs(spacy.blank("en"), graph["transitions"])
    DocBin(docs=docs, store_user_data=True).to_disk(folder / "data.spacy")
    srsly.write_json(folder / "graph.json", graph)
    paths = {"train": "data.spacy", "dev": "data.spacy", "schema": "graph.json"}
    overrides |= {f"paths.{name}": str(folder / file) for name, file in paths.items()}
    overrides |= {"training.max_steps": 200, "training.optimizer.learn_rate.initial_rate": 0.01}
    train(CONFIGS / config, folder, overrides=overrides | {"training.eval_frequency": 100})
    return spacy.load(folder / "model-last")


@pytest.fixture(scope="module")
def recurrent(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recurrent")
    tagger = spacy.blank("en")
    model = {"@architectures": "spacy.HashEmbedCNN.v2", "width": 16, "depth": 1, "embed_size": 50}
    tagger.add_pipe("tok2vec", config={"model": model})
    tagger.add_pipe("tagger", config={"model": {"tok2vec": model}}).add_label("NN")
    tagger.initialize()
    tagger.to_disk(folder / "tagger")
    tags = {"paths.tagger": str(folder / "tagger")}
    return run_training(folder, "structured_intent.cfg", GRAPH, **tags)


def test_the_graph_has_scores_and_attention_and_survives_a_docbin(recurrent):
    docs = list(recurrent.pipe(["seats  of oslo", "arrival of two", " "]))
    graphs = [doc._.intent_graph for doc in docs]
    assert labels_of(graphs[0]) == ({"city", "seats"}, {("city", "seats")})
    assert labels_of(graphs[1])[1] == {("number", "arrival")}
    assert graphs[2] == {"concepts": [], "transitions": []}
    for concept in graphs[0]["concepts"]:
        assert len(concept["attention"]) == 4 and concept["attention"][1] == 0
        assert sum(concept["attention"]) == pytest.approx(1) and 0.5 < concept["score"] <= 1
    data = DocBin(docs=docs, store_user_data=True).to_bytes()
    assert [
        doc._.intent_graph for doc in DocBin().from_bytes(data).get_docs(recurrent.vocab)
    ] == graphs


def test_missing_tags_and_undeclared_labels_are_errors(recurrent):
    with pytest.raises(ValueError, match="Put a tagger before it"):
        recurrent("seats of oslo", disable=["tagger"])
    gold = recurrent.make_doc("seats of oslo")
    gold._.intent_graph = {"transitions": [["seats", "city"]]}
    with pytest.raises(ValueError, match=r"\('seats', 'city'\), which the intent graph lacks"):
        recurrent.get_pipe("structured_intent").update([Example(recurrent(gold.text), gold)])


def test_explain_draws_the_graph(recurrent, tmp_path):
    options = ["--pipeline", str(recurrent.path), "--output", str(tmp_path / "graph.svg")]
    assert CliRunner().invoke(app, ["explain", "seats of oslo", *options]).exit_code == 0
    assert "<title>seats, city: 9" in (tmp_path / "graph.svg").read_text("utf-8").replace(
        "100", "9"
    )


def test_a_described_transition_works_with_no_data(tiny_model, tmp_path):
    left_out = ["number", "seats"]
    graph = [pair for pair in GRAPH["transitions"] if pair != left_out]
    encoder = {"components.structured_intent.model.encoder": str(tiny_model)}
    nlp = run_training(
        tmp_path, "structured_intent_pretrained.cfg", {"transitions": graph}, **encoder
    )
    nlp.get_pipe("structured_intent").add_transition(*left_out)
    nlp.to_disk(tmp_path / "more")
    nlp = spacy.load(tmp_path / "more", config={"components.structured_intent.threshold": 0})
    texts = (f"{wanted} of {value}" for wanted in WANTED for value in ("two", "oslo", "a"))
    scores = {
        doc.text: edge["score"]
        for doc in nlp.pipe(texts)
        for edge in doc._.intent_graph["transitions"]
        if [edge["source"], edge["target"]] == left_out
    }
    assert max(scores, key=scores.get) == "seats of two"
    long = nlp("seats of two . " * 200)
    assert {len(concept["attention"]) for concept in long._.intent_graph["concepts"]} == {800}


def test_the_ranking_loss_tends_to_the_mean_gap_of_conflicts(monkeypatch):
    monkeypatch.setattr(losses, "_SOFTNESS", 1e-4)
    torch.manual_seed(0)
    direct, transferred, n_gold = torch.rand(4, 6), torch.rand(4, 6), torch.tensor([0, 1, 3, 6])
    for row, loss in enumerate(losses.ranking_loss(direct, transferred, n_gold)):
        order, count = direct[row].argsort(descending=True), n_gold[row]
        pairs = list(itertools.product(order[:count], order[count:]))
        gaps = [max(0, transferred[row, q] - transferred[row, p]) for p, q in pairs]
        assert 1e-4 * loss.item() == pytest.approx(float(sum(gaps)) / max(1, len(pairs)), abs=1e-4)


def test_overriding_the_transitions_keeps_saved_descriptions(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("structured_intent").add_transition("a", "b", a="an ache", b="a balm")
    nlp.to_disk(tmp_path)
    nlp = spacy.load(tmp_path, config={"components.structured_intent.transitions": [["a", "c"]]})
    graph = nlp.get_pipe("structured_intent").graph
    assert [concept.description for concept in graph.concepts] == ["an ache", "c"]
    assert graph.transitions == (("a", "c"),)


def test_the_transfer_matrix_marks_both_ends():
    graph = IntentGraph.parse(
        {"concepts": ["a", "b", "c"], "transitions": [["a", "b"], ["c", "a"]]}
    )
    assert graph.transfer_matrix().tolist() == [[1, 1], [1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ({"concepts": ["symptom"], "transitions": [["symptom", "symptm"]]}, "unknown concept 'sym"),
        ({"transitions": ["a -> b"]}, "is no transition"),
        ({"concepts": ["a", "a"]}, "concept name 'a' is used 2 times"),
    ],
)
def test_a_bad_graph_names_its_fault(graph, message):
    with pytest.raises(ValueError, match=message):
        spacy.blank("en").add_pipe("structured_intent", config=graph)


def test_skip_gram_puts_words_with_like_contexts_together():
    torch.manual_seed(0)
    vectors = skip_gram([[0, 4, 5], [1, 4, 5], [2, 6, 7], [3, 6, 7]], 8, 6)
    likeness = torch.cosine_similarity(vectors[0], vectors[1:4])
    assert likeness[0] > likeness[1:].max()
