"""What comes along when a claim is copied from a paper or a page, and says nothing."""

import re
from itertools import accumulate, takewhile

_WRAPPER = re.compile(r"\{\\(?:display|text)style\b|\{(?=\\text\{\s[^{}]*\}\})")  # as on Wikipedia
_STATEMENT = re.compile(r"[<>=≤≥]|\\(?:[lg]eq?(?:slant)?|neq?|[lg]t|in)\b|^\{\\text\}$")
_ENVIRONMENT = r"\\(?:begin|end)\{(?:equation|align|aligned|gather|multline|displaymath|eqnarray|split)\*?\}"
_LABELS = r"\\(?:label|tag\*?)\{[^{}]*\}|\\(?:nonumber|notag)\b"
_PROSE = r"^\s*(?:Prove|Show) that\b|\b(?:valid|(?:which )?holds)(?= for\b)"
_LAST_STOP = r"\.(?=(?:\s|\$|\\[\])])*$)"


def without_surroundings(text: str) -> str:
    """All else keeps its column."""
    for wrapper in _WRAPPER.finditer(text):
        text = _unwrapped(text, wrapper)
    alignment = "|&" * bool(re.search(_ENVIRONMENT, text))
    for pattern in (f"{_ENVIRONMENT}|{_LABELS}|{_PROSE}{alignment}", _LAST_STOP):
        text = re.sub(pattern, lambda found: " " * len(found[0]), text)
    return text


def _unwrapped(text: str, wrapper: re.Match[str]) -> str:
    """Without the opening and its closing brace, unless they may group a term."""
    start, rest = wrapper.span()
    depths = list(takewhile(bool, accumulate((each == "{") - (each == "}") for each in text[start:])))
    end = start + len(depths)
    outermost = "".join(each for each, depth in zip(text[start:], depths, strict=False) if depth == 1)
    is_copy = rest > start + 1 and not re.search(
        r"(?:^|[,.:;]|[A-Za-z]{2})\s*$", text[:start][-80:]
    )  # of the text before
    if end == len(text) or is_copy or not _STATEMENT.search(outermost):
        return text
    return f"{text[:start]}{' ' * (rest - start)}{text[rest:end]} {text[end + 1 :]}"
