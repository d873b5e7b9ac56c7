"""The library's elementary facts, under the name by which proofs may also import them."""

from pacproof.library.elementary import doubled, elementary, exp_above_line, log_below_line, log_rises, out_of_logs
from pacproof.library.elementary import u, x, y

__all__ = ["doubled", "elementary", "exp_above_line", "log_below_line", "log_rises", "out_of_logs", "u", "x", "y"]
