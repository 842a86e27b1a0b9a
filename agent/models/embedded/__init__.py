"""A small chat model that runs in this process."""
