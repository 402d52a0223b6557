"""Makes any text fit inside the XML that a reader writes."""

import re

_SPECIAL = re.compile('[<>&"\x00-\x1f\ud800-\udfff\ufffe\uffff]')
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
needs_escape = _SPECIAL.search


def escape(text: str) -> str:
    """A character that XML cannot hold becomes U+FFFD."""
    return _SPECIAL.sub(lambda found: _ENTITIES.get(found[0], "\ufffd"), text) if needs_escape(text) else text
