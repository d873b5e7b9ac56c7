"""What comes along when a claim is copied from a paper or a page, and says nothing."""

import re

_WRAPPER = re.compile(r"(?s)\s*(\{\\(?:display|text)style\b).*(\})[\s.,]*")  # as on Wikipedia
_ENVIRONMENT = r"\\(?:begin|end)\{(?:equation|align|aligned|gather|multline|displaymath|eqnarray|split)\*?\}"
_LABELS = r"\\(?:label|tag\*?)\{[^{}]*\}|\\(?:nonumber|notag)\b"
_PROSE = r"^\s*(?:Prove|Show) that\b|\b(?:valid|(?:which )?holds)(?= for\b)"
_LAST_STOP = r"\.(?=(?:\s|\$|\\[\])])*$)"


def without_surroundings(text: str) -> str:
    """All else keeps its column."""
    if wrapper := _WRAPPER.fullmatch(text):
        text = " " * wrapper.end(1) + text[wrapper.end(1) : wrapper.start(2)].ljust(len(text) - wrapper.end(1))
    alignment = "|&" * bool(re.search(_ENVIRONMENT, text))
    for pattern in (f"{_ENVIRONMENT}|{_LABELS}|{_PROSE}{alignment}", _LAST_STOP):
        text = re.sub(pattern, lambda found: " " * len(found[0]), text)
    return text
