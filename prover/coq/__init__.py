"""Certificates that Coq checks.

Trusted are `syntax`, `statement`, `checking` and `project`; `notation`, `statements` and `project` in `linked`; and
Vocabulary.v and Spaces.v in `theories`. The rest proposes a proof, and a mistake there can only cost a certificate.
"""
