"""Exit statuses."""

from enum import IntEnum


class Status(IntEnum):
    YES = 0
    NO = 1
    BAD_INPUT = 2
    UNKNOWN = 3
    BUG = 70  # Python would give 1, which means "no"
    INTERRUPTED = 130
    CLOSED_PIPE = 141  # as if by SIGPIPE
