"""The progress bar of the data commands."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(items: Iterable[Item], title: str, total: int | None = None) -> Iterable[Item]:
    """Show a bar on standard error, unless the work is over within a second."""
    return tqdm(items, title, total, unit=" texts", delay=1, mininterval=0.5)
