"""The mistakes and the disputed labels, as lists to browse and to download."""

import json
from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from onrecord.records.figures import Figures
from onrecord.results import Example
from onrecord.site.downloads import as_csv
from onrecord.wording import joined, percent, quoted

DISPUTED = "disputed-labels"  # no model can have this name


class Listing(NamedTuple):
    title: str
    examples: list[Example]
    script: str  # its address, and so is `csv`
    csv: str


class Fault(NamedTuple):
    """What a mistake can be filtered by."""

    missed: tuple[str, ...]
    wrong: tuple[str, ...]
    scopes: tuple[str, ...]

    @classmethod
    def of(cls, example: Example) -> Fault:
        given = example.given or ()
        missed = tuple(label for label in example.labels if label not in given)
        wrong = tuple(label for label in given if label not in example.labels)
        return cls(missed, wrong, example.scopes)


def listed(labels: tuple[str, ...]) -> str:
    return joined(map(quoted, labels)) or "no label"


@dataclass(frozen=True)
class Mistakes:
    PUBLISHED = 100  # of each model's, where a study publishes examples
    EXCERPT = 600  # characters

    figures: Figures

    def listings(self, is_local: bool) -> dict[str, Listing]:
        results, found = self.figures.results, {}
        for place, (name, examples) in enumerate(results.mistakes.items()):
            stem = f"mistakes/{place}"
            csv = "errors.csv" if name == results.subject else f"{stem}-{name}.csv"
            if results.predictions[name].output.predicted is not None or name == results.subject:
                found[name] = Listing(results.models[name].title, examples, f"{stem}.js", csv)
        if is_local:
            addresses = f"mistakes/{DISPUTED}.js", "label-issues.csv"
            found[DISPUTED] = Listing("Disputed labels", results.label_issues, *addresses)
        return found

    def files(self, is_local: bool) -> dict[str, str]:
        def made(name: str, listing: Listing) -> dict[str, str]:
            script = {listing.script: self.script(name, listing.examples, is_local)}
            return script | ({listing.csv: self.csv(listing.examples)} if is_local else {})

        files: dict[str, str] = {}
        for name, listing in self.listings(is_local).items():
            key = ("mistakes", self.figures.key, name, is_local)
            files |= self.figures.cache.get(key, partial(made, name, listing))
        return files

    def script(self, name: str, examples: list[Example], is_local: bool) -> str:
        """Those that are not shown are still counted, so that every filter has its true total."""
        shown = examples if is_local else examples[: self.PUBLISHED]
        withheld = Counter(map(Fault.of, examples[len(shown) :]))
        data: dict[str, Any] = {
            "shown": [self.excerpt(one, name == DISPUTED) for one in shown],
            "withheld": [fault._asdict() | {"count": n} for fault, n in sorted(withheld.items())],
        }
        if is_local:  # to tell which of them another model shares
            data["ids"] = [one.id for one in shown]
        return f"onrecord.mistakes.set({json.dumps(name)}, {json.dumps(data)});\n"

    def csv(self, examples: list[Example]) -> str:
        text_columns = self.figures.results.data.reading["text"]
        rows = ([e.id, e.label, e.predicted, e.probability, *e.texts] for e in examples)
        return as_csv([["id", "label", "predicted", "probability", *text_columns], *rows])

    def excerpt(self, example: Example, is_disputed: bool = False) -> dict[str, Any]:
        cut = (f"{t[: self.EXCERPT]}…" if len(t) > self.EXCERPT else t for t in example.texts)
        words = {"heading": self.heading(example, is_disputed), "text": "\n\n".join(cut)}
        return words | Fault.of(example)._asdict()

    def heading(self, example: Example, is_disputed: bool) -> str:
        labels, fault = listed(example.labels), Fault.of(example)
        if example.given is None:
            return f"Has {labels}, and was given no answer"
        sureness = "" if example.probability is None else f", at {percent(example.probability)}"
        if is_disputed:
            return f"Has {labels}, where a model that never saw it gives {listed(example.given)}"
        if not self.figures.results.target.is_multilabel:
            return f"{labels} taken for {listed(example.given)}{sureness}"
        found = tuple(label for label in example.labels if label in example.given)
        parts = {"missed": fault.missed, "wrongly given": fault.wrong, "rightly given": found}
        return "; ".join(f"{listed(some)} {how}" for how, some in parts.items() if some)
