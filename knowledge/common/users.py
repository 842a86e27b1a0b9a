"""Who owns what."""

LOCAL = "local"
"""The one user on one's own machine, whose documents are the shared ones. Everybody else is a visitor."""
