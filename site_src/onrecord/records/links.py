"""Where a record's links and images lead on the site. `~/` stands for the site's root."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from onrecord.cache import digest
from onrecord.errors import InputError
from onrecord.glossary import PAGES
from onrecord.records.names import Index, is_record_name
from onrecord.records.record import Record

IMAGE_SUFFIXES = {".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif"}


def page_address(name: str) -> str | None:
    """`/detector` and the like."""
    page = name.strip().removesuffix("index.html").strip("/")
    if name.strip() == "/" or page == "results.json":
        return f"~/{page or 'index.html'}"
    return f"~/{page}/index.html" if page in PAGES else None


@dataclass
class Links:
    study_folder: Path
    records: dict[str, Record]
    images: dict[str, bytes] = field(default_factory=dict)

    def index(self, document: Path) -> Index:
        return Index({name: r.document.path for name, r in self.records.items()}, document)

    def link(self, target: str, document: Path) -> str | None:
        """None for a local file: it is not published, since it could be the data."""
        address = urlsplit(target)
        if address.scheme or address.netloc or not address.path:
            return target
        anchor = f"#{address.fragment}" if address.fragment else ""
        if is_record_name(Path(unquote(address.path))):
            if (name := self.index(document).by_file(target)) is None:
                raise InputError(f"The link to {target} leads to no record.")
            return f"~/{self.records[name].address}{anchor}"
        page = page_address(address.path) if address.path.startswith("/") else None
        return page and page + anchor

    def image(self, target: str, document: Path) -> str:
        address = urlsplit(target)
        if address.scheme or address.netloc:
            return target
        folder = self.study_folder if address.path.startswith("/") else document.parent
        path = Path(os.path.realpath(folder / unquote(address.path).lstrip("/")))
        if not path.is_relative_to(self.study_folder.resolve()):
            raise InputError(f"The image {target} lies outside the study. Copy it in.")
        if path.suffix.lower() not in IMAGE_SUFFIXES or not path.is_file():
            raise InputError(f"The image {target} does not exist, or is not an image.")
        contents = path.read_bytes()
        name = f"images/{digest(contents)[:8]}/{path.name}"
        self.images[name] = contents
        return f"~/{quote(name)}"
