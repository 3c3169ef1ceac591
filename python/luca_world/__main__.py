"""`python -m luca_world` is the luca command."""

from luca_world._program import main

main()
