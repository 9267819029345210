"""Truth tables as files."""
