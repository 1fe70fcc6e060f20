"""A diff in words and tables, which the terminal, a pull request and /history all show."""

from collections.abc import Iterator
from typing import NamedTuple

from onrecord.history.settings import recorded_settings
from onrecord.history.snapshots import TODAY
from onrecord.records.figures import Figures
from onrecord.records.values import Cited
from onrecord.results import Figure, Results, Verdict
from onrecord.site.downloads import markdown_text, table_markdown
from onrecord.site.tables import Cell, DisplayTable, heading
from onrecord.stats.metrics import METRICS
from onrecord.stats.values import Difference, Estimate
from onrecord.study.settings import Settings
from onrecord.wording import counted, joined, quoted
lazy from onrecord.history.diff import Change, Diff, RowChanges

NAMED_CLASSES = 8


class Section(NamedTuple):
    title: str
    sentences: list[str]
    table: DisplayTable | None = None


class DiffText(NamedTuple):
    title: str
    finding: str
    sections: list[Section]


def diff_of(old: Figures, new: Figures, settings: Settings) -> Diff:
    """`old` is a snapshot's, and `settings` are today's."""
    assert old.snapshot
    later = new.snapshot.header["settings"] if new.snapshot else recorded_settings(settings)
    rescored = new.rescored(old.snapshot.name)
    return Diff(old.results, new.results, rescored, old.snapshot.header["settings"], later)


def name_of(figures: Figures) -> str:
    return figures.snapshot.name if figures.snapshot else TODAY


def described(diff: Diff, old: str, new: str) -> DiffText:
    rescored = old if diff.is_same_test else f"{old} rescored"
    sections = [
        Section("Data", list(data_changes(diff))),
        settings_section(diff, old, new),
        subject_section(diff, old, new),
        classes_section(diff, rescored, new),
        models_section(diff, rescored, new),
        checks_section(diff),
        rows_section(diff),
    ]
    return DiffText(f"From {old} to {new}", finding(diff, old), list(filter(None, sections)))


def title_of(diff: Diff, metric: str) -> str:
    return diff.new.target.metrics[metric].title


def subject_title(results: Results) -> str:
    return results.models[results.shipped(results.subject)].title


def score(figure: Figure | Estimate | None) -> Cell:
    if figure is None or figure.value is None:
        return "–"
    return Cited(
        "", Figure("estimate", "", "", figure.value, figure.low, figure.high), part="value"
    )


def gap(difference: Difference) -> Cited:
    """To three places, since stored scores are rounded and a smaller gap may be only that."""
    ends = (difference.value, difference.low, difference.high)
    value, low, high = (None if end is None else round(end, 3) for end in ends)
    figure = Figure("estimate", "", difference.method, value, low, high)
    return Cited("", figure, Verdict(difference, difference.p, 1))


def finding(diff: Diff, old: str) -> str:
    if (gate := diff.gate) is None:
        reason = diff.rescored.left_out or "They have no metric in common."
        return f"The subject cannot be compared with that of the snapshot {old}. {reason}"
    change, rows = (
        diff.subject[gate.metric],
        counted(len(diff.rescored.predictions.keys), "test row"),
    )
    if diff.is_unmoved:
        return f"The subject gets the same rows right as in the snapshot {old}, of {rows}."
    relation = "is not shown to be better or worse"
    if gate.least_loss > 0 or gate.most_loss < 0:
        relation = "is worse" if gate.least_loss > 0 else "is better"
    return (
        f"The subject {relation} than in the snapshot {old}. On the same {rows}, "
        f"{title_of(diff, gate.metric)} went from {score(change.old)} to {score(change.new)}: "
        f"{gap(change.difference)}."
    )


def gate_words(diff: Diff, margin: float) -> tuple[bool, str]:
    """Whether the gate fails, and why."""
    if (gate := diff.gate) is None:
        return False, "The gate cannot tell, since the two subjects cannot be compared."
    worse = f"worse by more than {margin:g} in {title_of(diff, gate.metric)}"
    if gate.least_loss > margin:
        return True, f"The gate fails: the subject is shown to be {worse}."
    if gate.most_loss <= margin:
        return False, f"The gate passes: the subject is shown not to be {worse}."
    if diff.is_unmoved:
        return False, (
            "The gate passes: the subject gets the same test rows right. The test set is too small "
            f"to rule out a loss of up to {gate.most_loss:.3f} on other texts."
        )
    return False, (
        f"The gate passes, but the test set is too small to show whether the subject is {worse}. "
        f"A loss of up to {gate.most_loss:.3f} cannot be ruled out."
    )


def row_changes(rows: RowChanges, noun: str) -> str:
    if rows.is_same:
        return f"The {counted(rows.after, noun)} are the same, with the same labels."
    counts = {"added": rows.added, "removed": rows.removed, "relabelled": rows.relabelled}
    counts |= {"edited": rows.edited} if rows.edited else {}
    how = joined(f"{number:,} {what}" for what, number in counts.items())
    before = f", from {rows.before:,}" if rows.before != rows.after else ""
    return f"There are {counted(rows.after, noun)}{before}: {how}."


def data_changes(diff: Diff) -> Iterator[str]:
    yield row_changes(diff.rows, "row")
    yield row_changes(diff.test_rows, "test row")
    gone = [
        f"{quoted(old)} is now {quoted(new)}" if new else f"{quoted(old)} is gone"
        for old, new in diff.gone_classes.items()
    ]
    if changes := gone + [f"{quoted(name)} is new" for name in diff.new_classes]:
        others = len(changes) - NAMED_CLASSES
        more = [f"{others:,} more changed"] if others > 0 else []
        yield f"Of the {diff.new.target.nouns}, {joined(changes[:NAMED_CLASSES] + more)}."


