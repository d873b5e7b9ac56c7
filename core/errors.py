"""The errors that never mean "our bug". Each message gives the value, the cause and the remedy."""


class InputError(ValueError):
    """Bad input."""


class SetupError(RuntimeError):
    """Something that we need does not work on this machine. No verdict, not even "unknown", may come of it."""


class TaskMisuse(ValueError):
    """The implementation called the task in a way that has no meaning."""
