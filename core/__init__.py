"""Check a learning-theory proof, then hold code to it."""
