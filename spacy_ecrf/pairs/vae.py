"""The conditional relationship variational autoencoder."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from tqdm import tqdm

_BATCH_SIZE = 256


@dataclass(frozen=True)
class Settings:
    # The model whose encoder embeds the entities, by its states or by its word pieces alone.
    encoder: str = "default"
    contextual: bool = True
    # How far an entity's partners outweigh its name; 0 for the name alone.
    partner_weight: float = 3.0
    entity_width: int = 128
    hidden_width: int = 256
    latent_width: int = 16
    # The KL term's weight once it has warmed up.
    beta: float = 1.0
    learning_rate: float = 3e-3
    # Training takes this many passes over the pairs, but at most `most_steps`.
    epochs: int = 30
    most_steps: int = 6000
    # The ablations: a plain VAE knows no relation, and the translation layer can be left out.
    conditional: bool = True
    translate: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            may_be_zero = name in ("seed", "partner_weight")
            if type(value) in (int, float) and not (value > 0 or (may_be_zero and value == 0)):
                raise ValueError(f"The setting {name} must be above 0, not {value}.")


class CRVAE(nn.Module):
    def __init__(self, settings: Settings, n_relations: int) -> None:
        super().__init__()
        self.settings = settings
        entity, hidden, latent = settings.entity_width, settings.hidden_width, settings.latent_width
        self.translate: nn.Module = nn.Identity()
        self.translate_back: nn.Module = nn.Identity()
        if settings.translate:
            self.translate = nn.Sequential(nn.Linear(entity, entity), nn.ELU())
            self.translate_back = nn.Sequential(nn.ELU(), nn.Linear(entity, entity))
        self.encoder = nn.Sequential(nn.Linear(2 * entity, hidden), nn.ELU())
        self.posterior = nn.Linear(hidden, 2 * latent)
        self.expand = nn.Linear(latent, hidden)
        self.decoder = nn.Sequential(
            nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, 2 * entity)
        )
        # A layer on [x; one-hot r] is a layer on x plus a row of a table.
        self.posterior_shift = nn.Parameter(torch.zeros(n_relations, 2 * latent))
        self.decoder_shift = nn.Parameter(torch.randn(n_relations, hidden))

    def _shift(self, table: Tensor, relations: Tensor) -> Tensor:
        return table.index_select(0, relations * self.settings.conditional)

    def decode(self, codes: Tensor, relations: Tensor) -> Tensor:
        """[pairs, 2, width]: the vectors of each code's head and tail."""
        hidden = self.expand(codes) + self._shift(self.decoder_shift, relations)
        return self.translate_back(self.decoder(hidden).unflatten(1, (2, -1)))

    def forward(self, pairs: Tensor, relations: Tensor) -> tuple[Tensor, Tensor]:
        """Each pair's squared error, and its KL divergence from the prior."""
        encoded = self.posterior(self.encoder(self.translate(pairs).flatten(1)))
        mean, log_variance = (encoded + self._shift(self.posterior_shift, relations)).chunk(2, 1)
        codes = mean + (log_variance / 2).exp() * torch.randn_like(mean)
        errors = (self.decode(codes, relations) - pairs).square().sum((1, 2))
        return errors, (mean.square() + log_variance.exp() - 1 - log_variance).sum(1) / 2

    def fit(self, entities: Tensor, triples: Tensor) -> None:
        """Rows of `triples` index a head, a relation and a tail."""
        settings = self.settings
        n_steps = min(settings.most_steps, 300 + settings.epochs * len(triples) // _BATCH_SIZE)
        optimizer = torch.optim.Adam(self.parameters(), fused=True)
        # Small relations are drawn more often than their share, so that they are learned too.
        weights = triples[:, 1].bincount()[triples[:, 1]] ** -0.5
        batches = weights.multinomial(n_steps * _BATCH_SIZE, True).split(_BATCH_SIZE)
        for step, chosen in enumerate(tqdm(batches, "training", delay=1), 1):
            done = step / (n_steps + 1)
            errors, divergences = self(entities[triples[chosen, ::2]], triples[chosen, 1])
            optimizer.zero_grad()
            (errors + settings.beta * min(1, 4 * done) * divergences).mean().backward()
            nn.utils.clip_grad_norm_(self.parameters(), 100.0)
            optimizer.param_groups[0]["lr"] = settings.learning_rate * min(20 * done, 1 - done)
            optimizer.step()
