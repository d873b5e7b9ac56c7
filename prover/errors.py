"""The one error that means "your input", never "our bug"."""


class InputError(ValueError):
    """Bad input or set-up. The message gives the value, the cause and the remedy."""
