"""`python -m threshlogic`."""

from threshlogic.cli import main

main()
