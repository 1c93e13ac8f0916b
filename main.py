"""Starts symbiolab from a checkout: `python main.py --help`."""

from symbiolab.cli import main

if __name__ == "__main__":
    main()
