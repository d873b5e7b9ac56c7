"""Certificates that Coq checks.

Only `syntax`, `statement`, `checking` and theories/Vocabulary.v are trusted. The rest proposes a proof, and a mistake
there can only cost a certificate.
"""
