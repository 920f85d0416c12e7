import pickle

import numpy as np
import pytest
import spacy
import torch
from conftest import TRAVEL, found
from typer.testing import CliRunner

from spacy_ecrf.capsule.network import Routed
from spacy_ecrf.cli import app

TEXTS = ["fly from Oslo to Leeds", "two seats", "", "fly from Porto to Paris\n" * 12]


@pytest.mark.parametrize("is_pulled", [False, True])
@pytest.mark.parametrize("iterations", [2, 3])
def test_routing_against_the_algorithm_in_loops(iterations, is_pulled):
    rng = np.random.default_rng(0)
    votes, pull, n_words = rng.normal(size=(3, 5, 4)), rng.normal(size=4) * is_pulled, 4
    logits = np.zeros((n_words, 3))
    for _ in range(iterations):
        shares = np.exp(logits) / np.exp(logits).sum(1, keepdims=True)
        capsules = []
        for k in range(3):
            total = sum(shares[t, k] * votes[k, t] for t in range(n_words))
            capsules.append(total * np.linalg.norm(total) / (1 + total @ total))
            logits[:, k] += [votes[k, t] @ capsules[k] + votes[k, t] @ pull for t in range(n_words)]
    mask = torch.arange(5)[None] < n_words
    by_word = torch.tensor(votes).permute(1, 2, 0)[None]
    routed = Routed(by_word / 2, 2.0, mask, iterations)
    agreements = routed.agree(torch.tensor(pull)[:, None])
    assert np.allclose(agreements[-1][0, :n_words].exp(), shares)
    assert is_pulled or np.allclose(routed.capsules[0], capsules)


@pytest.mark.parametrize("config", ["capsule_nlu.cfg", "capsule_nlu_pretrained.cfg"])
def test_from_training_to_explanation(run_training, tiny_model, tmp_path, config):
    encoder = {"components.capsule_nlu.model.encoder": str(tiny_model)}
    nlp = run_training(config, **encoder if "pretrained" in config else {})
    docs = list(nlp.pipe(TEXTS))
    assert [span[:3] for span in found(docs[0])] == [(9, 13, "origin"), (17, 22, "destination")]
    assert [doc._.intent for doc in docs] == ["fly", "sit", None, "fly"]
    assert len(found(docs[3])) == 24
    copy = pickle.loads(pickle.dumps(nlp))
    assert [found(copy(text)) for text in TEXTS] == list(map(found, docs))

    # The schema's constraints still bind, and only what was learned can be asked for.
    doc = nlp.make_doc(TEXTS[0])
    doc._.slot_schema = [
        TRAVEL[0] | {"values": ["Oslo"]},
        TRAVEL[1] | {"values": ["Rome"]},
    ]
    assert [span[:3] for span in found(nlp(doc))] == [(9, 13, "origin")]
    nlp.get_pipe("capsule_nlu").add_slot("day")
    with pytest.raises(ValueError, match="did not learn the slot 'day'"):
        nlp(TEXTS[0])

    options = ["--pipeline", tmp_path / "out/model-best", "--output", tmp_path / "routes.html"]
    assert CliRunner().invoke(app, ["explain", "fly <b> Oslo", *map(str, options)]).exit_code == 0
    page = (tmp_path / "routes.html").read_text("utf-8")
    assert all(f'id="{x}-{n}"' in page for x in ("slots", "intents", "rerouted") for n in (1, 2))
    assert "<b>" not in page


def test_it_must_be_trained_first():
    nlp = spacy.blank("en")
    nlp.add_pipe("capsule_nlu", config={"slots": TRAVEL})
    with pytest.raises(ValueError, match="no pretrained weights"):
        nlp("two seats")
