"""Errors that several layers know."""


class StoreError(Exception):
    """The history cannot be read or written. The message names the cause, and what to do."""


class StoreLocked(StoreError):
    """Another program holds it for now."""
