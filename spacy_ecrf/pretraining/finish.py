"""Calibrate a pretrained model for shipping."""

import argparse
import json
from pathlib import Path

from ..nn.storage import MANIFEST, load_model, save_model
from .calibrate import calibrate
from .dataset import PreparedDomain, read_prepared


def finish(run: Path, dev: list[PreparedDomain], output: Path, n_batches: int = 25) -> None:
    network = load_model(str(run))
    calibrate(network, dev, n_batches)
    save_model(network, output, json.loads((run / MANIFEST).read_text("utf-8"))["base"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that `prepare` wrote")
    parser.add_argument("output", type=Path)
    parser.add_argument("run", type=Path, help="a model folder")
    arguments = parser.parse_args()
    finish(arguments.run, read_prepared(arguments.data / "dev.json.xz"), arguments.output)


if __name__ == "__main__":
    main()
