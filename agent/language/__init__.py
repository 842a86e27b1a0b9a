"""What several tools read alike, in English and Chinese: numbers, units, dates and places, and the notations for it.

`automaton` matches token patterns, on which `grammar` builds a chart parser. `patterns` is for regular expressions.
"""
