"""The `pacproof` command, its terminal output and its reports."""
