"""Tools with typed arguments: what they declare (parameters.py), how code fills them (filling.py), and their calls."""
