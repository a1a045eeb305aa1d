"""The one kind of error that is the user's to fix."""


class InputError(Exception):
    """Bad input. The message names the cause and the fix, and is shown without a traceback."""
