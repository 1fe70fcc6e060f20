"""Prodigy's export, in which a label counts only where the answer is `accept`."""

import polars as pl

from onrecord.data.reading.options import ReadOptions
from onrecord.data.reading.table import Table
from onrecord.wording import counted

ANSWERS = {"accept", "reject", "ignore"}


def apply_answers(table: Table, options: ReadOptions) -> Table:
    """Any other table is returned as it is."""
    # The choice interface lists what was chosen under `accept`; the binary one judges a `label`.
    answer, label = table.find("answer"), table.find("accept") or table.find("label")
    if not answer or not label:
        return table
    answers, labels = table.frame[answer].str.strip_chars().str.to_lowercase(), table.frame[label]
    given = set(answers.unique()) - {""}
    if not given or not given <= ANSWERS or options.is_named(answer):
        return table
    asked = set(labels.unique()) - {""}
    is_yes_or_no = label == table.find("label") and len(asked) == 1
    rejected = f"not {asked.pop()}" if is_yes_or_no else ""
    accepted = pl.when(answers == "accept").then(labels)
    judged = accepted.when(answers == "reject").then(pl.lit(rejected)).otherwise(pl.lit(""))
    # Left in, the answers would give a model the label of a yes-or-no question.
    table.frame = table.frame.with_columns(judged.alias(label)).drop(answer)
    table.label_columns.add(label)
    if lost := int(((answers != "accept") & (table.frame[label] == "")).sum()):
        table.notes.append(
            f"{table.name}: took no label from {counted(lost, 'row')} rejected or ignored."
        )
    return table
