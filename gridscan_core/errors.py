"""The errors that users are meant to see."""


class InputError(ValueError):
    """Data or settings that cannot be used. The message is plain text: the cause, then the remedy."""


class AmbiguityError(InputError):
    """A file can be read in more than one way. Read it again with `option` set to one of `choices`."""

    def __init__(self, message: str, option: str = "", choices: tuple[object, ...] = ()) -> None:
        super().__init__(message)
        self.option, self.choices = option, choices
