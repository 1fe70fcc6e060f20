"""Label Studio's JSON export: a task for each text, with what each person chose for it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from onrecord.data.reading.nested import cell_text, follow
from onrecord.data.reading.table import Table, from_rows
from onrecord.wording import counted


def is_task(item: Any) -> bool:
    return (
        isinstance(item, dict)
        and isinstance(item.get("data"), dict)
        and isinstance(item.get("annotations", item.get("completions")), list)
    )


def read_tasks(tasks: Iterable[Any], name: str, named: Collection[str]) -> Table:
    questions: set[str] = set()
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
            paths = {path: follow(task, path) for path in named if "." in path}
            found = {path: value for path, value in paths.items() if value is not None}
            yield row | found | {f"answer to {key}": value for key, value in agreed.items()}

    table = from_rows(rows(), name, named)
    for question in questions:
        adopt_answers(table, question)
    if disputed:
        table.notes.append(
            f"{name}: took no label from {counted(disputed, 'task')} whose annotations disagree."
        )
    return table


def adopt_answers(table: Table, question: str) -> None:
    """The answers take the question's name, even from a field that was imported with the text."""
    answers = f"answer to {question}"
    if answers not in table.columns:
        return
    renamed = {answers: question}
    if question in table.columns:
        table.frame = table.frame.drop(f"data.{question}", strict=False)
        renamed[question] = f"data.{question}"
    table.frame = table.frame.rename(renamed)
    table.list_columns = {renamed.get(column, column) for column in table.list_columns}
    table.label_columns.add(question)


def answers_to(task: dict[str, Any]) -> dict[str, set[tuple[str, ...]]]:
    """The different answers given to each question. A model's predictions are no answers."""
    made = [
        annotation
        for annotation in dicts_in(task.get("annotations", task.get("completions")))
        if not annotation.get("was_cancelled")
    ]
    trusted = [annotation for annotation in made if annotation.get("ground_truth")] or made
    answers = defaultdict(set)
    for annotation in trusted:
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
