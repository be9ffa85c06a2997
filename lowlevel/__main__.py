"""`python -m lowlevel`, which is the same as the `lowlevel` command."""

from lowlevel.cli.main import main

main()
