from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
import torch

from spacy_ecrf.nn.storage import load_model, save_model, trained_state
from spacy_ecrf.nn.transformer import AdaptedLinear
from spacy_ecrf.pretraining.finish import finish
from spacy_ecrf.pretraining.int8_products import use_int8_products
from spacy_ecrf.pretraining.muon import orthogonalize
from spacy_ecrf.pretraining.prepare import Preparer
from spacy_ecrf.pretraining.sampler import Mix, Sampler
from spacy_ecrf.pretraining.train import Recipe, Trainer
from spacy_ecrf.pretraining.written.domains import read_domains
from spacy_ecrf.pretraining.written.generate import generate
from spacy_ecrf.pretraining.written.sources import Sources

ASSETS = Path(__file__).parents[2] / "assets"
SOURCES = Sources(ASSETS / "written/lists.txt")


@pytest.fixture(scope="module")
def domains():
    written = Preparer(Path("unused"), ASSETS).written()
    return [replace(next(written), clear_intents=True) for _ in range(6)]


def test_the_written_corpus_is_valid_and_broad():
    files = sorted(ASSETS.glob("written/*/*.txt"))
    everything = [domain for path in files for domain in read_domains(path, SOURCES)]
    assert len({domain.name for domain in everything}) == len(everything) >= 400
    assert sum(len(domain.slots) for domain in everything) >= 2500
    for domain in everything:
        for utterance in generate(domain, SOURCES, 10, Random(0)):
            for start, end, _ in utterance.mentions:
                assert utterance.text[start:end] == utterance.text[start:end].strip() != ""


def test_faults_in_a_domain_are_listed(tmp_path):
    lines = ["domain d", "slot a: x | y | z", "= @nowhere", "none", "- {a} {b}", "- (one|two"]
    (tmp_path / "d.txt").write_text("\n".join(lines))
    with pytest.raises(ValueError, match=r"(?s)d\.txt:6: missing.*unknown slot b.*@nowhere"):
        read_domains(tmp_path / "d.txt", SOURCES)


def test_episodes_keep_each_span_under_its_own_description(domains):
    sampler, rng = Sampler(domains, Mix(contrasts=0.3)), Random(0)
    values = {}
    for pool in sampler.pools:
        for slot, descriptions in pool.domain.slots.items():
            for description in descriptions:
                values.setdefault(description, set()).update(pool.values[slot])
    lessons = [lesson for _ in range(100) for lesson in sampler.episode(rng)]
    assert any(slot.examples for lesson in lessons for slot in lesson.schema.slots)
    for lesson in lessons:
        for start, end, index in lesson.spans:
            slot = lesson.schema.slots[index]
            listed = {entry.value.lower() for entry in slot.values}
            text = lesson.text.slice(start, end)
            assert text.lower() in listed or text in values[slot.description]


def test_a_resumed_run_ends_where_an_unbroken_one_does(tiny_base, tiny_model, domains, tmp_path):
    sizes = {"steps": 6, "validate_every": 3, "episodes_per_step": 2, "validation_scale": 0.1}
    sizes |= {"hidden_units": 48, "framed": False}
    recipe = Recipe(str(tiny_base), 4, dropout=0, workers=0, teacher=str(tiny_model), **sizes)
    Trainer(recipe, domains[1:], tmp_path / "unbroken").run(domains[:1])

    class Interrupted(Trainer):
        def _learn(self, *batch):
            if self.step == 4:
                raise KeyboardInterrupt
            return super()._learn(*batch)

    with pytest.raises(KeyboardInterrupt):
        Interrupted(recipe, domains[1:], tmp_path / "resumed").run(domains[:1])
    resumed = Trainer(recipe, domains[1:], tmp_path / "resumed")
    assert resumed.step == 3
    resumed.run(domains[:1])
    one, other = (load_model(str(tmp_path / name / "model")) for name in ("unbroken", "resumed"))
    torch.testing.assert_close(trained_state(one), trained_state(other))
    assert one.encoder.stack.layers[0].qkv.up.abs().sum() > 0


def test_finishing_changes_only_what_calibration_sets(tiny_model, domains, tmp_path):
    finish(tiny_model, domains, tmp_path, n_batches=1)
    before, after = (trained_state(load_model(str(folder))) for folder in (tiny_model, tmp_path))
    changed = {name for name in before if not torch.equal(before[name], after[name])}
    assert {"head.intent_terms"} == changed - {"head.log_scales", "head.temperature"}


def test_a_later_stage_splits_words_as_its_starting_model_does(
    tiny_model, tiny_base, domains, tmp_path
):
    start = load_model(str(tiny_model))
    start.splitter = start.splitter.without_frame()
    save_model(start, tmp_path / "start", str(tiny_base))
    recipe = Recipe(str(tiny_base), 4, 1, start_from=str(tmp_path / "start"), episodes_per_step=1)
    _, pieces = Trainer(recipe, domains, tmp_path / "out").batches[0]
    assert load_model(str(tiny_model)).splitter.prefix[0] not in pieces.ids


@pytest.mark.parametrize("shape", [(3, 8, 40), (3, 40, 8)])
def test_muon_points_where_the_singular_vectors_do(shape):
    matrices = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    inner = left.mT @ orthogonalize(matrices) @ right.mT
    torch.testing.assert_close(inner, inner * torch.eye(8), atol=1e-3, rtol=0)
    assert ((inner.diagonal(0, 1, 2) - 1).abs() < 0.35).all()


def test_int8_products_and_their_gradients_are_close_to_float32():
    torch.manual_seed(0)
    layer, inputs = AdaptedLinear(64, 96, 4), torch.randn(3, 7, 64, requires_grad=True)
    for weight in layer.parameters():
        weight.data.normal_()
    # Rows differ in size, and padding gets no gradient at all.
    layer.weight.data *= torch.logspace(-1, 1, 96)[:, None]
    outer = torch.randn(3, 7, 96) * torch.arange(7)[:, None]

    def results():
        outputs = layer(inputs)
        trained = inputs, layer.bias, layer.down, layer.up
        return outputs, *torch.autograd.grad(outputs, trained, outer)

    exact = results()
    use_int8_products(layer)
    errors = [(ours - theirs).norm() / theirs.norm() for ours, theirs in zip(results(), exact)]
    assert 1e-4 < max(errors) < 0.02
