"""The error that unusable data raises."""


class DataError(ValueError):
    """The data cannot be used. The message names the value, where it is, and the cure."""
