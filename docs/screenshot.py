"""Renew the README's picture of the built site: `python docs/screenshot.py`."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

DOCS = Path(__file__).resolve().parent

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
    )
    page = browser.new_page(viewport={"width": 1040, "height": 900}, device_scale_factor=1.5)
    page.goto((DOCS.parent / "site/index.html").as_uri())
    page.screenshot(path=DOCS / "screenshot.png")
