"""The stages of the cascade: corrections, parsers, several requests, follow-ups, the classifier and a model."""
