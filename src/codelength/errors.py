"""The error that unusable data raises."""


class DataError(ValueError):
    """The data cannot be used. The message names the value, where it is, and the cure."""


class NoValues(DataError):
    """A file has nothing to read, which for one that is still growing is no fault."""


class BadValue(DataError):
    """A `DataError` about one value, which a command can restate with the row of its file."""

    def __init__(self, what: str, index: int, cure: str) -> None:
        super().__init__(what, index, cure)
        self.what, self.index, self.cure = what, index, cure

    def at(self, place: str) -> str:
        return f"{self.what} at {place}. {self.cure}"

    def __str__(self) -> str:
        return self.at(f"index {self.index}")
