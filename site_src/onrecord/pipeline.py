"""The one path from a study to its site, for build.py, the command line and the Python API."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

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

Say = Callable[[str], None]


@dataclass(frozen=True)
class Build:
    figures: Figures
    site: Path
    local_copy: Path
    warnings: list[str]
    unmet: list[str]  # required checks that failed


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

    figures = figures_of(study, say)
    if study.is_report:
        draft = Document.parse(draft_first_record(figures), Path(FIRST_RECORD))
        records = linked_records({numbered_name(1): draft})

    say("Writing the site")
    site = Site(study, figures, records, home)
    rendered = {destination: site.render(destination.is_local) for destination in destinations}
    with taking_turns(local):
        warnings = publish(rendered)
    figures.cache.trim()
    checks = figures.results.checks
    unmet = [name for name in study.settings.checks.require if checks[name].status == "fail"]
    return Build(figures, out, local.folder, site.problems.warnings + warnings, unmet)


def figures_of(study: Study, say: Say) -> Figures:
    cache, dataset = study.cache(), dataset_key(study)
    key = results_key(study, dataset)

    def evaluate() -> Results:
        from onrecord.evaluator import Evaluator  # slow to import; a prose edit never needs it

        return Evaluator(study, cache, dataset, say).results()

    results = cache.get(("results", key), evaluate)
    study.settings.checks.refuse_unknown(results.checks)
    accepted = {
        name: results.checks[name]._replace(status="accepted", reason=reason)
        for name, reason in study.settings.checks.accept.items()
        if results.checks[name].status == "fail"
    }
    return Figures(
        replace(results, checks=results.checks | accepted), study.settings.reported, cache, key
    )
