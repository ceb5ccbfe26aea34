"""The command line: parsing and printing only."""

from jgdn.cli.app import app, main

__all__ = ["app", "main"]
