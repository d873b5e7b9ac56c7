"""Claims as they were written, and how text, files and SymPy expressions become them."""
