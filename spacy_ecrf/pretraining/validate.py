"""Score a network on the domains that were set aside."""

from collections import Counter, defaultdict
from dataclasses import replace
from statistics import mean

import torch

from ..nn import chain
from ..nn.batch import Lesson, collate, split_lessons, to_device
from ..nn.network import Network
from ..nn.pieces import Splitter
from .dataset import PreparedDomain
from .sampler import plain_lessons

_ROWS_PER_BATCH = 400


class Validation:
    def __init__(self, domains: list[PreparedDomain], splitter: Splitter, scale: float = 1) -> None:
        groups: dict[str, list[Lesson]] = defaultdict(list)
        self.twins: dict[tuple[int, int], list[str]] = {}
        for domain in domains:
            n_texts = max(1, round({"written": 50, "sgd": 150}.get(domain.corpus, 300) * scale))
            plain = plain_lessons(domain, n_texts, 0)
            groups[domain.corpus] += [replace(lesson, intents=None) for lesson in plain]
            with_examples = plain_lessons(domain, n_texts, 3)
            groups[f"{domain.corpus}+examples"] += [replace(x, intents=None) for x in with_examples]
            if domain.clear_intents:
                groups["intents"] += [lesson for lesson in plain if lesson.joint_intent()]
            for group in domain.role_groups:
                for slot in plain[0].schema.indices(group, domain.name):
                    self.twins[id(plain[0].schema), slot] = group
        self.batches = [
            (name, part, split_lessons(part, splitter), collate(part))
            for name, lessons in groups.items()
            for start in range(0, len(lessons), _ROWS_PER_BATCH)
            if (part := lessons[start : start + _ROWS_PER_BATCH])
        ]

    @torch.no_grad()
    def __call__(self, network: Network) -> dict[str, float]:
        """Slot F1 for each corpus, their means, and accuracy on intents and on roles."""
        network.eval()
        tallies: dict[str, Counter[str]] = defaultdict(Counter)
        for name, lessons, pieces, batch in self.batches:
            batch = to_device(batch, network.device)
            scores = network(to_device(pieces, network.device), batch)
            if name == "intents":
                right = scores.by_intent(batch).argmax(1) == batch.joint_intent
                tallies[name].update(right=int(right.sum()), total=len(right))
                continue
            edges = scores.edges.expand(len(lessons), -1, -1)
            spans = chain.path_spans(chain.viterbi(scores.nodes[:, :, 0], edges)[0])
            slots = (spans.first_tag - 1) // chain.N_KINDS
            found = {(r, i, j): s for r, i, j, s in torch.stack([*spans[:3], slots], 1).tolist()}
            tallies[name]["total"] += len(found)
            for row, lesson in enumerate(lessons):
                for start, end, slot in lesson.spans:
                    guess = found.get((row, start, end))
                    tallies[name].update(right=2 * (guess == slot), total=1)
                    twins = self.twins.get((id(lesson.schema), slot), ())
                    if guess is not None and lesson.schema.slots[guess].name in twins:
                        tallies["roles"].update(right=int(guess == slot), total=1)
        figures = {name: 100 * t["right"] / max(1, t["total"]) for name, t in tallies.items()}
        corpora = [name for name in figures if f"{name}+examples" in figures]
        summary = {
            "mean": mean(figures[name] for name in corpora),
            "mean+examples": mean(figures.pop(f"{name}+examples") for name in corpora),
        }
        return {name: round(figure, 1) for name, figure in (summary | figures).items()}
