class JibikiError(Exception):
    """A failure whose message is one line that a user can act on."""
