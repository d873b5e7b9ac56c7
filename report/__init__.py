"""One `Report`, as text, JSON, JUnit, HTML and LaTeX, and in a notebook."""
