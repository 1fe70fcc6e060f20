"""From new rows to a model's answers. The command line and Python both come this way."""

from dataclasses import dataclass

import numpy as np

from onrecord.arrays import Ints
from onrecord.data.dataset import Dataset
from onrecord.data.domains import BLANK, OTHER
from onrecord.data.labels import label_key
from onrecord.data.reading.table import Table
from onrecord.data.sources import reader_for, text_columns
from onrecord.errors import InputError, listed
from onrecord.models.model import Model
from onrecord.stats.abstention import abstaining
from onrecord.stats.values import Output
from onrecord.text.store import FeatureStore
from onrecord.text.texts import NO_DOMAIN, Texts
from onrecord.text.tokens import tokenise
from onrecord.wording import counted, percent


@dataclass(frozen=True)
class Inputs:
    """What the rows that a model was trained on looked like."""

    text: list[str]
    tokens: str
    id: str | None
    domain: str | None
    domain_names: list[str]  # empty unless the model is fitted per domain
    columns: list[str]  # all that played a part, by which a header is known

    @classmethod
    def of(cls, dataset: Dataset, model: Model) -> Inputs:
        data = dataset.settings
        return cls(
            text=list(data.text),
            tokens=data.tokens or "words",
            id=data.id,
            domain=data.domain,
            domain_names=dataset.domain_names if model.is_per_domain else [],
            columns=list(reader_for(data).named),
        )


@dataclass(frozen=True)
class Abstention:
    target_accuracy: float
    threshold: (
        float | None
    )  # the least confidence that is answered; None if none reaches the target


@dataclass(frozen=True)
class Predictor:
    inputs: Inputs
    model: Model
    abstention: Abstention | None = None  # set if the study has a target accuracy

    def abstain(self, output: Output) -> Ints:
        """Its labels, with `NO_ANSWER` where it is unsure."""
        return abstaining(output, self.confident_threshold())

    def confident_threshold(self) -> float:
        if self.abstention is None:
            raise InputError(
                "This model has no threshold to abstain by. That needs a model that gives scores, "
                "and `target_accuracy` under [experiments] in its study."
            )
        if self.abstention.threshold is None:
            raise InputError(
                "This model would abstain on every row: on its validation rows, no threshold was "
                f"shown to reach {percent(self.abstention.target_accuracy)} accuracy. Lower "
                "`target_accuracy`, label more rows, or choose another model."
            )
        return self.abstention.threshold

    def output(self, table: Table, text: list[str], domains: Ints) -> Output:
        """One answer for each row, in order. `text` names the table's columns of text."""
        columns = text_columns(table, text)
        columns.columns = self.inputs.text
        tokens = tokenise(columns, self.inputs.tokens)
        if empty := int(np.sum(tokens.lengths == 0)):
            table.notes.append(f"{counted(empty, 'row')} had no text, so the label is a guess.")
        store = FeatureStore(Texts(columns, tokens, domains, table.frame))
        return self.model.predict(store, np.arange(len(columns)))

    def domains(self, table: Table, domain: str | None, option: str) -> Ints:
        """`domain` names a column, or else the one domain of every row. It came as `option`."""
        if not self.model.is_per_domain:
            return np.full(len(table.frame), NO_DOMAIN)
        names = self.inputs.domain_names
        column = table.find(domain or self.inputs.domain or "domain")
        if column is None and domain is None:
            raise InputError(
                f"This model is fitted per domain, and {table.name} does not say which. "
                f"Give {option} a column, or one of {listed(names)}."
            )
        values = table.frame[column].to_list() if column else [domain] * len(table.frame)
        places = {label_key(name): place for place, name in enumerate(names)}
        unseen = places.get(OTHER, NO_DOMAIN) if column else NO_DOMAIN
        found = np.array([places.get(label_key(str(value)) or BLANK, unseen) for value in values])
        if len(unknown := np.flatnonzero(found == NO_DOMAIN)):
            row = int(unknown[0])
            where = table.place(row) if column else option
            raise InputError(f"{where}: {values[row]!r} is not one of the domains {listed(names)}.")
        return found
