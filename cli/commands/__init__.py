"""One module a command. Each imports the mathematics only when it runs, which keeps `--help` quick."""
