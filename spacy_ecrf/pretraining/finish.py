"""Average runs that started from the same weights, and calibrate the result for shipping."""

import argparse
import json
from pathlib import Path

import torch

from ..nn.storage import MANIFEST, load_model, save_model, trained_state
from .calibrate import calibrate
from .dataset import PreparedDomain, read_prepared


def finish(runs: list[Path], dev: list[PreparedDomain], output: Path, n_batches: int = 25) -> None:
    networks = [load_model(str(run)) for run in runs]
    states = [trained_state(network) for network in networks]
    for name, weight in states[0].items():
        weight.copy_(torch.stack([state[name] for state in states]).mean(0))
    calibrate(networks[0], dev, n_batches)
    save_model(networks[0], output, json.loads((runs[0] / MANIFEST).read_text("utf-8"))["base"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that `prepare` wrote")
    parser.add_argument("output", type=Path)
    parser.add_argument("runs", type=Path, nargs="+", help="model folders")
    arguments = parser.parse_args()
    finish(arguments.runs, read_prepared(arguments.data / "dev.json.xz"), arguments.output)


if __name__ == "__main__":
    main()
