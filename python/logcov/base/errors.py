"""The errors that a user can cause."""


class LogcovError(ValueError):
    """Bad input. The message names the source and the cause."""
