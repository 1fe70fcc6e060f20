"""Another system's predictions: matching them to the test rows, and reading what they say."""

from onrecord.data.predictions.file import predicted_ids
from onrecord.data.predictions.output import read_output

__all__ = ["predicted_ids", "read_output"]
