"""`onrecord serve`: the local copy on loopback, rebuilt and reloaded at every save."""

import threading
import traceback
import uuid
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
ERROR_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>The build failed</title>
<link rel="icon" href="data:,">
<meta name="color-scheme" content="light dark">
<body style="font: 1rem/1.5 system-ui; max-width: 50rem; margin: 3rem auto">
<h1>The build failed</h1><pre role="alert" style="white-space: pre-wrap">{error}</pre>
<p>Save a fix and this page will reload.</p>"""


class Preview:
    def __init__(self, folder: Path) -> None:
        self.folder, self.out = folder, folder / "site"
        self.version, self.error = "", "The first build is still running."
        self.data: list[Path] = []

    def rebuild(self) -> None:
        try:
            study = Study.open(self.folder, may_call=False)
            self.data = [path.resolve() for path in study.input_paths() if path.exists()]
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
        self.rebuild()
        watched = {self.folder.resolve(), *(p if p.is_dir() else p.parent for p in self.data)}
        for _ in watch(*watched, watch_filter=self.is_source, step=20):
            self.rebuild()


class Handler(SimpleHTTPRequestHandler):
    def __init__(self, preview: Preview, *arguments: Any) -> None:
        self.preview, self.root = preview, local_copy_of(preview.out)
        super().__init__(*arguments, directory=str(self.root))

    def do_GET(self) -> None:
        path, version = Path(self.translate_path(self.path)), self.preview.version
        page = path / "index.html" if self.path.partition("?")[0].endswith("/") else path
        reload = RELOAD.format(address=VERSION_ADDRESS, version=version)
        # Another site could point its own name at this address, and so read the texts.
        if self.headers.get("Host", "").rsplit(":", 1)[0] not in ("127.0.0.1", "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif self.path == VERSION_ADDRESS:
            self.reply(version)
        elif self.preview.error:
            self.reply(ERROR_PAGE.format(error=escape(self.preview.error)) + reload)
        elif not page.resolve().is_relative_to(self.root) or not page.exists():
            self.send_error(HTTPStatus.NOT_FOUND)
        elif page.suffix == ".html":
            self.reply(page.read_text(encoding="utf-8") + reload)
        else:
            super().do_GET()

    def do_HEAD(self) -> None:
        self.send_error(HTTPStatus.METHOD_NOT_ALLOWED)

    def reply(self, text: str) -> None:
        self.send_response(HTTPStatus.OK)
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
