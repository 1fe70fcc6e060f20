"""Small phrases shared by the terminal, the checks and the pages."""

from collections.abc import Iterable


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def joined(words: Iterable[str], last: str = "and") -> str:
    *others, final = list(words) or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


def quoted(text: str) -> str:
    return f"“{text}”"


def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def decimals(value: float, signed: bool = False, places: int = 3) -> str:
    """Three places, or more where three would pass a value off as exactly 0 or 1."""
    while places < 6 and round(value, places) in (0, 1) and abs(value - round(value)) > 5e-7:
        places += 1
    return f"{round(value, places) + 0.0:{'+' if signed else ''}.{places}f}"


def percent(share: float) -> str:
    if 0 < min(share, 1 - share) < 0.0001:
        return "under 0.01%" if share < 0.5 else "over 99.99%"
    places = 1 if 0 < share < 0.0995 or 0.99 < share < 1 else 0
    return f"{share:.{places + (0 < min(share, 1 - share) < 0.0005)}%}".replace(".0%", "%")


def seconds(value: float) -> str:
    if value < 0.0995:
        return f"{value * 1000:.0f} ms" if value >= 0.001 else "under 1 ms"
    return f"{value:.{2 if value < 1 else 1 if value < 100 else 0}f} s"


def size(byte_count: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if byte_count >= scale:
            return f"{byte_count / scale:.{1 if byte_count < 10 * scale else 0}f} {unit}"
    return f"{byte_count:.0f} bytes"
