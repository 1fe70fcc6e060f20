"""The command line. Its imports are lazy, so that `--help` is instant."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

lazy from onrecord.cli import predict as steps
lazy from onrecord.cli.accept import accept as run_accept
lazy from onrecord.cli.diff import diff as run_diff
lazy from onrecord.cli.export import described
lazy from onrecord.cli.export import export as run_export
lazy from onrecord.cli.freeze import freeze_split
lazy from onrecord.cli.init import init as run_init
lazy from onrecord.cli.new import new_record
lazy from onrecord.cli.serve import serve as run_serve
lazy from onrecord.cli.snapshot import snapshot as run_snapshot
lazy from onrecord.cli.terminal import Progress, announce, exit_if_unmet, plain_errors, tell
lazy from onrecord.errors import InputError
lazy from onrecord.pipeline import build as run_build
lazy from onrecord.study.reports import report_study
lazy from onrecord.study.study import Study

app = typer.Typer(
    help="Turn labelled text into a static site that says how good a classifier really is.",
    no_args_is_help=True,
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

StudyFolder = Annotated[Path, Argument(metavar="STUDY", help="The study's folder.")]
StudyOption = Annotated[Path, Option("--study", metavar="STUDY", help="The study's folder.")]
Header = Annotated[
    bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The encoding, such as cp1252.")]
Delimiter = Annotated[
    str | None, Option(metavar="TEXT", help="What stands between cells, such as @ or tab.")
]
Quote = Annotated[str | None, Option(metavar="double|single|none", help="How cells are quoted.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")]
TextColumns = Annotated[
    list[str] | None, Option(metavar="COL", help="The text. Repeat to join several.")
]


def column(help: str) -> Any:
    return Option(metavar="COL", help=help)


@dataclass(frozen=True)
class DataOptions:
    """What `report` and `init` both take. Whatever is left out is inferred."""

    data: Annotated[
        list[Path], Argument(metavar="DATA...", help="Files or folders of labelled text.")
    ]
    text: TextColumns = None
    label: Annotated[list[str] | None, column("The label. Repeat for yes-or-no columns.")] = None
    label_separator: Annotated[
        str | None, Option(metavar="TEXT", help="What stands between a row's labels, or none.")
    ] = None
    label_names: Annotated[
        Path | None, Option(metavar="FILE", help="Names for label numbers, one on each line.")
    ] = None
    label_from_filename: Annotated[
        bool, Option("--label-from-filename", help="Each file or folder is one class.")
    ] = False
    id: Annotated[str | None, column("Each row's id.")] = None
    domain: Annotated[str | None, column("Where a text comes from.")] = None
    group: Annotated[str | None, column("Rows that share it stay on one side of the split.")] = None
    slice: Annotated[list[str] | None, column("Break the results down by it. Repeatable.")] = None
    positive: Annotated[str | None, Option(metavar="LABEL", help="The class to detect.")] = None
    test: Annotated[list[Path] | None, Option(metavar="DATA", help="A test set.")] = None
    split: Annotated[str | None, column("Says train or test for each row.")] = None
    folds: Annotated[
        int | None, Option(metavar="K", help="Cross-validate. The default under 2,000 rows.")
    ] = None
    holdout: Annotated[bool, Option("--holdout", help="Test on a random fifth.")] = False
    time: Annotated[str | None, column("Each row's date. Tests on the latest rows.")] = None
    time_format: Annotated[
        str | None,
        Option(metavar="FORMAT", help="day-first, month-first, year-first or a strftime pattern."),
    ] = None
    test_after: Annotated[
        str | None, Option(metavar="DATE", help="Default: where the latest fifth starts.")
    ] = None
    models: Annotated[str | None, Option(metavar="A,B", help="Presets to train.")] = None
    pretrained: Annotated[
        bool, Option("--pretrained", help="Also train models on a downloaded sentence encoder.")
    ] = False
    predictions: Annotated[
        list[str] | None, Option(metavar="NAME=FILE", help="Another system's answers.")
    ] = None
    metric: Annotated[str, Option(metavar="NAME", help="What to tune for and lead with.")] = (
        "macro_f1"
    )
    title: Annotated[str | None, Option(metavar="TEXT", help="The site's title.")] = None
    examples: Annotated[
        bool, Option("--examples", help="Publish sample and misclassified texts.")
    ] = False
    seed: Annotated[int, Option(metavar="N", help="Seeds the split and the fits.")] = 0
    header: Header = None
    encoding: Encoding = None
    delimiter: Delimiter = None
    quote: Quote = None
    sheet: Sheet = None

    def study(self) -> Study:
        options = {field.name: getattr(self, field.name) for field in fields(self)}
        options["slices"] = options.pop("slice")
        options["models"] = [
            name.strip() for name in (self.models or "").split(",") if name.strip()
        ]
        pairs = [given.partition("=")[::2] for given in self.predictions or []]
        if not all(all(pair) for pair in pairs) or len(dict(pairs)) < len(pairs):
            raise InputError("Give each --predictions its own name, as in bert=bert.csv.")
        options["predictions"] = dict(pairs)
        return report_study(**options)


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Register a command, spreading a first `DataOptions` parameter into its options."""
    own = list(inspect.signature(function).parameters.values())
    shared = (
        dict(inspect.signature(DataOptions).parameters) if own[0].annotation is DataOptions else {}
    )

    @wraps(function)
    def run(**given: Any) -> None:
        first = [DataOptions(**{name: given.pop(name) for name in shared})] if shared else []
        with plain_errors():
            function(*first, **given)

    parameters = [*shared.values(), *own[1:]] if shared else own
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return app.command()(run)


