"""Train a CRVAE on named pairs, save it, and draw new pairs from it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple, Self

import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..limits import MAX_ENTITIES
from ..nn import storage
from ..pipeline.sources import Source
from ..schema import normalize
from .entities import embed, partner_vectors, whitening
from .triples import Triple
from .vae import CRVAE, Settings

FILES = MANIFEST, WEIGHTS, ENCODER = "pairs.json", "pairs.safetensors", "encoder.safetensors"
_LEAST_DRAWS = 5_000
# The very nearest entities mostly repeat a training pair, so a draw is shared among several.
_NEIGHBOURS = 12
_SHARPNESS = 2.0
_CELLS_PER_CALL = 4_000_000


class Candidate(NamedTuple):
    head: str
    relation: str
    tail: str
    # This pair's share of all that was drawn.
    score: float


class PairGenerator(nn.Module):
    centre: Tensor
    projection: Tensor
    vectors: Tensor
    triples: Tensor

    def __init__(
        self, settings: Settings, entities: list[str], relations: list[str], encoder: bytes
    ) -> None:
        """`encoder` is kept so that later candidates are embedded as the entities were."""
        super().__init__()
        self.settings, self.entities, self.relations = settings, entities, relations
        self.encoder, self.vae = encoder, CRVAE(settings, len(relations))

    @classmethod
    def learn(cls, triples: Sequence[Triple], settings: Settings) -> Self:
        entities = {n: i for i, n in enumerate(dict.fromkeys(x for t in triples for x in t[::2]))}
        relations = {n: i for i, n in enumerate(dict.fromkeys(t.relation for t in triples))}
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(settings.seed)
            network = storage.load_model(settings.encoder)
            self = cls(settings, list(entities), list(relations), storage.network_to_bytes(network))
            raw = embed(self.entities, network, settings.contextual)
            self.centre, self.projection = whitening(raw, settings.entity_width)
            self.triples = torch.tensor(
                [(entities[h], relations[r], entities[t]) for h, r, t in triples]
            )
            named = self._whitened(raw)
            self.vectors = self._mixed(named, partner_vectors(named, self.triples[:, ::2]))
            self.vae.fit(self.vectors, self.triples)
        return self

    def _whitened(self, raw: Tensor) -> Tensor:
        return F.normalize((raw - self.centre) @ self.projection)

    def _mixed(self, named: Tensor, partners: Tensor) -> Tensor:
        """Of one length, so that the nearest by cosine is also the nearest by squared error."""
        return F.normalize(named + self.settings.partner_weight * partners) * named.shape[1] ** 0.5

    def _rows_per_call(self) -> int:
        return min(2048, _CELLS_PER_CALL // len(self.vectors) + 1)

    def add_entities(self, names: Sequence[str]) -> None:
        known = set(map(normalize, self.entities))
        new = {normalize(name): " ".join(name.split()) for name in reversed(names)}
        if added := [name for form, name in new.items() if form and form not in known]:
            if len(self.entities) + len(added) > MAX_ENTITIES:
                raise ValueError(
                    f"The candidates take it past {MAX_ENTITIES:,} entities, the limit."
                )
            network = storage.network_from_bytes(self.encoder, Source().rebuild)
            raw = embed(added, network, self.settings.contextual)
            named = self._whitened(raw)
            # With no partners of its own, a new entity borrows from the one that it is most like.
            parts = named.split(self._rows_per_call())
            nearest = torch.cat([(part @ self.vectors.T).argmax(1) for part in parts])
            borrowed = F.normalize(self.vectors[nearest])
            self.vectors = torch.cat([self.vectors, self._mixed(named, borrowed)])
            self.entities = self.entities + added

    @torch.no_grad()
    def draw(self, relation: str, n_draws: int, seed: int = 0) -> Iterator[tuple[Tensor, Tensor]]:
        """Batches of the entities nearest to each head and tail, and their shares of the draw.

        Both are [draws, 2, neighbours], nearest first. Codes are drawn by the prior's density.
        """
        generator = torch.Generator().manual_seed(seed)
        codes = torch.randn(n_draws, self.settings.latent_width, generator=generator)
        index, (n_entities, width) = self._index(relation), self.vectors.shape
        for part in codes.split(self._rows_per_call()):
            decoded = self.vae.decode(part, torch.full((len(part),), index))
            likeness, nearest = (decoded @ self.vectors.T).topk(min(_NEIGHBOURS, n_entities))
            yield nearest, (likeness * _SHARPNESS / width**0.5).softmax(-1)

    def generate(self, relation: str, count: int, seed: int = 0) -> list[Candidate]:
        """Up to `count` distinct pairs that training did not have in either order, best first."""
        index, n_draws, size = self._index(relation), max(_LEAST_DRAWS, count), len(self.vectors)
        parts = []
        for nearest, shares in self.draw(relation, n_draws, seed):
            pairs = nearest[:, 0, :, None] * size + nearest[:, 1, None]
            parts.append(_totals(pairs, shares[:, 0, :, None] * shares[:, 1, None] / n_draws))
        pairs, scores = _totals(*map(torch.cat, zip(*parts)))
        known = set(map(frozenset, self.triples[self.triples[:, 1] == index, ::2].tolist()))
        # Each pair that is passed over is known, an entity with itself, or the other order.
        best = scores.topk(min(len(scores), 2 * (count + len(known)) + size))
        found: list[Candidate] = []
        for pair, score in zip(pairs[best.indices].tolist(), best.values.tolist()):
            head, tail = divmod(pair, size)
            if len(found) < count and head != tail and frozenset((head, tail)) not in known:
                known.add(frozenset((head, tail)))
                names = self.entities[head], self.relations[index], self.entities[tail]
                found.append(Candidate(*names, score))
        return found

    def _index(self, relation: str) -> int:
        forms = list(map(normalize, self.relations))
        if normalize(relation) not in forms:
            choices = ", ".join(self.relations[:50])
            raise ValueError(f"There is no relation {relation!r}. Choose from: {choices}.")
        return forms.index(normalize(relation))

    def to_disk(self, folder: Path) -> None:
        folder.mkdir()
        manifest = {"format": storage.FORMAT_VERSION, "settings": asdict(self.settings)}
        manifest |= {"entities": self.entities, "relations": self.relations}
        tables = {
            name: getattr(self, name) for name in ("centre", "projection", "vectors", "triples")
        }
        tensors = {name: x.contiguous() for name, x in (self.state_dict() | tables).items()}
        (folder / MANIFEST).write_text(json.dumps(manifest), "utf-8")
        (folder / WEIGHTS).write_bytes(safetensors.torch.save(tensors))
        (folder / ENCODER).write_bytes(self.encoder)

    @classmethod
    def from_disk(cls, folder: Path) -> Self:
        if not (folder / MANIFEST).is_file():
            raise ValueError(f"{folder} has no {MANIFEST}. Make it with `pairs train`.")
        manifest = storage.read_manifest((folder / MANIFEST).read_bytes(), folder / MANIFEST)
        names = manifest["entities"], manifest["relations"]
        self = cls(Settings(**manifest["settings"]), *names, (folder / ENCODER).read_bytes())
        tensors = storage.read_tensors((folder / WEIGHTS).read_bytes(), folder / WEIGHTS)
        self.load_state_dict({name: tensors.pop(name) for name in self.state_dict()})
        for name, table in tensors.items():
            setattr(self, name, table)
        return self


def _totals(keys: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
    distinct, places = keys.flatten().unique(return_inverse=True)
    return distinct, places.bincount(weights.flatten())
