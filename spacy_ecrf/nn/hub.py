"""Find a base encoder's files: in a folder, in the Hugging Face cache, or on the hub."""

import re
import tempfile
import warnings
from functools import cache
from pathlib import Path


def find_file(base: str, name: str, revision: str | None = None) -> Path:
    """The network is used only if the cache lacks the file."""
    if Path(base).is_dir():
        return Path(base, name)
    if not re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", base):
        raise FileNotFoundError(f"There is no folder {base} to read the encoder from.")
    import huggingface_hub as hub
    from huggingface_hub.constants import HF_HUB_CACHE

    # The cache's documented layout. The hub's own look-up takes a fifth of a second to import.
    snapshots = Path(HF_HUB_CACHE, f"models--{base.replace('/', '--')}", "snapshots")
    if revision and (snapshots / revision / name).is_file():
        return snapshots / revision / name
    cached = hub.try_to_load_from_cache(base, name, revision=revision)
    if isinstance(cached, str):
        return Path(cached)
    try:
        # Unlike the download, this fails at once when there is no network.
        hub.get_hf_file_metadata(hub.hf_hub_url(base, name, revision=revision))
    except Exception as error:  # Its HTTP client, and so the classes of its errors, vary.
        raise OSError(
            f"Could not get {name} of the encoder '{base}', which is no local folder. The first "
            "run downloads it from huggingface.co: connect to the network once, or load a pipeline "
            f"that was saved with nlp.to_disk(), which needs no download. ({type(error).__name__})"
        ) from error
    folder = HF_HUB_CACHE if _is_writable(Path(HF_HUB_CACHE)) else _stand_in(HF_HUB_CACHE).name
    return Path(hub.hf_hub_download(base, name, revision=revision, cache_dir=folder))


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


@cache
def _stand_in(unwritable: str) -> tempfile.TemporaryDirectory:
    warnings.warn(
        f"{unwritable} cannot be written, so the encoder is downloaded on every run. "
        "Set HF_HOME to a folder that can be, or load a saved pipeline.",
        stacklevel=1,
    )
    return tempfile.TemporaryDirectory(prefix="spacy_ecrf-")
