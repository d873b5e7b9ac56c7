"""Certificates that Coq checks.

Only `syntax`, `statement`, `checking` and `project` are trusted, with `notation`, `statements` and `project` in `linked`,
and Vocabulary.v and Spaces.v in `theories`. The rest proposes a proof, and a mistake there can only cost a certificate.
"""
