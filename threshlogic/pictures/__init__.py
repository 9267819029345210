"""Networks, cubes and tables as SVG, PNG and HTML."""
