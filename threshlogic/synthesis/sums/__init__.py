"""Find arithmetic in plain gates, and rebuild it as wide as the limits allow."""
