"""The spec, checked on runs: ours and anyone else's."""
