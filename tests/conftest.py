import signal

import pytest

from threshlogic.budget import worker_count

# A run in the background ignores Ctrl-C, and so would the child processes that some tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

_MOST_WORKERS = 4  # each may compile the same kernels


def pytest_xdist_auto_num_workers(config):
    """The whole suite is shared among the cores. Tests chosen by path run in this process, unless -n N."""
    if config.args_source == pytest.Config.ArgsSource.ARGS and config.args not in (["tests"], ["tests/"]):
        return 0
    return min(worker_count(None), _MOST_WORKERS)
