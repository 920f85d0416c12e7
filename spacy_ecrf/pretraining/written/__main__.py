"""Validate files of written domains, and print samples from them."""

import argparse
import sys
from pathlib import Path
from random import Random

from .domains import read_domains
from .generate import generate
from .sources import Sources

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("files", type=Path, nargs="+")
parser.add_argument("--lists", type=Path, default=Path("assets/written/lists.txt"))
parser.add_argument("--samples", type=int, default=0)
arguments = parser.parse_args()

sources = Sources(arguments.lists)
try:
    domains = [domain for path in arguments.files for domain in read_domains(path, sources)]
except ValueError as error:
    sys.exit(str(error))
rng = Random(0)
for _ in range(arguments.samples):
    for utterance in generate(rng.choice(domains), sources, 1, rng):
        spans = [(label, utterance.text[start:end]) for start, end, label in utterance.mentions]
        print(utterance.text, spans)
print(f"{len(domains)} domains, {sum(len(domain.slots) for domain in domains)} slots")
