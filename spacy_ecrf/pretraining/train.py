"""Pretrain an adapter and a head. Resumes from its last checkpoint. Needs no spaCy."""

import argparse
import json
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from ..files import replacing
from ..nn.batch import collate, split_lessons, to_device
from ..nn.head import HeadShape
from ..nn.network import imitation_loss, negative_log_likelihood
from ..nn.pieces import Splitter
from ..nn.storage import load_model, new_network, save_model, trained_state
from ..nn.transformer import AdaptedLinear
from .dataset import PreparedDomain, read_prepared
from .fresh_encoder import freeze_below, prune, scale_adapters, standardize
from .int8_products import use_int8_products
from .muon import Muon
from .sampler import Mix, Sampler
from .validate import Validation

# The log has the mean loss of this many steps.
_LOGGED_STEPS = 50


@dataclass
class Recipe:
    base: str
    rank: int
    steps: int
    framed: bool = True
    # Prune each layer's feed-forward part to this many hidden units.
    hidden_units: int | None = None
    frozen_layers: int = 0
    # Quicker on a processor with VNNI, and far slower on one without.
    int8_products: bool = False
    episodes_per_step: int = 40
    learning_rate: float = 1e-3
    adapter_rate: float = 2e-3
    weight_decay: float = 0.05
    dropout: float = 0.1
    # The paper's warm-up: edges are masked for this many steps.
    steps_without_edges: int = 100
    # The shipped weights are a moving average over about this share of the run.
    averaged_share: float = 0.2
    validate_every: int = 500
    validation_scale: float = 1.0
    # A model folder to learn from, and how far it outweighs the labels.
    teacher: str | None = None
    teacher_share: float = 0.6
    teacher_temperature: float = 2.0
    # A model folder to carry on from, made with the same base and sizes.
    start_from: str | None = None
    # Use only this many written domains, to measure what more of them are worth.
    written_domains: int | None = None
    workers: int = 1
    seed: int = 0
    head: dict[str, Any] = field(default_factory=dict)
    mix: dict[str, Any] = field(default_factory=dict)


class Batches(Dataset):
    """Each step's batch depends only on the seed and the step, so a run can resume."""

    def __init__(self, sampler: Sampler, recipe: Recipe, splitters: list[Splitter]) -> None:
        self.sampler, self.recipe, self.splitters = sampler, recipe, splitters

    def __getitem__(self, step: int) -> tuple:
        rng = Random(f"{self.recipe.seed} {step}")
        episodes = (self.sampler.episode(rng) for _ in range(self.recipe.episodes_per_step))
        lessons = [lesson for episode in episodes for lesson in episode]
        return collate(lessons), *(split_lessons(lessons, s) for s in self.splitters)


