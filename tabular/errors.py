"""The one error that Matchwell shows to its user."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause and is shown as it stands."""
