"""The exports of two annotation tools, Label Studio and Prodigy."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import polars as pl

from onrecord.data.reading.nested import cell_text, follow
from onrecord.data.reading.options import ReadOptions
from onrecord.data.reading.table import ITEM_MARK, ITEMS_OF, Table, from_rows

PRODIGY_ANSWERS = {"accept", "reject", "ignore"}


def is_task(item: Any) -> bool:
    """Label Studio has a task for each text, with what each person chose for it."""
    return (
        isinstance(item, dict)
        and isinstance(item.get("data"), dict)
        and isinstance(item.get("annotations", item.get("completions")), list)
    )


def read_tasks(tasks: Iterable[Any], name: str, named: Collection[str]) -> Table:
    questions: set[str] = set()
    answered: list[Collection[str] | None] = []  # each task's questions, if anyone did the task
    disputed = 0

    def rows() -> Iterator[dict[str, Any]]:
        nonlocal disputed
        for task in tasks:
            task = task if is_task(task) else {"data": {}}
            row = {"id": task.get("id")} | task["data"]
            answers = answers_to(task)
            agreed = {key: list(given.pop()) for key, given in answers.items() if len(given) == 1}
            disputed += len(agreed) < len(answers)
            questions.update(answers)
            answered.append(set(answers) if annotations_of(task) else None)
            paths = {path: follow(task, path) for path in named if "." in path}
            found = {path: value for path, value in paths.items() if value is not None}
            yield row | found | {f"answer to {key}": value for key, value in agreed.items()}

    table = from_rows(rows(), name, named)
    for question in questions:
        chose_none = [done is not None and question not in done for done in answered]
        adopt_answers(table, question, pl.Series(chose_none))
    table.note("took no label from {} whose annotations disagree", disputed, "task")
    return table


def adopt_answers(table: Table, question: str, chose_none: pl.Series) -> None:
    """The answers take the question's name, even from a field that was imported with the text."""
    answers = f"answer to {question}"
    if answers not in table.columns:
        return
    items = pl.when(chose_none).then(pl.lit(ITEM_MARK)).otherwise(table.frame[ITEMS_OF + answers])
    table.frame = table.frame.with_columns(items.alias(ITEMS_OF + answers))
    if question in table.columns:
        imported = f"data.{question}"
        table.frame = table.frame.drop(imported, ITEMS_OF + imported, strict=False)
        table.rename({question: imported})
    table.rename({answers: question})
    table.label_columns.add(question)


def annotations_of(task: dict[str, Any]) -> list[dict[str, Any]]:
    annotations = dicts_in(task.get("annotations", task.get("completions")))
    made = [annotation for annotation in annotations if not annotation.get("was_cancelled")]
    return [annotation for annotation in made if annotation.get("ground_truth")] or made


def answers_to(task: dict[str, Any]) -> dict[str, set[tuple[str, ...]]]:
    """The different answers given to each question. A model's predictions are no answers."""
    answers = defaultdict(set)
    for annotation in annotations_of(task):
        for result in dicts_in(annotation.get("result")):
            if chosen := choices_in(result.get("value")):
                answers[str(result.get("from_name") or "label").strip()].add(chosen)
    return answers


def choices_in(value: Any) -> tuple[str, ...]:
    """Choices made for a span of the text are not labels of the text."""
    if not isinstance(value, dict) or "start" in value:
        return ()
    chosen = value.get("choices") or value.get("taxonomy") or value.get("rating") or []
    paths = chosen if isinstance(chosen, list) else [chosen]
    names = (" > ".join(map(str, p)) if isinstance(p, list) else cell_text(p) for p in paths)
    return tuple(sorted(names))


def dicts_in(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def apply_prodigy_answers(table: Table, options: ReadOptions) -> Table:
    """A label counts only where the answer is `accept`. Any other table is returned as it is."""
    # The choice interface lists what was chosen under `accept`; the binary one judges a `label`.
    answer, label = table.find("answer"), table.find("accept") or table.find("label")
    if not answer or not label:
        return table
    answers, labels = table.frame[answer].str.strip_chars().str.to_lowercase(), table.frame[label]
    given = set(answers.unique()) - {""}
    if not given or not given <= PRODIGY_ANSWERS or options.is_named(answer):
        return table
    asked = set(labels.unique()) - {""}
    is_yes_or_no = label == table.find("label") and len(asked) == 1
    rejected = f"not {asked.pop()}" if is_yes_or_no else ""
    accepted = pl.when(answers == "accept").then(labels)
    judged = accepted.when(answers == "reject").then(pl.lit(rejected)).otherwise(pl.lit(""))
    # Left in, the answers would give a model the label of a yes-or-no question.
    table.frame = table.frame.with_columns(judged.alias(label)).drop(answer)
    if label in table.list_columns:
        items = pl.when(answers == "accept").then(table.frame[ITEMS_OF + label])
        table.frame = table.frame.with_columns(items.otherwise(pl.lit("")))
    table.label_columns.add(label)
    lost = int(((answers != "accept") & (table.frame[label] == "")).sum())
    table.note("took no label from {} rejected or ignored", lost, "row")
    return table
