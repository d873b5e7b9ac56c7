"""Keys that a file's author meant for one of ours. Ignoring such a key would answer another question."""

import re
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from functools import lru_cache

# One slip in a word of four letters.
ALIKE = 0.75
SAME = 0.9
SHORTEST_ABBREVIATION = 3
_FILLERS = ("n", "num", "nb", "number", "of", "count", "extra", "more", "other", "list")


def near_miss(fields: Mapping[str, object], known: Mapping[str, Iterable[str]]) -> str:
    """What is wrong with the first key that stands in for a known one, if any. `known` gives each key's synonyms."""
    for typed in (key for key in fields if key not in known):
        for key, synonyms in known.items():
            # Beside the key itself, only a slip of the pen is taken for another try at it.
            slip = _likeness(typed, key) > SAME
            lacking = fields.get(key) in (None, [], {})
            if slip or (lacking and any(_resembles(typed, spelling) for spelling in (key, *synonyms))):
                return f'"{typed}" would be ignored: name it "{key}", or something unlike that if it is your own'
    return ""


@lru_cache(maxsize=4096)
def _resembles(typed: str, key: str) -> bool:
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", typed[:100])]
    words = [word for word in words if word not in _FILLERS] or words
    own = key.split("_")
    if len(words) != len(own):
        return len(words) == 1 and _likeness(words[0], "".join(own)) > SAME
    return any(all(map(_same_word, order, own)) for order in (words, words[::-1]))


def _same_word(typed: str, word: str) -> bool:
    abbreviated = len(typed) >= SHORTEST_ABBREVIATION and sorted(typed) == sorted(word[: len(typed)])
    return (abbreviated and typed[0] == word[0]) or _likeness(typed, word) >= ALIKE


@lru_cache(maxsize=4096)
def _likeness(typed: str, key: str) -> float:
    return SequenceMatcher(None, typed[:100].lower(), key).ratio()
