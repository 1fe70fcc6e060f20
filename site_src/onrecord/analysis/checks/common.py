"""What several checks say alike."""

from onrecord.results import Figure, Finding
from onrecord.wording import decimals

NEEDS_TRAINING = Finding("not-applicable", "This needs training rows, and the study has none.")


def spelt(figure: Figure) -> str:
    if figure.low is None or figure.high is None:
        return "undefined"
    return f"{decimals(figure.value)} ({decimals(figure.low)} to {decimals(figure.high)})"
