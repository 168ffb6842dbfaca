"""The errors that a user can mend."""


class InputError(ValueError):
    """Bad input. The message says what was wrong, where, and what to do; it is shown as it stands."""


class MissingRoleError(InputError):
    """The dump lacks a column that the work needs."""
