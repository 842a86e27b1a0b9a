"""The calculator's limits, and its way of saying no."""

MAX_DIGITS = 10_000
MAX_WORDS = 1_000
"""Words, numbers and symbols in one request."""
MAX_NESTING = 50


class CalculatorError(Exception):
    """Why there is no value. `cause` is a key of phrases.toml, and `details` fill its template."""

    def __init__(self, cause: str, **details: str) -> None:
        super().__init__(cause)
        self.cause = cause
        self.details = details
