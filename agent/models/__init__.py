"""Language models: a server, the embedded one, or none."""
