"""What callers tell apart. Bad input raises ValueError, and a full queue `Busy`."""


class Unavailable(RuntimeError):
    """The documents cannot be used just now. The message names the cause and what to do; the next call tries again."""


class StoreEmptied(Unavailable):
    """The store no longer has the collections that were opened, as when a server comes back on a new disk."""


class NameTaken(ValueError):
    """A different file has this name, and the caller did not want it replaced unasked."""
