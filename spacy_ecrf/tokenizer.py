"""A tokenizer that splits wherever a slot's value is likely to start or end.

Spans are made of whole tokens, so the "2" of "2-bed" can be a span only if it is a token.
"""

import re
from collections.abc import Callable

import spacy
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import compile_infix_regex, registry

_LETTER = r"[^\W\d_]"
_SYMBOL = r"""[!"#$%&()*+/;<=>?@\[\\\]^_`{|}~\-‐‑–—¢£¤¥\u20a0-\u20bf°×]"""
_UNSPACED_SCRIPT = r"[\u3040-\u30ff\u3400-\u9fff]"
# These marks stay inside a token only in the likes of 1,200.50, 10:30, U.S and O'Brien.
_JOINERS = (
    r"(?<!\d)[,:]|[,:](?!\d)",
    rf"(?<=\d)\.(?!\d)|(?<!\d)\.(?=\d|$)|(?<={_LETTER}{{2}})\.",
    rf"(?<!{_LETTER})['’]|['’](?!{_LETTER})",
)
# Empty matches, because spaCy ignores an infix that starts a token, as the "@" of "@ana" does.
_BOUNDARIES = (
    rf"(?<=\d)(?={_LETTER})|(?<={_LETTER})(?=\d)",
    rf"(?<={_SYMBOL})(?=.)|(?={_SYMBOL})",
    rf"(?<={_UNSPACED_SCRIPT})(?=.)|(?={_UNSPACED_SCRIPT})",
)
_ABBREVIATION = re.compile(rf"{_LETTER}+\.")


def create_split_tokenizer() -> Callable[[Language], Callable[[str], Doc]]:
    """The factory behind `spacy_ecrf.SplitTokenizer.v1`."""
    return split_tokenizer


def split_tokenizer(nlp: Language) -> Callable[[str], Doc]:
    """The language's own tokenizer, which also splits digits from letters and around symbols.

    The result is a plain spaCy Tokenizer with more infixes. Languages that have a word
    segmenter in place of rules, such as Chinese and Japanese, keep it unchanged.
    """
    config = {"tokenizer": nlp.default_config["nlp"]["tokenizer"]}
    tokenizer = registry.resolve(config)["tokenizer"](nlp)
    if isinstance(tokenizer, Tokenizer):
        infixes = [*(nlp.Defaults.infixes or ()), *_JOINERS, *_BOUNDARIES]
        tokenizer.infix_finditer = compile_infix_regex(infixes).finditer
        # spaCy keeps "Mar." and "b." whole, so a sentence could not end with a value "23 Mar".
        rules = tokenizer.rules.items()
        tokenizer.rules = {text: rule for text, rule in rules if not _ABBREVIATION.fullmatch(text)}
    return tokenizer


def blank_pipeline(lang: str) -> Language:
    """An empty pipeline that tokenizes as the training configs do."""
    try:
        nlp = spacy.blank(lang)
    except ImportError as error:
        reason = " ".join(str(error).split())
        raise ValueError(f"Cannot tokenize the language {lang!r}; try 'xx'. {reason}") from None
    nlp.tokenizer = split_tokenizer(nlp)
    return nlp