class Trainer:
    def __init__(self, recipe: Recipe, train: list[PreparedDomain], output: Path) -> None:
        torch.manual_seed(recipe.seed)
        self.recipe, self.output = recipe, output
        device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        if recipe.start_from:
            self.network = load_model(recipe.start_from).to(device)
        else:
            head = HeadShape(**recipe.head)
            self.network = new_network(recipe.base, recipe.rank, head).to(device)
        self.teacher = load_model(recipe.teacher).to(device) if recipe.teacher else None
        if not recipe.framed:
            self.network.splitter = self.network.splitter.without_frame()
        written = [domain for domain in train if domain.corpus == "written"]
        Random(0).shuffle(written)
        domains = [d for d in train if d.corpus != "written"] + written[: recipe.written_domains]
        splitters = [network.splitter for network in (self.network, self.teacher) if network]
        self.batches = Batches(Sampler(domains, Mix(**recipe.mix)), recipe, splitters)
        if not recipe.start_from:
            sample = to_device(self.batches[-1][1], device)
            if recipe.hidden_units:
                prune(self.network, sample, recipe.hidden_units)
            standardize(self.network, sample)
            scale_adapters(self.network)
        if recipe.frozen_layers:
            freeze_below(self.network, recipe.frozen_layers)
        if recipe.int8_products:
            for network in filter(None, (self.network, self.teacher)):
                use_int8_products(network)
        self.network.set_dropout(recipe.dropout)
        self.weights = trained_state(self.network)
        self.average = {name: weight.clone() for name, weight in self.weights.items()}
        self.parameters = [p for p in self.network.parameters() if p.requires_grad]
        adapters = [
            matrix
            for module in self.network.modules()
            if isinstance(module, AdaptedLinear)
            for matrix in (module.down, module.up)
        ]
        others = [p for p in self.parameters if not any(p is matrix for matrix in adapters)]
        groups: list[dict[str, Any]] = [
            {"params": [p for p in others if p.dim() > 1]},
            {"params": [p for p in others if p.dim() == 1], "weight_decay": 0.0},
        ]
        adam = torch.optim.AdamW(
            groups, betas=(0.9, 0.98), weight_decay=recipe.weight_decay, fused=True
        )
        muon = Muon(adapters, recipe.weight_decay)
        self.optimizers = {adam: recipe.learning_rate, muon: recipe.adapter_rate}
        self.step = 0
        if (output / "checkpoint.pt").exists():
            saved = torch.load(output / "checkpoint.pt", device, weights_only=True)
            self.step, self.average = saved["step"], saved["average"]
            self.network.load_state_dict(saved["weights"], strict=False)
            for optimizer, state in zip(self.optimizers, saved["optimizers"]):
                optimizer.load_state_dict(state)

    def run(self, dev: list[PreparedDomain]) -> None:
        recipe = self.recipe
        steps = range(self.step, recipe.steps)
        loader = DataLoader(self.batches, None, sampler=steps, num_workers=recipe.workers)
        validation = Validation(dev, self.network.splitter, recipe.validation_scale)
        losses = []
        for batch in tqdm(loader, "steps", recipe.steps, initial=self.step, mininterval=2):
            losses.append(self._learn(*(to_device(part, self.network.device) for part in batch)))
            if self.step % recipe.validate_every == 0 or self.step == recipe.steps:
                self._checkpoint(validation, torch.stack(losses[-_LOGGED_STEPS:]).mean().item())

    def _learn(self, batch: Any, pieces: Any, teacher_pieces: Any = None) -> torch.Tensor:
        recipe = self.recipe
        scores = self.network.train()(pieces, batch, self.step >= recipe.steps_without_edges)
        loss = negative_log_likelihood(scores, batch).mean()
        if self.teacher:
            with torch.no_grad():
                taught = self.teacher(teacher_pieces, batch)
            imitation = imitation_loss(scores, taught, batch, recipe.teacher_temperature)
            loss = torch.lerp(loss, imitation / len(batch.gold), recipe.teacher_share)
        self.step += 1
        done = self.step / recipe.steps
        self.network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.parameters, 1.0)
        for optimizer, peak in self.optimizers.items():
            for group in optimizer.param_groups:
                group["lr"] = peak * min(done * 20, 1.0, 1.7 - 1.6 * done)
            optimizer.step()
        rate = min(1.0, 2 / (recipe.averaged_share * self.step))
        torch._foreach_lerp_(list(self.average.values()), list(self.weights.values()), rate)
        return loss.detach()

    def _checkpoint(self, validation: Validation, loss: float) -> None:
        current = {name: weight.clone() for name, weight in self.weights.items()}
        self.network.load_state_dict(self.average, strict=False)
        line = json.dumps({"step": self.step, "loss": round(loss, 3), **validation(self.network)})
        save_model(self.network, self.output / "model", self.recipe.base)
        self.network.load_state_dict(current, strict=False)
        state = {"step": self.step, "weights": current, "average": self.average}
        with replacing(self.output / "checkpoint.pt") as temporary:
            torch.save(state | {"optimizers": [o.state_dict() for o in self.optimizers]}, temporary)
        tqdm.write(line)
        with (self.output / "log.jsonl").open("a", encoding="utf-8") as log:
            print(line, file=log)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", type=Path, help="a TOML file")
    parser.add_argument("data", type=Path, help="the folder that `prepare` wrote")
    parser.add_argument("output", type=Path)
    parser.add_argument("settings", nargs="*", help="overrides in TOML, such as steps=100")
    arguments = parser.parse_args()
    settings = tomllib.loads(arguments.recipe.read_text("utf-8"))
    recipe = Recipe(**settings | tomllib.loads("\n".join(arguments.settings)))
    torch.set_float32_matmul_precision("high")
    train, dev = (read_prepared(arguments.data / f"{split}.json.xz") for split in ("train", "dev"))
    Trainer(recipe, train, arguments.output).run(dev)


if __name__ == "__main__":
    main()
