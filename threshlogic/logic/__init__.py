"""Truth tables and expressions."""
