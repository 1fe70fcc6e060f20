"""The one path from a study to its site, for build.py, the command line and the Python API."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from onrecord.records.document import Document, read_document
from onrecord.records.figures import Figures
from onrecord.records.names import numbered_name, record_files
from onrecord.records.record import linked_records
from onrecord.results import Results
from onrecord.site.destinations import Destination, local_copy_of
from onrecord.site.drafting import FIRST_RECORD, draft_first_record
from onrecord.site.pages import Site
from onrecord.site.publish import publish, taking_turns
from onrecord.study.fingerprint import dataset_key, results_key
from onrecord.study.study import RECORDS_FOLDER, Study

if TYPE_CHECKING:
    from onrecord.shipping.classifier import TextClassifier
    from onrecord.shipping.predictor import Predictor

Say = Callable[[str], None]


@dataclass(frozen=True)
class Evaluation:
    """A study's figures, and the way to the fitted models behind them."""

    study: Study
    figures: Figures
    predictors: "dict[str, Predictor]"  # those just trained; otherwise they are in the cache

    @property
    def unmet(self) -> list[str]:
        """The required checks that failed."""
        checks = self.figures.results.checks
        return [n for n in self.study.settings.checks.require if checks[n].status == "fail"]

    def classifier(self, name: str | None) -> "TextClassifier":
        from onrecord.fitted import classifier_of

        figures = self.figures
        return classifier_of(self.study, figures.results, figures.key, self.predictors, name)


@dataclass(frozen=True)
class Build:
    evaluation: Evaluation
    site: Path
    local_copy: Path
    warnings: list[str]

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
    folder, index = study.own(RECORDS_FOLDER), study.own("index.md")
    files = record_files(folder) if folder else {}
    records = linked_records({n: read_document(path, study.folder) for n, path in files.items()})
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
    return Build(evaluation, out, local.folder, site.problems.warnings + warnings)


def figures_of(study: Study, say: Say) -> Figures:
    return evaluate(study, say).figures


def evaluate(study: Study, say: Say) -> Evaluation:
    cache, dataset = study.cache(), dataset_key(study)
    key = results_key(study, dataset)
    predictors: dict[str, Predictor] = {}

    def train() -> Results:
        # Slow to import; a prose edit never needs them.
        from onrecord.evaluator import Evaluator
        from onrecord.fitted import predictors_of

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
    figures = Figures(results, study.settings.reported, cache, key)
    # A notebook may change its working folder before it asks for a model.
    return Evaluation(
        replace(study, folder=study.folder.absolute(), frames=None), figures, predictors
    )
