"""Seeded corpora with dates, in which the texts may change as time passes."""

import random
from datetime import datetime, timedelta

from corpora import text_on

START = datetime(2025, 1, 1)


def dated_rows(count=600, changed=0.0, signal=0.4, seed=0):
    """A year of rows in order. In the latest fifth, a share of texts take up two new topics."""
    draw, records = random.Random(seed), []
    for place in range(count):
        label = draw.randrange(2)
        text = text_on(draw, label, signal=signal)
        if place >= 0.8 * count and draw.random() < changed:
            text = text_on(draw, 2 + label, topics=1, signal=0) + "".join(
                f" new{label}x{draw.randrange(8)}" for _ in range(8)
            )
        when = START + timedelta(days=365 * place / count, seconds=draw.randrange(3600))
        row = {"id": f"r{place}", "text": text, "label": ("ham", "spam")[label]}
        records.append(row | {"sent": when.isoformat(timespec="seconds")})
    return records
