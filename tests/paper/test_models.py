import itertools

import numpy as np
import pytest
import srsly
import torch
from conftest import CITIES, TRAVEL, found

from spacy_ecrf.decoding.prepared import PreparedSchema, Reading
from spacy_ecrf.matching import Text
from spacy_ecrf.nn.batch import Lesson
from spacy_ecrf.nn.bilstm import new_bilstm
from spacy_ecrf.paper.glove import train_glove
from spacy_ecrf.paper.plain_crf import PlainCRF, PlainShape
from spacy_ecrf.paper.rescoring import Choice, fit_rescorer
from spacy_ecrf.reports.drawing import drawing
from spacy_ecrf.schema import Schema

TEXTS = [f"fly from {a} to {b}".lower().split() for a, b in itertools.permutations(CITIES, 2)]


@torch.no_grad()
def test_the_likelihood_is_equation_5_over_iob_sequences():
    torch.manual_seed(0)
    encoder, splitter = new_bilstm(["to", "oslo", "now", "city", "of", "arrival", "seats"], 4, 6)
    network = PlainCRF(encoder, splitter.without_frame(), PlainShape(5, 3)).eval()
    head, schema, words = network.head, Schema.parse(TRAVEL[1:]), ["to", "oslo", "now"]
    head.edges.normal_()

    def vectors(text):
        return encoder.words(torch.tensor(sum(network.splitter.split(text), ())))

    described = [encoder.widen(vectors(s.description.split()).mean(0)) for s in schema.slots]
    inputs = [(torch.zeros(6), 2), *itertools.product(described, (0, 1))]
    tags = torch.stack([head.embed(torch.cat([mean, head.iob[iob]])) for mean, iob in inputs])
    nodes, edges = encoder.lstm(vectors(words))[0] @ tags.T, tags @ head.edges @ tags.T / 6
    scores = {}
    for path in itertools.product(range(5), repeat=3):
        steps = list(itertools.pairwise((0, *path, 0)))
        if all(after in (0, 1, 3) or before in (after - 1, after) for before, after in steps):
            scores[path] = nodes[range(3), path].sum() + sum(edges[step] for step in steps)
    expected = torch.stack(list(scores.values())).logsumexp(0) - scores[0, 1, 2]
    loss = network.losses([Lesson(Text(words, [" "] * 3), schema, [(1, 3, 0)])])
    assert loss.item() == pytest.approx(expected.item(), abs=1e-4)


def test_glove_puts_words_with_like_contexts_together():
    counts = [[number, "seats", "please"] for number in ("two", "six")] * 6
    vectors = {word: np.array(v) for word, v in train_glove(TEXTS + counts, 8, 0).items()}
    distances = {word: np.linalg.norm(vector - vectors["oslo"]) for word, vector in vectors.items()}
    assert max(distances[city.lower()] for city in CITIES) < min(distances["two"], distances["six"])


@pytest.mark.parametrize("model", ["ecrf", "ct", "bt"])
def test_each_model_trains_saves_and_draws(run_training, tmp_path, model):
    srsly.write_json(tmp_path / "glove.json", train_glove(TEXTS, 8, 0))
    settings = {"paths.glove": str(tmp_path / "glove.json"), "training.optimizer.learn_rate": 0.03}
    nlp = run_training(f"paper/{model}.cfg", intents=[], **settings)
    doc = nlp("fly from Oslo to Leeds")
    assert [span[:3] for span in found(doc)] == [(9, 13, "origin"), (17, 22, "destination")]
    assert "B-destination" in drawing(nlp.get_pipe("ecrf"), doc, as_page=False)


def test_the_rescorer_learns_that_a_slot_is_seldom_filled_twice_even_an_unseen_one():
    def choice(seed):
        schema = PreparedSchema.without_edges(Schema.parse(["a", "b"]), np.zeros(0))
        tags = np.random.default_rng(seed).normal(size=(2, 4, 16)).astype(np.float32)
        schema.slots = schema.slots._replace(tags=tags)
        twice, once = [(0, 1, 0), (2, 3, 0)], [(0, 1, 0), (2, 3, 1)]
        return Choice(schema, [Reading(0.6, None, twice), Reading(0.3, None, once)], set(once))

    rescorer = fit_rescorer(list(map(choice, range(200))), 0, 8, 60, 0.02)
    unseen = list(map(choice, range(200, 220)))
    assert [set(reading.spans) for reading in rescorer.best(unseen)] == [c.gold for c in unseen]
