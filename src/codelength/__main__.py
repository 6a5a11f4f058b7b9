"""`python -m codelength`."""

from codelength.cli import main

main()
