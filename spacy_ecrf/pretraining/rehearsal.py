"""Draw the episodes that ship for rehearsal. Only the written corpus is ours to ship."""

import argparse
from pathlib import Path
from random import Random

from ..nn.rehearsal import write_episodes
from .dataset import read_prepared
from .sampler import Mix, Sampler

N_EPISODES = 2000

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder that `prepare` wrote")
parser.add_argument("output", type=Path)
arguments = parser.parse_args()

# Short texts and small schemas, since each training step pays for one episode.
mix = Mix({"written": 1}, several_domains=0, unrelated_slots=2, joined_texts=0, with_examples=0.2)
mix.contrasts = 0.25
sampler, rng = Sampler(read_prepared(arguments.data / "train.json.xz"), mix), Random(0)
episodes = (
    [lesson for lesson in sampler.episode(rng) if len(lesson.text.words) <= 24]
    for _ in range(N_EPISODES)
)
write_episodes(filter(None, episodes), arguments.output)
