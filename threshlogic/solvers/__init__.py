"""The only home of python-sat and the executor."""
