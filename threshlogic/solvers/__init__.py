"""The only home of python-sat, HiGHS and the executor."""