def build_and_announce(study: Study, out: Path) -> None:
    announce(run_build(study, out, Progress()))


@command
def report(
    options: DataOptions,
    out: Annotated[Path, Option(metavar="DIR", help="Where the site goes.")] = Path("site"),
) -> None:
    """From data to a site in one step, with no settings file."""
    build_and_announce(options.study(), out)


@command
def init(
    options: DataOptions,
    dir: Annotated[Path, Option(metavar="STUDY", help="Where the study goes.")] = Path(),
) -> None:
    """Start a study: settings, a first record, .gitignore and a workflow."""
    tell("\n".join(run_init(options.study(), dir, Progress())))


@command
def build(
    study: StudyFolder = Path(),
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: STUDY/site.")] = None,
) -> None:
    """Build a study's site."""
    build_and_announce(Study.open(study), out or study / "site")


@command
def serve(
    study: StudyFolder = Path(), port: Annotated[int, Option(min=0, max=65535)] = 8000
) -> None:
    """Preview a study on this machine, rebuilding at every save."""
    run_serve(study, port)


@command
def new(
    title: str,
    supersedes: Annotated[
        list[str] | None, Option(metavar="DR-002", help="A record that it replaces.")
    ] = None,
    study: StudyOption = Path(),
) -> None:
    """Start the next decision record."""
    tell(f"Wrote {new_record(Study.open(study), title, supersedes or [])}")


@command
def accept(
    record: Annotated[str, Argument(metavar="DR-002", help="The record.")],
    study: StudyOption = Path(),
) -> None:
    """Accept a record, and pin it to a snapshot of today's results."""
    tell("\n".join(run_accept(Study.open(study), record, Progress())))


@command
def snapshot(
    name: Annotated[str, Argument(metavar="NAME", help="Such as v1.")], study: StudyOption = Path()
) -> None:
    """Keep today's results in snapshots/NAME/, to be committed."""
    tell("\n".join(run_snapshot(Study.open(study), name, Progress())))


@command
def diff(
    old: Annotated[str | None, Argument(help="A snapshot. Default: the latest.")] = None,
    new: Annotated[str | None, Argument(help="A later one. Default: today's results.")] = None,
    study: StudyOption = Path(),
    fail_if_worse: Annotated[
        float | None,
        Option(metavar="MARGIN", help="Exit with 1 if the subject is shown worse by more."),
    ] = None,
    markdown: Annotated[bool, Option("--markdown", help="Write it for a pull request.")] = False,
    since: Annotated[
        str | None, Option(metavar="COMMIT", help="Start from that commit's latest snapshot.")
    ] = None,
) -> None:
    """Say what changed since a snapshot: data, settings, figures, checks and rows."""
    opened = Study.open(study, may_call=False)
    if run_diff(opened, (old, new), since, fail_if_worse, markdown, Progress()):
        sys.exit(1)


@command
def split(
    study: StudyFolder = Path(),
    folds: Annotated[bool, Option("--folds", help="Freeze folds, not one test set.")] = False,
) -> None:
    """Freeze the split in split.csv, so that others can train on it."""
    tell("\n".join(freeze_split(Study.open(study), folds, Progress())))


@command
def predict(
    data: Annotated[Path, Argument(metavar="DATA", help="The rows to label.")],
    study: StudyOption = Path(),
    model: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="A model, or an exported one. Default: the subject."),
    ] = None,
    text: TextColumns = None,
    domain: Annotated[
        str | None, Option(metavar="COL|NAME", help="For a model fitted per domain.")
    ] = None,
    abstain: Annotated[
        bool, Option("--abstain", help="Leave the label empty where the model is unsure.")
    ] = False,
    submission: Annotated[
        str | None, Option(metavar="ID,LABEL", help="Write two columns with these headers.")
    ] = None,
    label_separator: Annotated[
        str | None, Option(metavar="TEXT", help="What joins a row's labels. Default: |.")
    ] = None,
    number_from: Annotated[
        int | None, Option(metavar="N", help="Number the rows, in place of their ids.")
    ] = None,
    header: Header = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    quote: Quote = None,
    sheet: Sheet = None,
) -> None:
    """Label new rows. Writes CSV to stdout: id, label, probability."""
    if not data.exists():  # before any training
        raise InputError(f"{data} does not exist.")
    predictor = steps.find_predictor(model, study, Progress())
    table = steps.read_new_rows(
        data,
        predictor.inputs,
        text=text or [],
        header=header,
        encoding=encoding,
        delimiter=delimiter,
        quote=quote,
        sheet=sheet,
    )
    separator = steps.separator_of(label_separator, predictor.model.target)
    answers = steps.answers_for(predictor, table, text or [], domain, abstain, separator)
    for note in table.notes:
        tell(note, aside=True)
    answers = answers if number_from is None else steps.numbered(answers, number_from)
    answers = steps.as_submission(answers, submission) if submission else answers
    sys.stdout.buffer.write(answers.write_csv().encode())


@command
def export(
    out: Annotated[Path, Option(metavar="FILE", help="Where the model goes.")],
    study: StudyFolder = Path(),
    model: Annotated[
        str | None, Option(metavar="NAME", help="Default: the study's subject.")
    ] = None,
    include_training_rows: Annotated[
        bool, Option("--include-training-rows", help="Allow a model that keeps them, as knn does.")
    ] = False,
) -> None:
    """Write a model to one file, which works without the study or its data."""
    evaluation, card = run_export(Study.open(study), model, out, include_training_rows, Progress())
    tell("\n".join(described(card, out)))
    exit_if_unmet(evaluation.unmet)


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):  # a redirected stream on Windows is not UTF-8
        stream.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    app(arguments, prog_name="onrecord")
