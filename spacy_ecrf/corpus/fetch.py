"""Fetch the public corpora that project.yml lists, from upstream or from a local mirror.

`weasel assets` cannot pin a commit, and it exits 0 after a bad checksum.
"""

import argparse
import hashlib
import shutil
import subprocess
import tarfile
from pathlib import Path
from typing import Any

import srsly

from ..files import replacing


def fetch(name: str, source: dict[str, Any], folder: Path, mirror: Path | None) -> None:
    """A mirror holds each corpus as a folder NAME, or as NAME.tar.xz with that folder inside.

    The parts of one corpus are named NAME/PART.
    """
    if not (folder / name).exists():
        with replacing(folder / name) as temporary:
            if mirror is None:
                _check_out(source, temporary)
            elif (mirror / name).is_dir():
                shutil.copytree(mirror / name, temporary)
            else:
                unpacked = temporary.with_name("unpacked")
                with tarfile.open(mirror / f"{Path(name).parts[0]}.tar.xz") as archive:
                    archive.extractall(unpacked, filter="data")
                (unpacked / name).rename(temporary)
            _verify(source, temporary)
    _verify(source, folder / name)


def _check_out(source: dict[str, Any], folder: Path) -> None:
    folder.mkdir()
    for command in (
        ["init", "--quiet"],
        ["remote", "add", "origin", source["repo"]],
        ["sparse-checkout", "set", "--no-cone", *source["paths"]],
        ["fetch", "--depth=1", "--filter=blob:none", "origin", source["commit"]],
        ["checkout", "--quiet", source["commit"]],
    ):
        subprocess.run(["git", *command], cwd=folder, check=True)


def _verify(source: dict[str, Any], folder: Path) -> None:
    """The commit pins an upstream copy. One file's hash shows that a mirror has that version."""
    path = folder / source["file"]
    if hashlib.sha256(path.read_bytes()).hexdigest() != source["sha256"]:
        raise ValueError(f"{path} has the wrong checksum. Delete {folder.name} and fetch it again.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mirror", default="")
    arguments = parser.parse_args()
    mirror = Path(arguments.mirror) if arguments.mirror else None
    for name, source in srsly.read_yaml(arguments.project)["vars"]["sources"].items():
        try:
            fetch(name, source, arguments.folder, mirror)
        except (OSError, ValueError, subprocess.CalledProcessError) as error:
            raise SystemExit(f"{name}: {error}") from None
        print(f"{name}: ready")


if __name__ == "__main__":
    main()
