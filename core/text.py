"""Text for people. That of users is made safe to show in a terminal, in XML and in a page."""

import os
import re
from typing import TextIO

from pacproof.errors import InputError

# Control codes other than tab and newline, marks that reorder or break a line, and what UTF-8 or XML cannot hold.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """The text with each unsafe character spelled out, as in \\x1b."""
    return _UNSAFE.sub(lambda unsafe: ascii(unsafe[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return visible(text).replace("\n", " ").replace("\t", " ")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def say(text: str, stream: TextIO) -> None:
    """A reader that has gone away, as `head` does, must not change the exit status."""
    try:
        print(text, file=stream, flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # Python flushes again as it exits
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"cannot write the output: {error.strerror}") from None
