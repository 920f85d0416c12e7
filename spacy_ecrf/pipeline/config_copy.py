"""Keep the schema in a pipeline's config from being damaged when it is saved and loaded.

The config parser doubles each "$", merges lists that hold them, takes "${x}" for a variable,
and mangles keys that hold ":", "=", "#" or ".". So the config's copy has a stand-in for "$",
and the short form only where its names are safe.
"""

from typing import Any

from spacy.language import Language

DOLLAR = "\ue024"


class _PipeConfigs(dict):
    """spaCy stores a component's config after its factory returns, and has no hook for it."""

    def __init__(self, *configs: Any) -> None:
        super().__init__(*configs)
        self.pending: dict[str, dict[str, Any]] = {}

    def __setitem__(self, name: str, config: Any) -> None:
        # Unpickling sets the items before the attributes.
        config.update(getattr(self, "pending", {}).pop(name, {}))
        super().__setitem__(name, config)


def protect(nlp: Language, name: str, labels: dict[str, Any]) -> None:
    if not isinstance(nlp._pipe_configs, _PipeConfigs):
        nlp._pipe_configs = _PipeConfigs(nlp._pipe_configs)
    safe = {key: _with_safe_keys(records) for key, records in labels.items()}
    nlp._pipe_configs.pending[name] = _replace(safe, "$", DOLLAR)


def restore(labels: dict[str, Any]) -> dict[str, Any]:
    return _replace(labels, DOLLAR, "$")


def _with_safe_keys(records: Any) -> Any:
    if isinstance(records, dict) and not all(name.isidentifier() for name in records):
        return [{"name": name, "description": text} for name, text in records.items()]
    return records


def _replace(data: Any, old: str, new: str) -> Any:
    if isinstance(data, str):
        return data.replace(old, new)
    if isinstance(data, dict):
        return {key: _replace(value, old, new) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_replace(item, old, new) for item in data]
    return data
