"""Every file of the site, in memory. To add a page, add a template and a line to `PAGES`."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import jinja2
from markupsafe import Markup, escape

from onrecord.records.document import Document
from onrecord.records.figures import Figures
from onrecord.records.language import Language
from onrecord.records.links import Links, page_address
from onrecord.records.prose import Problems, Prose, Writer
from onrecord.records.record import Record
from onrecord.records.values import Cited, CitedCheck, Claim, Exhibit
from onrecord.results import Example
from onrecord.site import browser_data
from onrecord.site.citations import Citations
from onrecord.site.downloads import as_csv
from onrecord.site.exhibits import Exhibits
from onrecord.site.headline import headline
from onrecord.site.outline import Outline
from onrecord.site.public import results_json
from onrecord.site.reproducing import reproducing_command
from onrecord.site.summary import Summary
from onrecord.site.templating import blaming_templates, environment, static_files
from onrecord.study.study import Study

Files = dict[str, str | bytes]

# Each page's address and its name in the menu. Methods lists what the others cite, so it is last.
PAGES = {
    "decisions": "Decisions",
    "evaluation": "Evaluation",
    "detector": "Detector",
    "weights": "Weights",
    "data": "Data",
    "methods": "Methods",
}


@dataclass
class Site:
    study: Study
    figures: Figures
    records: dict[str, Record]
    home: Document | None
    problems: Problems = field(default_factory=Problems)
    citations: Citations = field(default_factory=Citations)
    shown: dict[str, Markup] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.exhibits = Exhibits(self.figures)
        self.links = Links(self.study.folder, self.records)
        self.language = Language(self.figures)

    @cached_property
    def env(self) -> jinja2.Environment:
        env, figures, settings = (
            environment(self.study, self.figures.cache),
            self.figures,
            self.study.settings,
        )
        env.globals |= {
            "settings": settings,
            "results": figures.results,
            "summary": Summary(figures.results),
            "outline": Outline(figures),
            "figures": figures,
            "citations": self.citations,
            "browser_data": browser_data,
            "menu": PAGES,
            "records": self.records,
            "command": reproducing_command(self.study, figures.results.data.reading),
            "headline": lambda: Markup(headline(figures, self.show)),
            "figure": lambda source: self.show(self.language.evaluate(source)),
            "difference": lambda a, b: self.show(figures.difference(figures[a], figures[b])),
            "plot": lambda name, **options: self.show(Exhibit("plot", name, options)),
            "table": lambda name="models", **options: self.show(Exhibit("table", name, options)),
        }
        return env

    def show(self, value: object) -> Markup:
        match value:
            case Cited():
                return self.citations.figure(value)
            case Claim():
                return self.citations.claim(value)
            case CitedCheck():
                return self.citations.check(value)
            case Exhibit(kind, name, options):
                if repr(value) not in self.shown:  # both copies of a page show it
                    exhibit, stem = getattr(self.exhibits, kind)(name, **options)
                    template = self.env.get_template(f"parts/{kind}.html")
                    self.shown[repr(value)] = Markup(template.render(exhibit=exhibit, stem=stem))
                return self.shown[repr(value)]
        return escape(value)

    def prose(self, document: Document, record: Record | None = None) -> Prose:
        writer = Writer(
            document,
            self.language,
            self.links,
            self.show,
            self.problems,
            self.study.settings.strict,
        )
        if record:
            writer.in_force = record.in_force
        prose = writer.write()
        return prose._replace(
            title=prose.title or escape(document.field("title") or document.path.stem)
        )

    @cached_property
    def documents(self) -> dict[str, Any]:
        prose = {n: self.prose(record.document, record) for n, record in self.records.items()}
        introduction = self.prose(self.home) if self.home else None
        self.problems.stop_if_any()
        return {"prose": prose, "introduction": introduction}

    @cached_property
    def assets(self) -> Files:
        scripts = browser_data.model_scripts(self.figures.results)
        return static_files(self.study) | scripts | {"results.json": results_json(self.figures)}

    def render(self, is_local: bool) -> Files:
        """The public site, or the local copy that also shows texts."""
        results, publish = self.figures.results, self.study.settings.publish
        shows_texts = is_local or publish.examples
        with blaming_templates(self.study):
            files = self.pages(self.documents | {"is_local": is_local, "shows_texts": shows_texts})
        if shows_texts:
            files["mistakes.js"] = browser_data.mistakes_script(results)
        if is_local:
            files[".gitignore"] = "*\n"
            files["errors.csv"] = self.examples_csv(results.mistakes[results.subject])
            files["label-issues.csv"] = self.examples_csv(results.label_issues)
        else:
            files |= {".nojekyll": ""} | ({"CNAME": f"{publish.cname}\n"} if publish.cname else {})
        return self.assets | self.exhibits.files | self.links.images | files

    def pages(self, context: dict[str, Any]) -> Files:
        def page(template: str, address: str, section: str, **more: Any) -> tuple[str, str]:
            root, applying = "../" * address.count("/"), self.records_about(section)
            html = self.env.get_template(template).render(
                context | more, section=section, root=root, applying=applying
            )
            return address, html.replace('="~/', f'="{root}')

        return dict(
            [
                page("home.html", "index.html", "home"),
                page("404.html", "404.html", "404"),
                *(
                    page("record.html", r.address, "decisions", record=r)
                    for r in self.records.values()
                ),
                *(page(f"{name}.html", f"{name}/index.html", name) for name in PAGES),
            ]
        )

    def records_about(self, section: str) -> list[Record]:
        return [
            record
            for record in self.records.values()
            for name in record.document.field("applies_to").replace(",", " ").split()
            if name.startswith("/") and page_address(name) == f"~/{section}/index.html"
        ]

    def examples_csv(self, examples: list[Example]) -> str:
        header = [
            "id",
            "label",
            "predicted",
            "probability",
            *self.figures.results.data.reading["text"],
        ]
        return as_csv(
            [header, *([e.id, e.label, e.predicted, e.probability, *e.texts] for e in examples)]
        )