def settings_section(diff: Diff, old: str, new: str) -> Section:
    rows: list[list[Cell]] = [
        [name, *("not set" if value is None else value for value in values)]
        for name, values in diff.settings.items()
    ]
    sentences = [] if rows else ["No setting that decides the results has changed."]
    versions = diff.old.versions, diff.new.versions
    if upgraded := [n for n in versions[1] if versions[0].get(n) not in (None, versions[1][n])]:
        changes = (f"{n} went from {versions[0][n]} to {versions[1][n]}" for n in upgraded)
        sentences.append(f"{joined(changes)}.")
    table = DisplayTable("The settings that changed.", ["Setting", old, new], rows)
    return Section("Settings", sentences, table if rows else None)


def change_cells(change: Change) -> list[Cell]:
    return [score(change.old), score(change.new), gap(change.difference)]


def subject_section(diff: Diff, old: str, new: str) -> Section:
    was, now = subject_title(diff.old), subject_title(diff.new)
    sentences = [f"The subject {'is still' if was == now else f'was {was}, and is now'} {now}."]
    if (gate := diff.gate) is None:
        return Section("Subject", sentences)
    recorded, change = diff.recorded(gate.metric), diff.subject[gate.metric]
    rows = len(diff.rescored.predictions.keys)
    if is_same_test := diff.is_same_test:
        sentences.append("The test set is the same, so any change is the model's.")
    elif recorded and recorded.value is not None and change.old.value is not None:
        sentences.append(
            f"The change of test set moves the old subject's {title_of(diff, gate.metric)} from "
            f"{score(recorded)} to {score(change.old)}. The change of model takes it from there "
            f"to {score(change.new)}."
        )
    if rows < diff.test_rows.after:
        shared = f"The two are compared on {rows:,} of the {diff.test_rows.after:,} test rows."
        sentences += [shared, diff.rescored.left_out]

    is_same_class = diff.old.target.positive_label == diff.new.target.positive_label
    cells: list[list[Cell]] = []
    for metric, change in diff.subject.items():
        is_of_class = METRICS[metric].per_label or METRICS[metric].binary_only
        recorded = diff.recorded(metric) if is_same_class or not is_of_class else None
        then: list[Cell] = [] if is_same_test else [score(recorded)]
        cells.append([heading(metric, diff.new.target), *then, *change_cells(change)])
    olds = [old] if is_same_test else [f"{old} as recorded", f"{old} rescored"]
    caption = (
        f"The change is {new} minus {olds[-1]}, paired on {counted(rows, 'row')}. Its 95% "
        "interval does not allow for how many metrics there are."
    )
    return Section(
        "Subject", sentences, DisplayTable(caption, ["Metric", *olds, new, "Change"], cells)
    )


def classes_section(diff: Diff, old: str, new: str) -> Section | None:
    rows = [[name, *change_cells(change)] for name, change in diff.classes.items()]
    target, metric = diff.new.target, diff.new.target.metrics[diff.class_metric].title
    caption = f"The {target.nouns} whose {metric} is shown to move, allowing for their number."
    table = DisplayTable(caption, [target.noun.title(), old, new, "Change"], rows)
    return Section(target.nouns.title(), [], table) if rows else None


def models_section(diff: Diff, old: str, new: str) -> Section | None:
    if not diff.models or list(diff.models) == [diff.old.subject] == [diff.new.subject]:
        return None
    rows = [[diff.new.models[n].title, *change_cells(c)] for n, c in diff.models.items()]
    shared = counted(int(diff.pairing.is_answered[diff.pairing.test_rows].sum()), "test row")
    caption = (
        f"{heading(diff.new.metric, diff.new.target)} of each model that both have, "
        f"on {shared} that both have."
    )
    return Section("Models", [], DisplayTable(caption, ["Model", old, new, "Change"], rows))


def checks_section(diff: Diff) -> Section:
    sentences = [
        f"The check {name} went from {was.status} to {now.status}. {now.message}"
        for name, (was, now) in diff.checks.items()
    ]
    return Section("Checks", sentences or ["No check has turned."])


def rows_section(diff: Diff) -> Section | None:
    if diff.fixed_and_broken is None:
        return None
    fixed, broken = diff.fixed_and_broken
    rows = counted(len(diff.rescored.predictions.keys), "row")
    sentence = (
        f"Of {rows}, {fixed:,} fixed and {broken:,} broken. A fixed row is one that only the new "
        "subject gets right, and a broken row one that only the old subject does."
    )
    outputs = diff.rescored.predictions.output, diff.new.predictions[diff.new.subject].output
    has_runs = any(output.other_runs for output in outputs)
    return Section("Rows", [sentence, *(["Of repeated runs, this counts the first."] * has_runs)])


def as_markdown(text: DiffText, gate: str) -> str:
    blocks = [f"## {markdown_text(text.title)}", markdown_text(text.finding)]
    blocks += [f"**{markdown_text(gate)}**"] if gate else []
    for section in text.sections:
        blocks += [f"### {section.title}", *map(markdown_text, section.sentences)]
        if table := section.table:
            blocks.append(table_markdown(table).rstrip())
    return "\n\n".join(blocks) + "\n"
