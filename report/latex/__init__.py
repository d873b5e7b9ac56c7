"""A checked proof, as an appendix for pdflatex."""
