"""Which cases an audit of a spec tries: short ones first, then steered, lopsided and long ones, and last many draws."""
