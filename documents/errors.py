"""The one exception for mistakes that a user can put right."""


class EventiveError(ValueError):
    """Bad input or settings. The message names the cause, and the file and line where there is one."""
