"""Read text files, and write outputs whole or not at all."""

import errno
import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


def read_text(path: Path, errors: str = "strict") -> str:
    """The text of a UTF-8 file, with every kind of line end turned into a newline."""
    try:
        return path.read_text(encoding="utf-8-sig", errors=errors)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"{path}:{line}: not UTF-8 text. Save the file as UTF-8.") from None


def check_exists(path: Path) -> None:
    if not path.exists():
        raise ValueError(f"{path}: no such file or folder.")


def check_outputs(inputs: Iterable[Path | None], outputs: Iterable[Path | None]) -> None:
    """Before long work: refuse a missing input, or an output that would replace the wrong thing."""
    taken = set()
    for path in filter(None, inputs):
        check_exists(path)
        taken.add(path.resolve())
    for path in filter(None, outputs):
        if path.exists() and not path.is_file():
            raise ValueError(f"{path} is a folder or a device. Name a file to write.")
        if path.resolve() in taken:
            raise ValueError(f"{path} is named twice. Give each output a path of its own.")
        taken.add(path.resolve())


def check_replaceable(folder: Path, own: Collection[str]) -> None:
    """Before long work: refuse a folder that holds more than `own`, or cannot be written."""
    if folder.exists() and (folder.is_file() or {p.name for p in folder.iterdir()} - set(own)):
        raise ValueError(
            f"{folder} exists, and writing there would delete it. Choose a new folder."
        )
    folder.resolve().parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder.resolve().parent).close()


@contextmanager
def replacing(path: Path | str) -> Iterator[Path]:
    """Yield an unused path to write a file or folder to, and move that to `path` on success.

    If the block fails, nothing is left behind and what was at `path` is untouched.
    A folder replaces an earlier folder with all that it held.
    """
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    # Beside the target, because a rename is atomic only within one file system.
    staging = Path(tempfile.mkdtemp(prefix=".partial-", dir=target.parent))
    temporary, earlier = staging / target.name, staging / f"{target.name}.earlier"
    try:
        yield temporary
        if target.is_dir():
            if not temporary.is_dir():
                raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
            target.rename(earlier)  # A rename cannot overwrite a folder that holds files.
        temporary.replace(target)
    finally:
        if earlier.exists() and not target.exists():
            earlier.rename(target)
        shutil.rmtree(staging, ignore_errors=True)
