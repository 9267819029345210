"""Every error that threshlogic raises on purpose."""


class ThreshlogicError(Exception):
    """The root of all our errors. The message names the place and the cause."""


class InputError(ThreshlogicError, ValueError):
    """A source, an option or an argument cannot be used as it is."""


class ProofError(ThreshlogicError):
    """The checker rejected a piece of evidence."""
