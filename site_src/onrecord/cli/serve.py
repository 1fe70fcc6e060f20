"""`onrecord serve`: the local copy on loopback, rebuilt and reloaded at every save."""

import threading
import traceback
import uuid
from contextlib import suppress
from functools import partial
from html import escape
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from watchfiles import Change, DefaultFilter, watch

from onrecord.cli.terminal import Progress, tell
from onrecord.errors import InputError, OnrecordError
from onrecord.pipeline import build
from onrecord.site.destinations import local_copy_of
from onrecord.study.study import Study

VERSION_ADDRESS = "/.build"
RELOAD = """<script>
setInterval(async () => {{
  const latest = await fetch("{address}").then((reply) => reply.text(), () => "{version}");
  if (latest !== "{version}") location.reload();
}}, 100);
</script>"""
# An error's page is short, so the browser alone would forget how far down the reader was.
KEEP_PLACE = """<script>
addEventListener("load", () => {
  const isReload = performance.getEntriesByType("navigation")[0].type === "reload";
  const place = sessionStorage.getItem(location.href);
  if (isReload && place) setTimeout(() => scrollTo(0, place)); // after the browser's own try
  addEventListener("beforeunload", () => sessionStorage.setItem(location.href, scrollY));
});
</script>"""
MESSAGE_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>
<link rel="icon" href="data:,">
<meta name="color-scheme" content="light dark">
<body style="font: 1rem/1.5 system-ui; max-width: 50rem; margin: 3rem auto">
<h1>{title}</h1><pre role="alert" style="white-space: pre-wrap">{error}</pre>
<p>{advice}</p>"""
BUILDING = MESSAGE_PAGE.format(
    title="Building the site", error="", advice="This page will reload when it is ready."
)


class Preview:
    def __init__(self, folder: Path) -> None:
        self.folder, self.out = folder, folder / "site"
        self.version, self.error = "", ""  # there is no version until the first build ends
        self.data: list[Path] = []

    def opened(self) -> Study:
        study = Study.open(self.folder, may_call=False)
        self.data = [path.resolve() for path in study.input_paths() if path.exists()]
        return study

    def rebuild(self) -> None:
        try:
            study = self.opened()
            for warning in build(study, self.out, Progress(), local_only=True).warnings:
                tell(("warning: ", "yellow"), warning, aside=True)
            self.error = ""
        except Exception as error:  # even a crash must not end the preview
            is_users = isinstance(error, OnrecordError | OSError)
            self.error = str(error) if is_users else traceback.format_exc()
            tell(("error: ", "bold red"), self.error, aside=True)
        self.version = uuid.uuid4().hex

    def is_source(self, change: Change, name: str) -> bool:
        path, folder = Path(name), self.folder.resolve()
        if not path.is_relative_to(folder):
            return any(path.is_relative_to(data) for data in self.data)
        parts = path.relative_to(folder).parts
        is_output = not parts or parts[0] in (self.out.name, local_copy_of(self.out).name)
        is_hidden = any(part.startswith(".") for part in parts)
        return DefaultFilter()(change, name) and not is_output and not is_hidden

    def follow(self) -> None:
        with suppress(Exception):  # the first build will report it
            self.opened()
        watched = {self.folder.resolve(), *(p if p.is_dir() else p.parent for p in self.data)}
        # The first build waits for the watcher's first pause, so that no save during it is lost.
        pauses: dict[str, Any] = {"yield_on_timeout": True, "rust_timeout": 100}
        for changes in watch(*watched, watch_filter=self.is_source, step=20, **pauses):
            if changes or not self.version:
                self.rebuild()


class Handler(SimpleHTTPRequestHandler):
    def __init__(self, preview: Preview, *arguments: Any) -> None:
        self.preview, self.root = preview, local_copy_of(preview.out)
        super().__init__(*arguments, directory=str(self.root))

    def handle(self) -> None:
        with suppress(ConnectionError):  # a page that reloads hangs up on its requests
            super().handle()

    def do_GET(self) -> None:
        path, version = Path(self.translate_path(self.path)), self.preview.version
        page = path / "index.html" if self.path.partition("?")[0].endswith("/") else path
        reload = RELOAD.format(address=VERSION_ADDRESS, version=version)
        # Another site could point its own name at this address, and so read the texts.
        if self.headers.get("Host", "").rsplit(":", 1)[0] not in ("127.0.0.1", "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif self.path == VERSION_ADDRESS:
            self.reply(version)
        elif not version:
            self.reply(BUILDING + reload)
        elif error := escape(self.preview.error):
            title, advice = "The build failed", "Save a fix and this page will reload."
            self.reply(MESSAGE_PAGE.format(title=title, error=error, advice=advice) + reload)
        elif not page.resolve().is_relative_to(self.root) or not page.exists():
            advice = 'Start again from <a href="/">the home page</a>.'
            missing = MESSAGE_PAGE.format(title="There is no page here", error="", advice=advice)
            self.reply(missing + reload, HTTPStatus.NOT_FOUND)
        elif page.suffix == ".html":
            self.reply(page.read_text(encoding="utf-8") + KEEP_PLACE + reload)
        else:
            super().do_GET()

    def do_HEAD(self) -> None:
        self.send_error(HTTPStatus.METHOD_NOT_ALLOWED)

    def reply(self, text: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, format: str, *arguments: Any) -> None:
        """Requests would drown the build's messages."""


def serve(folder: Path, port: int) -> None:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    preview = Preview(folder)
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), partial(Handler, preview))
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port}: {error.strerror}. Try another --port."
        ) from error
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        tell(f"Serving the local copy at http://127.0.0.1:{server.server_port}/ (Ctrl+C stops)")
        preview.follow()
