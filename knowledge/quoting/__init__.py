"""From a passage that answers to the quote that is shown."""
