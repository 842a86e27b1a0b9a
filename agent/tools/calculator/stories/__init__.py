"""Sums as people tell them: "dinner came to 86.40 and I want to leave 15%, what's the tip?"

The quantities are found (quantities.py) and given roles (`agent.language.roles`, stories.*.txt). A formula that uses
them all, and whose units agree, makes the tree (formulas.toml, formulas.py, measures.py). solving.py picks the reading.
"""
