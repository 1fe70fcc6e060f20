"""The one path from a study to its site, for build.py, the command line and the Python API."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from onrecord.arrays import Ints
from onrecord.history.snapshots import Snapshot, Snapshots
from onrecord.records.document import Document, read_document
from onrecord.records.figures import Figures
from onrecord.records.names import numbered_name, record_files
from onrecord.records.record import linked_records
from onrecord.records.values import Claim
from onrecord.results import Results
from onrecord.site.destinations import Destination, local_copy_of
from onrecord.site.drafting import FIRST_RECORD, draft_first_record
from onrecord.site.pages import Site
from onrecord.site.publish import publish, taking_turns
from onrecord.stats.values import Output
from onrecord.study.fingerprint import dataset_key, results_key
from onrecord.study.study import RECORDS_FOLDER, Study

# Slow to import, and a prose edit never needs them.
lazy from onrecord.evaluator import Evaluator
lazy from onrecord.fitted import classifier_of, predictors_of, snapshot_output
lazy from onrecord.shipping.classifier import TextClassifier
lazy from onrecord.shipping.predictor import Predictor

Say = Callable[[str], None]
type Predictors = dict[str, Predictor]  # a dataclass would load the class if it named it


@dataclass(frozen=True)
class Evaluation:
    """A study's figures, and the way to the fitted models behind them."""

    study: Study
    figures: Figures
    predictors: Predictors  # those just trained; otherwise they are in the cache

    @property
    def unmet(self) -> list[str]:
        """The required checks that failed."""
        checks = self.figures.results.checks
        return [n for n in self.study.settings.checks.require if checks[n].status == "fail"]

    def classifier(self, name: str | None) -> TextClassifier:
        figures = self.figures
        return classifier_of(self.study, figures.results, figures.key, self.predictors, name)


@dataclass(frozen=True)
class Build:
    evaluation: Evaluation
    site: Path
    local_copy: Path
    warnings: list[str]
    to_revisit: dict[str, list[Claim]]  # by record, the claims that no longer hold

    @property
    def figures(self) -> Figures:
        return self.evaluation.figures

    @property
    def unmet(self) -> list[str]:
        return self.evaluation.unmet


def build(study: Study, out: Path, say: Say, local_only: bool = False) -> Build:
    public = Destination.of(study, out, is_local=False)
    local = Destination.of(study, local_copy_of(out), is_local=True)
    destinations = [local] if local_only else [local, public]
    with taking_turns(local):  # before the slow work, so that a bad --out is refused at once
        for destination in reversed(destinations):
            destination.check()
    records, index = linked_records(documents_of(study)), study.own("index.md")
    home = read_document(index, study.folder) if index else None

    evaluation = evaluate(study, say)
    figures = evaluation.figures
    if study.is_report:
        draft = Document.parse(draft_first_record(figures), Path(FIRST_RECORD))
        records = linked_records({numbered_name(1): draft})

    say("Writing the site")
    site = Site(study, figures, records, home)
    rendered = {destination: site.render(destination.is_local) for destination in destinations}
    with taking_turns(local):
        warnings = publish(rendered)
    figures.cache.trim()
    warnings = site.problems.warnings + site.exhibits.warnings + warnings
    return Build(evaluation, out, local.folder, warnings, site.documents["to_revisit"])


def documents_of(study: Study) -> dict[str, Document]:
    folder = study.own(RECORDS_FOLDER)
    files = record_files(folder) if folder else {}
    return {name: read_document(path, study.folder) for name, path in files.items()}


def figures_of(study: Study, say: Say) -> Figures:
    return evaluate(study, say).figures


def evaluate(study: Study, say: Say) -> Evaluation:
    cache, dataset = study.cache(), dataset_key(study)
    key = results_key(study, dataset)
    predictors: Predictors = {}

    def train() -> Results:
        evaluator = Evaluator(study, cache, dataset, say)
        results = evaluator.results()
        predictors.update(predictors_of(evaluator))
        return results

    results = cache.get(("results", key), train)
    study.settings.checks.refuse_unknown(results.checks)
    accepted = {
        name: results.checks[name]._replace(status="accepted", reason=reason)
        for name, reason in study.settings.checks.accept.items()
        if results.checks[name].status == "fail"
    }
    results = replace(results, checks=results.checks | accepted)
    # A notebook may change its working folder before it asks for a model.
    settled = replace(study, folder=study.folder.absolute(), frames=None)

    def run_model(snapshot: Snapshot, rows: Ints) -> Output:
        return snapshot_output(settled, key, snapshot, rows)

    snapshots = Snapshots.of(settled, cache)
    figures = Figures(results, study.settings.reported, cache, key, snapshots, run_model)
    return Evaluation(settled, figures, predictors)
