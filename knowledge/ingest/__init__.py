"""From a file to its stored passages."""
