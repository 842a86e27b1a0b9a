"""A query that a model proposes, and the checks that it must pass."""
