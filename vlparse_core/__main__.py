"""`python -m vlparse_core`, which is how `torchrun -m` starts the commands."""

from vlparse_core.cli.main import main

main()
