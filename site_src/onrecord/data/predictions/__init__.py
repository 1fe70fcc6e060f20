"""Another system's predictions: matching them to the test rows, and reading what they say."""

from onrecord.data.predictions.file import meant_rows
from onrecord.data.predictions.output import read_runs

__all__ = ["meant_rows", "read_runs"]
