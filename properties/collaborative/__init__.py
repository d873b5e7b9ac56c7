"""The paper's six algorithms as users of the pipeline. Rebuilding rounds from draws is particular to them."""
