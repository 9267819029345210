import signal

# A run in the background ignores Ctrl-C, and so would the child processes that some tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
