"""Read DocBins for training and evaluation, keeping each Doc's inputs."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..corpus.docbins import docbin_files, read_docbin
from ..corpus.docs import check_text
from ..extensions import DOC_INPUTS


def count_docs(path: Path | str) -> int:
    return sum(len(read_docbin(file)) for file in docbin_files(Path(path)))


def read_docs(path: Path | str, vocab: Vocab) -> Iterator[Doc]:
    """The Docs of a .spacy file, or of all those under a folder."""
    for file in docbin_files(Path(path)):
        yield from read_docbin(file).get_docs(vocab)


def make_example(nlp: Language, reference: Doc) -> Example:
    """Pair a gold Doc with the one that the pipeline would start from."""
    predicted = nlp.make_doc(reference.text)
    copy_inputs(reference, predicted)
    return Example(predicted, reference)


def copy_inputs(source: Doc, target: Doc) -> None:
    for name in DOC_INPUTS:
        target._.set(name, source._.get(name))


class DocBinCorpus:
    def __init__(self, path: Path | str | None, limit: int, augmenter: Callable | None) -> None:
        self.path, self.limit, self.augmenter = path, limit, augmenter

    def __call__(self, nlp: Language) -> Iterator[Example]:
        if self.path is None:
            raise ValueError("A corpus has no path. Pass --paths.train and --paths.dev.")
        for doc in islice(filter(len, read_docs(self.path, nlp.vocab)), self.limit or None):
            check_text(nlp, doc.text, str(self.path))
            example = make_example(nlp, doc)
            yield from self.augmenter(nlp, example) if self.augmenter else [example]
