"""Real data: each group's rows are a player, and the class is decision stumps."""
