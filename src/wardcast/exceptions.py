"""Exceptions that the user can fix."""


class ValidationError(Exception):
    """Invalid input. The message names the cause and the fix, so it is shown without a traceback."""
