"""Turn labelled text into a static site that says how good a classifier really is."""

from onrecord.errors import FalseClaimError, InputError, OnrecordError

# The command line then starts at once, and serving a model loads none of the site's code.
lazy from onrecord.api import Report, build, report
lazy from onrecord.shipping.classifier import TextClassifier, load

__all__ = [
    "FalseClaimError",
    "InputError",
    "OnrecordError",
    "Report",
    "TextClassifier",
    "build",
    "load",
    "report",
]
