"""Well-known algorithms. Each file states one as the hypotheses of its `theorem`, and proves the usual guarantee."""
