"""Users' documents: reading, splitting, the Chroma index and search."""
