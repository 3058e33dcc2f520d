"""The errors that users see as one line, without a traceback."""


class GlyphnasError(Exception):
    """The command cannot go on. The message says what was found, where, and what to do."""


class InputError(GlyphnasError):
    """A file, folder or setting that the user gave cannot be used."""
