"""The six algorithms, and the instances and oracles they run on."""
