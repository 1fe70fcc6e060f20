"""Turn labelled text into a static site that says how good a classifier really is."""

from typing import TYPE_CHECKING, Any

from onrecord.errors import FalseClaimError, InputError, OnrecordError

if TYPE_CHECKING:
    from onrecord.api import Report, build, report
    from onrecord.shipping.classifier import TextClassifier, load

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


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that the command line starts at once."""
    if name not in __all__:
        raise AttributeError(f"module 'onrecord' has no attribute {name!r}")
    if name in ("TextClassifier", "load"):  # serving a model needs none of the site's code
        from onrecord.shipping import classifier

        return getattr(classifier, name)
    from onrecord import api

    return getattr(api, name)
