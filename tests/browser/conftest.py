import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def launch(playwright):
    """Chromium, unless FIREFOX names a Firefox to use instead."""
    if program := os.environ.get("FIREFOX"):
        # This channel drives an ordinary Firefox, and not Playwright's own build.
        return playwright.firefox.launch(channel="moz-firefox", executable_path=program)
    found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    if not (program := os.environ.get("CHROMIUM") or next(filter(None, found), None)):
        reason = "Chromium is not on PATH, and CHROMIUM does not name it"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser):
    """Opens a page. Any console error, dialog or request beyond the site fails the test."""
    contexts, faults = [], []

    def visit(root, address="index.html", expect_errors=False, **options):
        root = root.as_uri() if isinstance(root, Path) else root
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        if not expect_errors:
            page.on(
                "console", lambda message: message.type == "error" and faults.append(message.text)
            )
        page.on(
            "request",
            lambda request: request.url.startswith((root, "blob:")) or faults.append(request.url),
        )
        page.goto(f"{root}/{address}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


class Pages(SimpleHTTPRequestHandler):
    """Serves a site under /repo/, as GitHub Pages does."""

    def translate_path(self, path):
        return super().translate_path(path[5:] if path.startswith("/repo/") else "/outside")

    def send_error(self, code, *details):
        self.send_response(code)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(Path(self.directory, "404.html").read_bytes())

    def log_message(self, *details):
        pass


@pytest.fixture(scope="session")
def hosted(built_study):
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(Pages, directory=built_study / "site")
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/repo"
        server.shutdown()


@pytest.fixture
def root(built_study):
    return built_study / "site"


@pytest.fixture(params=["file", "repo"])
def either_root(request, built_study, hosted):
    """For a test that loads scripts or data, whose addresses must work both ways."""
    return hosted if request.param == "repo" else built_study / "site"
