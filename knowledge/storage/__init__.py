"""The documents as they are stored, in Chroma and beside it."""
