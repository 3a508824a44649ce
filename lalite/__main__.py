"""`python -m lalite` is the `lalite` command."""

from lalite.cli.main import main

if __name__ == "__main__":
    main()
