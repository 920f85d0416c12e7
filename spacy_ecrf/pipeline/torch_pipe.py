"""What the components share: batching, updates and saving, around a `Holder`."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate, xp2torch

from ..files import replacing
from ..msgpack_hooks import remember_msgpack_hooks
from ..nn import storage
from .model import holder_of

# For `n_process`, in the parent and in each worker.
remember_msgpack_hooks()


class TorchPipe(TrainablePipe):
    def __init__(
        self, vocab: Vocab, model: Model, name: str, labels: Any, settings: dict[str, Any]
    ) -> None:
        """`labels` is a schema or an intent graph."""
        if not 0 <= settings["threshold"] <= 1:
            raise ValueError(f"threshold must be from 0 to 1, not {settings['threshold']}.")
        self.vocab, self.model, self.name, self.cfg = vocab, model, name, dict(settings)
        # What the config said, to tell an override from an edit when loading.
        self._configured_labels, self._configured_settings = labels, dict(settings)

    def _lessons(self, examples: list[Example]) -> list[Any]:
        """What the network's `losses` takes."""
        raise NotImplementedError

    def _state(self) -> dict[str, Any]:
        """What is saved beside the network, as JSON data."""
        raise NotImplementedError

    def _restore(self, state: dict[str, Any]) -> None:
        raise NotImplementedError

    def _merge_saved(
        self, settings: dict[str, Any], configured_labels: Any, configured_settings: dict[str, Any]
    ) -> bool:
        """Take the saved settings, and return whether the config overrides the saved labels.

        The config wins where it has changed since saving. Elsewhere, run-time edits stand.
        A component that was added with no labels, only to be loaded into, overrides nothing.
        """
        labels = self._configured_labels
        is_blank = labels == type(labels)() != configured_labels
        for key, value in self._configured_settings.items():
            if is_blank or value == configured_settings.get(key):
                self.cfg[key] = settings[key]
        return not is_blank and labels != configured_labels

    def load(self) -> None:
        """Fetch and prepare the model now, rather than on the first text."""
        holder_of(self.model).engine()

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, size=batch_size):
            yield from self._tag_or_isolate(docs)

    def _tag_or_isolate(self, docs: list[Doc]) -> Iterator[Doc]:
        """Halve a batch that fails, so that one bad Doc costs one Doc."""
        try:
            self.set_annotations(docs, self.predict(docs))
        except Exception as error:
            if len(docs) == 1:
                self.get_error_handler()(self.name, self, docs, error)
                return
        else:
            yield from docs
            return
        # A model that cannot load fails here once, rather than once for each Doc.
        self.load()
        yield from self._tag_or_isolate(docs[: len(docs) // 2])
        yield from self._tag_or_isolate(docs[len(docs) // 2 :])

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        if lessons := self._lessons(examples):
            set_dropout_rate(self.model, drop)
            losses[self.name] += self._backpropagate(lessons)
            if replayed := holder_of(self.model).source.replayed():
                self._backpropagate(replayed)
            if sgd not in (None, False):
                self.finish_update(sgd)
        return losses

    def _backpropagate(self, lessons: list[Any]) -> float:
        each, backprop = self.model.begin_update(lessons)
        backprop(self.model.ops.alloc1f(len(each)) + 1 / len(each))
        return float(each.mean())

    def finish_update(self, sgd: Optimizer) -> None:
        self.model.finish_update(sgd)
        holder_of(self.model).stepped()

    def use_params(self, params: dict) -> Iterator[None]:
        """Swap in the optimizer's averages, which Thinc's own shim looks up by the wrong key."""
        holder, shim = holder_of(self.model), self.model.shims[0].id
        swapped = [
            (parameter, parameter.data, holder.anchored(name, xp2torch(params[shim, name])))
            for name, parameter in holder.named_parameters()
            if (shim, name) in params
        ]
        try:
            for parameter, _, average in swapped:
                parameter.data = average
            holder.weights_changed()
            yield
        finally:
            for parameter, current, _ in swapped:
                parameter.data = current
            holder.weights_changed()

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(dict(self._parts(exclude)))

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(srsly.msgpack_loads(data).__getitem__, exclude)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        for key, data in self._parts(exclude):
            with replacing(Path(path, key)) as temporary:
                temporary.write_bytes(data)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(lambda key: Path(path, key).read_bytes(), exclude)

    def _parts(self, exclude: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        if "cfg" not in exclude:
            has_weights = holder_of(self.model).network is not None
            facts = {"format": storage.FORMAT_VERSION, "has_weights": has_weights}
            yield "cfg", json.dumps(facts | self._state()).encode()
        if "model" not in exclude:
            yield "model", holder_of(self.model).to_bytes()

    def _load(self, read: Callable[[str], bytes], exclude: Iterable[str]) -> Self:
        source, holder = f"The saved component '{self.name}'", holder_of(self.model)
        state: dict[str, Any] = {}
        if "cfg" not in exclude:
            self._restore(state := storage.read_manifest(read("cfg"), source))
        if "model" not in exclude:
            data = read("model")
            # Pretrained weights must never stand in for trained ones that were lost.
            if not data and (state.get("has_weights") or holder.source.pretrained()):
                raise storage.damaged(source, "its model is empty")
            holder.from_bytes(data)
        return self
