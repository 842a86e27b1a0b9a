"""The models that are fitted on routes' examples."""
