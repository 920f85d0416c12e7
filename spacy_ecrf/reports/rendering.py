"""Fill the HTML and SVG templates. Every value is escaped unless it is `Markup`."""

import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

# XML has no way to write these, and one of them makes a browser refuse a whole SVG file.
_ILLEGAL_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("spacy_ecrf"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=percent, thousands="{:,}".format)
    return _ILLEGAL_IN_XML.sub("\ufffd", environment.get_template(template).render(values))
