"""Keys that a file's author meant for one of ours. Ignoring such a key would answer another question."""

import re
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from functools import lru_cache

# One slip in a word of four letters.
ALIKE = 0.75
SHORTEST_ABBREVIATION = 3


def near_miss(fields: Mapping[str, object], known: Mapping[str, Iterable[str]]) -> str:
    """What is wrong with the first key that stands in for a known one, if any. `known` gives each key's synonyms."""
    lacking = [key for key in known if fields.get(key) in (None, [], {})]
    for typed in (key for key in fields if key not in known):
        for key in lacking:
            if any(_resembles(typed, spelling) for spelling in (key, *known[key])):
                return f'"{typed}" would be ignored: name it "{key}", or something unlike that if it is your own'
    return ""


@lru_cache(maxsize=4096)
def _resembles(typed: str, key: str) -> bool:
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", typed[:100])]
    own = key.split("_")
    if len(words) != len(own):
        return len(words) == 1 and SequenceMatcher(None, words[0], "".join(own)).ratio() > (1 + ALIKE) / 2
    return any(all(map(_same_word, order, own)) for order in (words, words[::-1]))


def _same_word(typed: str, word: str) -> bool:
    abbreviated = len(typed) >= SHORTEST_ABBREVIATION and word.startswith(typed)
    return abbreviated or SequenceMatcher(None, typed, word).ratio() >= ALIKE
