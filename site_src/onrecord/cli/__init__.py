"""The command line."""

from onrecord.cli.app import main

__all__ = ["main"]
