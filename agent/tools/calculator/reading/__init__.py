"""From a request in English or Chinese to its tree."""
