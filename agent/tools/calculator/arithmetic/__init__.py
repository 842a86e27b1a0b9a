"""From a tree to its value."""
