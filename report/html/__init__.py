"""The self-contained page that --html writes. It has no script, and asks the network for nothing."""
