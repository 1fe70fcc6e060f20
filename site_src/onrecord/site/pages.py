"""Every file of the site, in memory. To add a page, add a template and its name to `PAGES`."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

import jinja2
from markupsafe import Markup, escape

from onrecord.glossary import PAGES
from onrecord.records.document import Document
from onrecord.records.figures import Figures
from onrecord.records.language import Language
from onrecord.records.links import Links, page_address
from onrecord.records.prose import Problems, Prose, Writer
from onrecord.records.record import Record
from onrecord.records.values import Cited, CitedCheck, Claim, Exhibit
from onrecord.site import browser_data
from onrecord.site.citations import Citations
from onrecord.site.comparison import comparison_scripts, script_address
from onrecord.site.composing import offered_texts
from onrecord.site.exhibits import Exhibits
from onrecord.site.explorer import explorer_data
from onrecord.site.glance import glance
from onrecord.site.headline import headline
from onrecord.site.history import History
from onrecord.site.mistakes import Mistakes
from onrecord.site.opening import opening_model
from onrecord.site.outline import Outline
from onrecord.site.public import results_json
from onrecord.site.reproducing import reproducing_command
from onrecord.site.summary import Summary
from onrecord.site.templating import blaming_templates, environment, static_files, template_folders
from onrecord.study.fingerprint import contents_key
from onrecord.study.study import Study

Files = dict[str, str | bytes]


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
        self.mistakes = Mistakes(self.figures)
        self.links = Links(self.study.folder, self.records)
        self.language = Language(self.figures)
        self.history = History(self.figures, self.study.settings, self.records)

    @cached_property
    def env(self) -> jinja2.Environment:
        figures = self.figures
        env = environment(self.study, figures.cache)
        env.globals |= {
            "settings": self.study.settings,
            "results": figures.results,
            "target": figures.results.target,
            "metrics": figures.results.target.metrics,
            "summary": Summary(figures.results),
            "outline": Outline(figures),
            "figures": figures,
            "citations": self.citations,
            "browser_data": browser_data,
            "mistakes": self.mistakes,
            "offered_texts": lambda shows_texts: offered_texts(figures, shows_texts),
            "opening_model": cache(lambda *texts: opening_model(figures, list(texts))),
            "comparison_address": lambda name: script_address(figures.results, name),
            "explorer_data": lambda: explorer_data(figures),
            "glance": lambda: glance(figures),
            "standing": [record for record in self.records.values() if record.in_force],
            "menu": {
                name: name.capitalize() for name in PAGES if name != "history" or self.history
            },
            "history": self.history,
            "diffs": lambda: self.diffs,
            "history_plot": lambda: self.framed("plot", *self.exhibits.history_plot(self.history)),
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
            case Exhibit(kind, name, options, as_of):
                if repr(value) not in self.shown:  # both copies of a page show it
                    figures = self.figures.at(as_of) if as_of else self.figures
                    make = getattr(replace(self.exhibits, figures=figures), kind)
                    self.shown[repr(value)] = self.framed(kind, *make(name, **options))
                return self.shown[repr(value)]
        return escape(value)

    def framed(self, kind: str, exhibit: object, stem: str) -> Markup:
        template = self.env.get_template(f"parts/{kind}.html")
        return Markup(template.render(exhibit=exhibit, stem=stem))

    def prose(self, document: Document, record: Record | None = None) -> Prose:
        def show(value: object) -> Markup:
            if isinstance(value, Claim):
                self.citations.made_in(record, value)
            return self.show(value)

        strict, in_force = self.study.settings.strict, record is None or record.in_force
        return Writer(
            document, self.language, self.links, show, self.problems, strict, in_force
        ).write()

    @cached_property
    def diffs(self) -> dict[str, Markup]:
        """By snapshot. With a hundred, their tables would be most of a rebuild."""

        def rendered() -> dict[str, Markup]:
            template, entries = self.env.get_template("parts/diff.html"), self.history.entries
            return {one.name: Markup(template.render(diff=one.diff)) for one in entries if one.diff}

        templates = contents_key(template_folders(self.study), ".html")
        key = ("diffs", self.figures.key, self.study.settings.checks, templates)
        return self.figures.cache.get(key, rendered)

    @cached_property
    def documents(self) -> dict[str, Any]:
        prose = {name: self.prose(r.document, r) for name, r in self.records.items()}
        introduction = self.prose(self.home) if self.home else None
        self.problems.stop_if_any()
        to_revisit = {name: text.lapsed for name, text in prose.items() if text.lapsed}
        return {"prose": prose, "introduction": introduction, "to_revisit": to_revisit}

    @cached_property
    def assets(self) -> Files:
        scripts = browser_data.model_scripts(self.figures.results)
        scripts |= comparison_scripts(self.figures)
        return static_files(self.study) | scripts | {"results.json": results_json(self.figures)}

    def render(self, is_local: bool) -> Files:
        """The public site, or the local copy that also shows texts."""
        publish = self.study.settings.publish
        shows_texts = is_local or publish.examples
        with blaming_templates(self.study):
            files = self.pages(self.documents | {"is_local": is_local, "shows_texts": shows_texts})
        if shows_texts:
            files |= self.mistakes.files(is_local)
        if is_local:
            files[".gitignore"] = "*\n"
        else:
            files |= {".nojekyll": ""} | ({"CNAME": f"{publish.cname}\n"} if publish.cname else {})
        return self.assets | self.exhibits.files | self.links.images | files

    def pages(self, context: dict[str, Any]) -> Files:
        files: Files = {}

        def add(template: str, address: str, section: str, **more: Any) -> None:
            root = "../" * address.count("/")
            more |= {"section": section, "root": root, "applying": self.records_about(section)}
            html = self.env.get_template(template).render(context | more)
            files[address] = html.replace('="~/', f'="{root}')

        add("home.html", "index.html", "home")
        add("404.html", "404.html", "404")
        for record in self.records.values():
            add("record.html", record.address, "decisions", record=record)
        for entry in self.history.entries:
            add("snapshot.html", entry.address, "history", entry=entry)
        for name in PAGES:
            add(f"{name}.html", f"{name}/index.html", name)
        return files

    def records_about(self, section: str) -> list[Record]:
        return [
            record
            for record in self.records.values()
            for name in record.document.field("applies_to").replace(",", " ").split()
            if name.startswith("/") and page_address(name) == f"~/{section}/index.html"
        ]
