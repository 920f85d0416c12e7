import itertools
import json

import pytest
import spacy
import torch
from spacy.tokens import DocBin
from typer.testing import CliRunner

from spacy_ecrf.cli import app
from spacy_ecrf.pairs.entities import partner_vectors
from spacy_ecrf.pairs.generator import PairGenerator
from spacy_ecrf.pairs.triples import Triple, read_triples
from spacy_ecrf.pairs.vae import CRVAE, Settings

# Under each relation, every head of a group goes with every tail of that group.
GROUPS = {"in": [("oslo", "city"), ("leeds", "seats")], "near": [("porto", "two")]}
ALL = [
    (f"{head} {head} {a}", relation, f"{tail} {tail} {b}")
    for relation, groups in GROUPS.items()
    for head, tail in groups
    for a, b in itertools.product("abcde", repeat=2)
]
LEFT_OUT = set(ALL[::7])


def run(*arguments):
    return CliRunner().invoke(app, ["pairs", *map(str, arguments)])


@pytest.fixture(scope="module")
def model(tiny_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pairs")
    rows = [("head", "relation", "tail"), *(row for row in ALL if row not in LEFT_OUT)]
    (folder / "pairs.csv").write_text("\n".join(map(",".join, rows)))
    sizes = "entity_width = 16\nhidden_width = 48\nlatent_width = 6\nlearning_rate = 0.01"
    sizes += "\ncontextual = false\nepochs = 1000"
    (folder / "small.toml").write_text(f"encoder = {json.dumps(str(tiny_model))}\n{sizes}")
    result = run("train", folder / "pairs.csv", folder / "model", "--config", folder / "small.toml")
    assert result.exit_code == 0, result.output
    return folder / "model"


def generate(model, *options):
    result = run("generate", model, "--relation", "in", *options)
    assert "candidates to review, not facts" in result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_new_pairs_are_ranked_distinct_and_follow_the_pattern(model):
    found = generate(model, "--count", 30)
    triples = [(pair["head"], pair["relation"], pair["tail"]) for pair in found]
    assert len(set(triples)) == len(triples) and not set(triples) & (set(ALL) - LEFT_OUT)
    assert [pair["score"] for pair in found] == sorted((p["score"] for p in found), reverse=True)
    assert len(LEFT_OUT.intersection(triples[:8])) >= 6
    assert generate(model, "--count", 30) == found


def test_added_candidates_are_embedded_as_the_entities_were_and_can_be_chosen(model):
    generator = PairGenerator.from_disk(model)
    known = generator.entities
    # With the same pieces as a known entity, in another order, it has the same mean.
    generator.add_entities(["a oslo oslo", "", "OSLO oslo a", "city city z"])
    assert set(generator.entities) - set(known) == {"a oslo oslo", "city city z"}
    found = {x.head for x in generator.generate("in", 30) if x.tail.startswith("city")}
    assert "a oslo oslo" in found


def test_partner_vectors_against_dense_matrices():
    torch.manual_seed(0)
    vectors, pairs = torch.randn(5, 3), torch.tensor([[0, 1], [0, 2], [3, 2], [4, 0]])
    links = torch.zeros(5, 5).index_put(tuple(pairs.T), torch.ones(4))
    links = links + links.T
    links = links / (links.sum(0) * links.sum(1)[:, None]).sqrt()
    expected = torch.nn.functional.normalize((links + 2 * links @ links) @ vectors)
    torch.testing.assert_close(partner_vectors(vectors, pairs), expected)


def test_the_divergence_is_torchs():
    vae = CRVAE(Settings(entity_width=4, hidden_width=8, latent_width=3), 2)
    pairs = torch.randn(5, 2, 4)
    mean, log_variance = vae.posterior(vae.encoder(vae.translate(pairs).flatten(1))).chunk(2, 1)
    normal = torch.distributions.Normal
    expected = torch.distributions.kl_divergence(
        normal(mean, (log_variance / 2).exp()), normal(0, 1)
    )
    assert torch.allclose(vae(pairs, torch.zeros(5).long())[1], expected.sum(1), atol=1e-6)


def test_a_spreadsheet_as_people_save_it(tmp_path):
    content = (
        "My pairs\r\n\r\nTail;HEAD;Relation\r\nThai; pad\xa0thai ;is\r\n;;\r\nthai;Pad Thai;IS\r\n"
    )
    (tmp_path / "pairs.csv").write_bytes(content.encode("utf-8-sig"))
    assert read_triples(tmp_path / "pairs.csv") == [Triple("pad thai", "is", "Thai")]


def test_slot_values_that_occur_together(make_example, tmp_path):
    marked = "[Thai](cuisine) [pad thai](dish) or [curry](dish)", "just [soup](dish)"
    docs = [make_example(spacy.blank("en"), text).reference for text in marked]
    DocBin(docs=docs).to_disk(tmp_path / "data.spacy")
    expected = [Triple("Thai", "cuisine/dish", dish) for dish in ("curry", "pad thai")]
    assert read_triples(tmp_path / "data.spacy") == expected


def test_faults_are_named(model, tmp_path):
    (tmp_path / "gap.csv").write_text("head,relation,tail\na,b,c\na,b,\n")
    for arguments, message in [
        (["train", tmp_path / "gap.csv", tmp_path / "out"], "gap.csv:3: the row has no tail"),
        (["train", model.parent / "pairs.csv", model.parent], "Choose a new folder"),
        (["generate", model, "--relation", "at"], "Choose from: in, near"),
        (["generate", tmp_path, "--relation", "in"], "Make it with `pairs train`"),
    ]:
        result = run(*arguments)
        assert result.exit_code == 1 and message in result.stderr
